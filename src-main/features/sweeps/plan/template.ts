import { namesIn, splitAtBraces, type Braces, type Language, type Syntax } from '../../../contract/sweeps';
import { didYouMean, fieldError } from '../../../contract/common';
import { compileArithmetic } from './arithmetic';

export type Placeholder = Pick<Braces, 'name' | 'format'> & { compute?: ReturnType<typeof compileArithmetic> };

export type Template = (string | Placeholder)[];

/** Splits the texts of one sweep at their placeholders, and notes the names that were used and those that are not defined. */
export class TemplateParser {
  readonly used = new Set<string>();
  /** The sweep's names that stand in an f-string, where they are Python's variables. */
  readonly leftToPython = new Set<string>();
  readonly warnings = new Set<string>();

  constructor(
    private readonly syntax: Syntax,
    private readonly names: ReadonlySet<string>,
  ) {}

  parse(text: string, field: string, language: Language = 'text'): Template {
    if (text.includes('\0')) throw fieldError(field, 'holds a NUL character.');
    const template: Template = [];
    for (const piece of splitAtBraces(text, this.syntax, language)) {
      for (const part of typeof piece === 'string' ? [piece] : this.read(piece, field)) {
        const last = template.at(-1);
        if (typeof part === 'string' && typeof last === 'string') template[template.length - 1] = last + part;
        else template.push(part);
      }
    }
    return template;
  }

  private read(braces: Braces, field: string): Template {
    const { text, name, format, pairs, within } = braces;
    if (name.startsWith('=')) return within === null ? this.readArithmetic(braces, field) : [text];
    if (!this.names.has(name)) {
      this.objectTo(braces, field);
      return [text];
    }
    if (within === 'f-string') {
      this.leftToPython.add(name);
      return [text];
    }
    const [literal, isPlaceholder] = [Math.floor(pairs / 2), pairs % 2 === 1];
    if (isPlaceholder) this.used.add(name);
    return ['{'.repeat(literal), isPlaceholder ? { name, format } : name, '}'.repeat(literal)];
  }

  private readArithmetic({ text, name, format }: Braces, field: string): Template {
    for (const one of namesIn(name)) {
      if (!this.names.has(one))
        throw fieldError(field, `has ${text}, and nothing defines ${one}.`, didYouMean(one, [...this.names]));
      this.used.add(one);
    }
    return [{ name, format, compute: compileArithmetic(name.slice(1), field) }];
  }

  private objectTo({ text, name, pairs, within }: Braces, field: string): void {
    const guess = name === '' ? undefined : didYouMean(name, [...this.names]);
    if (this.syntax === 'python')
      throw fieldError(
        field,
        `has ${text}, which nothing defines.`,
        guess ?? 'Write a literal brace twice: {{ and }}.',
      );
    if (pairs === 1 && within === null)
      this.warnings.add(`Nothing defines ${text} in ${field}, so it stays as it is. ${guess ?? ''}`.trim());
  }
}
