import { NEWLINE, RETURN } from './line-ends';

const [BLANK, ZERO] = [32, 48];
const TENS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const NOTHING = Buffer.alloc(0);

/** Finds the number that changes from cell to cell, with what comes before it, its decimal mark, and what follows. */
const VARYING = {
  number: /^(["']?-?)\d+(?:([.,])\d+)?(\D*)$/,
  stamp: /^(.*\d:\d\d:)\d\d(?:([.,])\d+)?((?:[^\d.,].*)?)$/,
};

export const endsCell = (byte: number, delimiter: number): boolean =>
  byte === delimiter || byte === NEWLINE || byte === RETURN;

function holds(bytes: Buffer, at: number, text: Buffer): boolean {
  for (let step = 0; step < text.length; step += 1) if (bytes[at + step] !== text[step]) return false;
  return true;
}

/**
 * Reads the cells of one column into `row`. `read` alone says what a text means. Most cells differ from an earlier one in
 * a number only, as `71 MiB` does or a stamp in its seconds, and those are read from their bytes without a string.
 */
export class ColumnReader {
  private before = NOTHING;
  private after = NOTHING;
  private beforeBytes = 0;
  private afterBytes = 0;
  private point = -1;
  private base = 0.5;
  private scale = 0.5;
  /** The varying number is less than this. None is, until a cell has shown how they look. */
  private limit = -0.5;
  /** The last cell with no such number, such as `[N/A]`. */
  private fixed = NOTHING;
  private fixedValue = NaN;

  constructor(
    private readonly row: Float64Array,
    readonly target: number,
    private readonly kind: keyof typeof VARYING,
    private readonly read: (cell: string) => number | undefined,
    private readonly delimiter: number,
    private readonly mark: string,
  ) {}

  /** Gives the cell's end, or -1 if it is unlike those before. */
  readAlike(bytes: Buffer, start: number): number {
    const { beforeBytes, afterBytes } = this;
    if (beforeBytes > 0 && !holds(bytes, start, this.before)) return this.readFixed(bytes, start);
    const from = start + beforeBytes;
    let at = from;
    let byte = bytes[at] as number;
    let number = 0;
    for (; (byte - ZERO) >>> 0 < 10; byte = bytes[++at] as number) number = number * 10 + (byte - ZERO);
    if (at === from) return this.readFixed(bytes, start);
    let decimals = 0;
    if (byte === this.point) {
      for (byte = bytes[++at] as number; (byte - ZERO) >>> 0 < 10; byte = bytes[++at] as number, decimals += 1)
        number = number * 10 + (byte - ZERO);
    }
    // Up to here one division rounds as a full parser would.
    if (number > Number.MAX_SAFE_INTEGER || decimals >= TENS.length)
      number = Number(bytes.toString('latin1', from, at).replace(',', '.'));
    else if (decimals > 0) number /= TENS[decimals] as number;
    const end = at + afterBytes;
    if (afterBytes > 0) byte = holds(bytes, at, this.after) ? (bytes[end] as number) : ZERO;
    if (number >= this.limit || !endsCell(byte, this.delimiter)) return this.readFixed(bytes, start);
    this.row[this.target] = this.base + number * this.scale;
    return end;
  }

  /** Gives whether the cell could be read. */
  readAnew(bytes: Buffer, start: number, end: number): boolean {
    const text = bytes.toString('utf8', start, end);
    const value = this.read(text);
    this.row[this.target] = value ?? NaN;
    if (value === undefined) return false;
    const [, before, mark = this.mark, after] = VARYING[this.kind].exec(text) ?? [];
    const isStamp = this.kind === 'stamp';
    if (before === undefined || after === undefined || (mark !== this.mark && !isStamp)) {
      [this.fixed, this.fixedValue] = [Buffer.from(text), value];
      return true;
    }
    [this.before, this.after] = [Buffer.from(before), Buffer.from(after)];
    [this.beforeBytes, this.afterBytes] = [this.before.length, this.after.length];
    this.point = mark.charCodeAt(0) === this.delimiter && !before.startsWith('"') ? -1 : mark.charCodeAt(0);
    this.base = isStamp ? (this.read(`${before}00${after}`) ?? NaN) : 0;
    this.scale = isStamp ? 1 : (this.read(`${before}1${after}`) ?? NaN);
    this.limit = isStamp ? 61 : Infinity;
    return true;
  }

  private readFixed(bytes: Buffer, start: number): number {
    const end = start + this.fixed.length;
    if (end === start || !holds(bytes, start, this.fixed) || !endsCell(bytes[end] as number, this.delimiter)) return -1;
    this.row[this.target] = this.fixedValue;
    return end;
  }
}

export function afterBlanks(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at] === BLANK) at += 1;
  return at;
}
