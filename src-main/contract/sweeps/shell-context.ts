/** Stands for a placeholder in the text that is scanned. Scripts cannot hold it. */
export const HOLE = '\0';

type Construct =
  | { kind: 'code'; closer: '' | ')' | '`'; depth: number; cases: number }
  | { kind: 'arithmetic'; depth: number }
  | { kind: 'heredoc'; delimiter: string; literal: boolean; stripsTabs: boolean }
  | { kind: 'single' | 'ansi' | 'double' | 'expansion' | 'comment' };

/** `start` is where its content begins. */
export type Frame = Construct & { start: number };

export interface HoleContext {
  /** What is open around the placeholder, outermost first. */
  frames: Frame[];
  /** A backslash right before it would apply to the value's first character. */
  afterBackslash: boolean;
  /** A `$NAME` right before it would take the value as more of its name. */
  afterVariable: boolean;
  /** A number right before `>` would be read as a file descriptor. */
  beforeRedirection: boolean;
}

const HEREDOC = /^<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\0])+)/;

/** Follows a shell script's quoting far enough to know what each placeholder stands in. */
class Scanner {
  readonly holes: HoleContext[] = [];
  private readonly frames: Frame[] = [];
  private readonly pendingHeredocs: Construct[] = [];
  private readonly outermost: Frame = { kind: 'code', closer: '', depth: 0, cases: 0, start: 0 };
  private at = 0;

  constructor(private readonly text: string) {
    while (this.at < text.length) this.step(this.frames.at(-1) ?? this.outermost);
  }

  private step(frame: Frame): void {
    const char = this.text[this.at];
    if (frame.kind === 'heredoc' && this.endsHeredoc(frame)) return;
    if (char === HOLE) return this.recordHole(false);
    const isLiteral =
      frame.kind === 'single' || frame.kind === 'comment' || (frame.kind === 'heredoc' && frame.literal);
    if (char === '\\' && !isLiteral) {
      this.at += 1;
      if (this.text[this.at] === HOLE) this.recordHole(true);
      else this.at += 1;
      return;
    }
    if (frame.kind === 'comment' && char === '\n') return void this.frames.pop();
    if ((frame.kind === 'single' || frame.kind === 'ansi') && char === "'") return this.close(1);
    if (isLiteral || frame.kind === 'ansi' || !this.enterOrLeave(frame)) this.at += 1;
  }

  /** Whether it consumed anything. */
  private enterOrLeave(frame: Frame): boolean {
    const before = this.at;
    const ahead = this.text.slice(this.at, this.at + 3);
    const [char] = ahead;
    const quotesApply = frame.kind === 'code' || (frame.kind === 'expansion' && !isDoubleQuoted(this.frames));
    if (char === '`' && frame.kind === 'code' && frame.closer === '`') this.close(1);
    else if (char === '`') this.open({ kind: 'code', closer: '`', depth: 0, cases: 0 }, 1);
    else if (ahead === '$((') this.open({ kind: 'arithmetic', depth: 2 }, 3);
    else if (ahead.startsWith('$(')) this.open({ kind: 'code', closer: ')', depth: 0, cases: 0 }, 2);
    else if (ahead.startsWith('${')) this.open({ kind: 'expansion' }, 2);
    else if (ahead.startsWith('$$')) this.at += 2;
    else if (ahead.startsWith("$'") && quotesApply) this.open({ kind: 'ansi' }, 2);
    else if (char === "'" && quotesApply) this.open({ kind: 'single' }, 1);
    else if ((char === '"' && frame.kind === 'double') || (char === '}' && frame.kind === 'expansion')) this.close(1);
    else if (char === '"' && frame.kind !== 'heredoc') this.open({ kind: 'double' }, 1);
    else if (frame.kind === 'code') this.stepInCode(frame);
    else if (frame.kind === 'arithmetic') {
      frame.depth += Number(char === '(') - Number(char === ')');
      if (frame.depth === 0) this.close(1);
    }
    return this.at > before;
  }

  private stepInCode(frame: Extract<Frame, { kind: 'code' }>): void {
    const ahead = this.text.slice(this.at, this.at + 200);
    const startsWord = /^[\s;&|(]?$/.test(this.text[this.at - 1] ?? '');
    const [heredoc, dash, word = ''] = HEREDOC.exec(ahead) ?? [];
    if (ahead.startsWith('<<<')) this.at += 3;
    else if (heredoc !== undefined) {
      const delimiter = word.replace(/['"\\]/g, '');
      this.pendingHeredocs.push({ kind: 'heredoc', delimiter, literal: delimiter !== word, stripsTabs: dash === '-' });
      this.at += heredoc.length;
    } else if (ahead.startsWith('\n')) {
      for (const pending of this.pendingHeredocs.splice(0).reverse())
        this.frames.push({ ...pending, start: this.at + 1 });
    } else if (ahead.startsWith('#') && startsWord) this.open({ kind: 'comment' }, 1);
    else if (ahead.startsWith('((')) this.open({ kind: 'arithmetic', depth: 2 }, 2);
    else if (ahead.startsWith('(')) frame.depth += 1;
    else if (ahead.startsWith(')') && frame.depth > 0) frame.depth -= 1;
    // The patterns of a case end in a parenthesis that closes nothing.
    else if (ahead.startsWith(')') && frame.closer === ')' && frame.cases === 0) this.close(1);
    else if (startsWord)
      frame.cases += Number(/^case\s+\S+\s+in\s/.test(ahead)) - Number(frame.cases > 0 && /^esac\b/.test(ahead));
  }

  private endsHeredoc(frame: Extract<Frame, { kind: 'heredoc' }>): boolean {
    if (this.text[this.at - 1] !== '\n') return false;
    const lineEnd = this.text.indexOf('\n', this.at);
    const line = this.text.slice(this.at, lineEnd < 0 ? undefined : lineEnd);
    if ((frame.stripsTabs ? line.replace(/^\t+/, '') : line) !== frame.delimiter) return false;
    this.close(line.length + 1);
    return true;
  }

  private recordHole(afterBackslash: boolean): void {
    this.holes.push({
      frames: [this.outermost, ...this.frames],
      afterBackslash,
      afterVariable: /\$[A-Za-z_]\w*$/.test(this.text.slice(Math.max(0, this.at - 200), this.at)),
      beforeRedirection: /[<>]/.test(this.text[this.at + 1] ?? ''),
    });
    this.at += 1;
  }

  private open(construct: Construct, length: number): void {
    this.at += length;
    this.frames.push({ ...construct, start: this.at });
  }

  private close(length: number): void {
    this.frames.pop();
    this.at += length;
  }
}

/** Whether the `${…}` that these frames end in stands between double quotes, or in a here-document. */
export function isDoubleQuoted(frames: readonly Frame[]): boolean {
  const around = frames.filter((frame) => frame.kind !== 'expansion').at(-1);
  return around?.kind === 'double' || around?.kind === 'heredoc';
}

/** The context of each `HOLE` in a script, in order. */
export function holeContexts(script: string): HoleContext[] {
  return new Scanner(script).holes;
}
