import type { SweepDefinition } from '../contract/sweep-definition';
import { didYouMean, fieldError } from '../contract/validation';

export interface Placeholder {
  name: string;
  /** What follows the colon in Python's syntax. */
  format: string;
}

export type Template = (string | Placeholder)[];

/** Splits the texts of one sweep at their placeholders, and notes the names that were used and those that are not defined. */
export class TemplateParser {
  readonly used = new Set<string>();
  readonly warnings = new Set<string>();

  constructor(
    private readonly syntax: SweepDefinition['syntax'],
    private readonly names: ReadonlySet<string>,
  ) {}

  parse(text: string, field: string): Template {
    if (text.includes('\0')) throw fieldError(field, 'holds a NUL character.');
    // The shell's own ${NAME} is no placeholder.
    const pattern = this.syntax === 'python' ? /(\{\{|\}\}|\{[^{}\n]*\}|[{}])/ : /((?<!\$)\{[A-Za-z_]\w*\})/;
    return text.split(pattern).map((part, place) => (place % 2 === 0 ? part : this.read(part, field)));
  }

  private read(token: string, field: string): string | Placeholder {
    if (token === '{{' || token === '}}') return token.slice(1);
    const [, name = '', format = ''] = /^\{(\w*)(?:!s)?(?::(.*))?\}$/.exec(token) ?? [];
    if (this.names.has(name)) {
      this.used.add(name);
      return { name, format };
    }
    const guess = name === '' ? undefined : didYouMean(name, [...this.names]);
    if (this.syntax === 'python') {
      throw fieldError(
        field,
        `has ${token}, which nothing defines.`,
        guess ?? 'Write a literal brace twice: {{ and }}.',
      );
    }
    this.warnings.add(`Nothing defines ${token} in ${field}, so it stays as it is. ${guess ?? ''}`.trim());
    return token;
  }
}
