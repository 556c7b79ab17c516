// Finds the placeholders in the texts of a sweep.
import { HOLE, holeContexts, type Frame } from './shell-context';

export type Syntax = 'shell' | 'python';
/** What a text is written in. That decides whose its braces are. */
export type Language = 'shell' | 'python' | 'text';

/** What may be a placeholder. */
export interface Braces {
  text: string;
  /** Empty if they hold no name. Arithmetic starts with `=`. */
  name: string;
  /** What follows the colon in Python's syntax. */
  format: string;
  /** How many pairs stand around the name. Two are a literal pair, as in Python. */
  pairs: number;
  /** In an f-string they are Python's. In awk or jq they are its own, unless the sweep defines the name. */
  within: 'f-string' | 'awk' | null;
}

export const NAME = String.raw`[A-Za-z_]\w*(?:\.\w+)*`;
/** Not GNU parallel's `{= … =}`, nor zsh's `${=name}`. */
const ARITHMETIC = String.raw`(?<![{$])\{=[^{}\n]*[^={}\n]\}`;
const SHELL_BRACES = new RegExp(String.raw`(\$?\{+${NAME}\}+|${ARITHMETIC})`);
const PYTHON_BRACES = /(\{\{|\}\}|\{[^{}\n]*\}|[{}])/;
const FORMAT_FIELD = new RegExp(String.raw`^\{(${NAME}|=[^:]*[^:=])(?:!s)?(?::(.*))?\}$`);
const AWK_STATEMENTS = /^(print|printf|next|nextfile|exit|getline|break|continue)$/;

/** A comment, an f-string or another string of Python. Each can be open at the end. */
const PYTHON_TOKEN = new RegExp(
  [
    String.raw`#.*`,
    String.raw`(?<!\w)(?:[ft]r?|r[ft])(?:("""|''')(?:\\[^]|[^])*?(\1|$)|(["'])(?:\{\{|\{[^{}\n]*\}|\\[^]|.)*?(\3|\n|$))`,
    String.raw`("""|''')(?:\\[^]|[^])*?(?:\5|$)|(["'])(?:\\[^]|.)*?(?:\6|\n|$)`,
  ].join('|'),
  'gi',
);

function endsInFString(program: string): boolean {
  const [, , longEnd, , shortEnd] = [...program.matchAll(PYTHON_TOKEN)].at(-1) ?? [];
  return longEnd === '' || shortEnd === '';
}

/** In a shell script, the program of another language stands between quotes or in a here-document. */
function programIn(before: string, frame: Frame | undefined): Braces['within'] {
  if (!frame || !['single', 'double', 'heredoc'].includes(frame.kind)) return null;
  const text = before.slice(frame.start);
  if (endsInFString(frame.kind === 'double' ? text.replaceAll('\\"', '"') : text)) return 'f-string';
  const command = before.slice(before.lastIndexOf('\n', frame.start - 2) + 1, frame.start);
  return /\b([gmn]?awk|[jy]q)\b/.test(command) ? 'awk' : null;
}

function splitShell(text: string, language: Language): (string | Braces)[] {
  const parts = text.split(SHELL_BRACES).flatMap((part, index): (string | Braces)[] => {
    if (index % 2 === 0) return [part];
    // The first pair after a dollar sign is the shell's.
    const [, variable = '', open = '', name = '', close = ''] = /^(\$\{)?(\{*)([^{}]+)(\}+)$/.exec(part) ?? [];
    const pairs = Math.min(open.length, close.length - (variable ? 1 : 0));
    if (pairs === 0) return [part];
    const own = '{'.repeat(pairs) + name + '}'.repeat(pairs);
    const within = AWK_STATEMENTS.test(name) ? 'awk' : null;
    return [variable + open.slice(pairs), { text: own, name, format: '', pairs, within }, close.slice(pairs)];
  });
  if (language === 'text') return parts;
  const script = parts.map((part) => (typeof part === 'string' ? part : HOLE)).join('');
  const contexts = language === 'shell' ? holeContexts(script) : [];
  let [offset, count] = [0, 0];
  return parts.map((part) => {
    offset += typeof part === 'string' ? part.length : 1;
    if (typeof part === 'string') return part;
    const before = script.slice(0, offset - 1);
    if (language === 'python') return endsInFString(before) ? { ...part, within: 'f-string' } : part;
    return { ...part, within: programIn(before, contexts[count++]?.frames.at(-1)) ?? part.within };
  });
}

function splitPython(text: string): (string | Braces)[] {
  return text.split(PYTHON_BRACES).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part === '{{' || part === '}}') return part.slice(1);
    const [, name = '', format = ''] = FORMAT_FIELD.exec(part) ?? [];
    return { text: part, name, format, pairs: 1, within: null };
  });
}

export const splitAtBraces = (text: string, syntax: Syntax, language: Language): (string | Braces)[] =>
  syntax === 'python' ? splitPython(text) : splitShell(text, language);

const SHELL_INTERPRETER = /^#!\s*(\S*\/env\s+(-S\s+)?)?(\S*\/)?(ba|da|k|z)?sh(\s|$)/;

export function languageOf(script: string): Language {
  const interpreter = /^\s*(#!.*)/.exec(script)?.[1];
  if (interpreter === undefined || SHELL_INTERPRETER.test(interpreter)) return 'shell';
  return /python|pypy|\buv\b/.test(interpreter) ? 'python' : 'text';
}

/** The one name of a placeholder, or those in its arithmetic. */
export const namesIn = (name: string): string[] =>
  name.startsWith('=') ? (name.match(new RegExp(String.raw`(?<![\w.])${NAME}`, 'g')) ?? []) : [name];

/** Whether it looks like one, whatever names are defined. */
export const isPlaceholder = (part: string | Braces): part is Braces =>
  typeof part !== 'string' && part.name !== '' && part.within === null && part.pairs % 2 === 1;

/** The names that a text seems to want values for, each once. */
export function placeholdersIn(text: string, syntax: Syntax, language = languageOf(text)): string[] {
  return [
    ...new Set(
      splitAtBraces(text, syntax, language)
        .filter(isPlaceholder)
        .flatMap(({ name }) => namesIn(name)),
    ),
  ];
}
