import { open } from 'node:fs/promises';
import type { TakeRows } from './sample-rows';
import { KEY_SEPARATOR } from './stream-names';
import type { TextTable } from './text-table';

const [READ_BYTES, BATCH_ROWS] = [2 ** 20, 2048];
const [NEWLINE, RETURN, BLANK, QUOTE, MINUS, POINT, ZERO, BRACKET] = [10, 13, 32, 34, 45, 46, 48, 91];
const TENS = Float64Array.from({ length: 16 }, (_, power) => 10 ** power);
const STAMP = /^\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:/;
const STAMP_BYTES = '2025/06/13 00:27:'.length;

export const isCleanStamp = (cell: string): boolean =>
  STAMP.test(cell) && /^\d\d(\.\d+)?$/.test(cell.slice(STAMP_BYTES));

/** What every cell of a column must be. `target` is 0 for the time, and counts the metrics from 1. */
export interface CleanCell {
  kind: 'unused' | 'key' | 'number' | 'stamp';
  target: number;
  scale: number;
  /** What follows each number, blanks included. */
  unit: string;
}

/** The file needs the tolerant reader. */
export class NotClean extends Error {}

/** Parses lines that are exactly as a tool writes them. On such lines it is several times faster than DuckDB. */
class CleanParser {
  private readonly columns: Float64Array[];
  private readonly keyIndices = new Float64Array(BATCH_ROWS);
  private readonly indexOfKey = new Map<number | string, number>();
  private readonly keyBounds: number[] = [];
  private readonly minute = { text: Buffer.alloc(STAMP_BYTES), seconds: NaN };
  private rows = 0;

  constructor(
    private readonly cells: CleanCell[],
    private readonly delimiter: number,
    private readonly keys: string[],
    private readonly take: TakeRows,
  ) {
    this.columns = cells.filter(({ target }) => target >= 0).map(() => new Float64Array(BATCH_ROWS));
  }

  /** Takes whole lines. */
  parse(bytes: Buffer): void {
    for (let at = 0; at < bytes.length;) {
      at = bytes[at] === NEWLINE || bytes[at] === RETURN ? at + 1 : this.parseLine(bytes, at);
      if (this.rows === BATCH_ROWS) this.flush();
    }
  }

  flush(): void {
    this.take(this.columns, this.keyIndices.subarray(0, this.rows));
    this.rows = 0;
  }

  private parseLine(bytes: Buffer, start: number): number {
    const { cells, delimiter, columns, rows, keyBounds } = this;
    let at = start;
    let bounds = 0;
    for (let index = 0; index < cells.length; index += 1) {
      const cell = cells[index] as CleanCell;
      while (bytes[at] === BLANK) at += 1;
      let byte = bytes[at] as number;
      if (cell.target < 0 || (byte === BRACKET && cell.target > 0)) {
        const from = at;
        if (byte === QUOTE) throw new NotClean();
        while (byte !== delimiter && byte !== NEWLINE && byte !== RETURN) byte = bytes[++at] as number;
        if (cell.target > 0) (columns[cell.target] as Float64Array)[rows] = NaN;
        if (cell.kind === 'key') {
          if (at === from) throw new NotClean();
          keyBounds[bounds++] = from;
          keyBounds[bounds++] = at;
        }
      } else {
        let base = 0;
        if (cell.kind === 'stamp') {
          base = this.minuteAt(bytes, at);
          byte = bytes[(at += STAMP_BYTES)] as number;
        }
        const sign = byte === MINUS ? -1 : 1;
        if (sign < 0) byte = bytes[++at] as number;
        const from = at;
        let digits = 0;
        let decimals = 0;
        for (; (byte - ZERO) >>> 0 < 10; byte = bytes[++at] as number) digits = digits * 10 + (byte - ZERO);
        if (at === from) throw new NotClean();
        if (byte === POINT) {
          for (byte = bytes[++at] as number; (byte - ZERO) >>> 0 < 10; byte = bytes[++at] as number) {
            digits = digits * 10 + (byte - ZERO);
            decimals += 1;
          }
          // Up to here one division rounds as a full parser would.
          if (decimals >= TENS.length || digits > Number.MAX_SAFE_INTEGER) throw new NotClean();
          digits /= TENS[decimals] as number;
        }
        for (let step = 0; step < cell.unit.length; step += 1, byte = bytes[++at] as number)
          if (byte !== cell.unit.charCodeAt(step)) throw new NotClean();
        (columns[cell.target] as Float64Array)[rows] = base + sign * digits * cell.scale;
      }
      if (index < cells.length - 1 ? byte !== delimiter : byte !== NEWLINE && byte !== RETURN) throw new NotClean();
      at += 1;
    }
    this.keyIndices[rows] = this.keyIndex(bytes, bounds);
    this.rows = rows + 1;
    return at;
  }

  /** A stamp's minute is mostly that of the one before. */
  private minuteAt(bytes: Buffer, at: number): number {
    const { minute } = this;
    let same = 0;
    while (same < STAMP_BYTES && bytes[at + same] === minute.text[same]) same += 1;
    if (same === STAMP_BYTES) return minute.seconds;
    bytes.copy(minute.text, 0, at);
    const text = minute.text.toString('latin1');
    minute.seconds = Date.parse(`${text.replaceAll('/', '-').replace(' ', 'T')}00Z`) / 1000;
    if (!STAMP.test(text) || Number.isNaN(minute.seconds)) throw new NotClean();
    return minute.seconds;
  }

  private keyIndex(bytes: Buffer, bounds: number): number {
    const from = this.keyBounds[0] ?? 0;
    // The usual key is one digit, which needs no string.
    const isByte = bounds === 2 && this.keyBounds[1] === from + 1;
    const key = isByte ? (bytes[from] as number) : this.keyText(bytes, bounds);
    let index = this.indexOfKey.get(key);
    if (index === undefined) this.indexOfKey.set(key, (index = this.keys.push(this.keyText(bytes, bounds)) - 1));
    return index;
  }

  private keyText(bytes: Buffer, bounds: number): string {
    let text = '';
    for (let at = 0; at < bounds; at += 2)
      text += (at > 0 ? KEY_SEPARATOR : '') + bytes.toString('utf8', this.keyBounds[at], this.keyBounds[at + 1]);
    return text;
  }
}

/** Hands over a table's rows, and adds to `keys` as streams appear. It fails at the first cell that is not as `cells` says. */
export async function scanCleanRows(
  table: TextTable,
  cells: CleanCell[],
  delimiter: string,
  keys: string[],
  take: TakeRows,
): Promise<void> {
  const parser = new CleanParser(cells, delimiter.charCodeAt(0), keys, take);
  const file = await open(table.path);
  const buffers = [Buffer.alloc(READ_BYTES + 1), Buffer.alloc(READ_BYTES + 1)] as const;
  const readFrom = async (position: number, buffer: Buffer) => {
    const { bytesRead } = await file.read(buffer, 0, Math.min(READ_BYTES, table.bytes - position), position);
    const isLast = bytesRead < READ_BYTES;
    buffer[bytesRead] = NEWLINE;
    return { isLast, lines: buffer.subarray(0, buffer.lastIndexOf(NEWLINE, isLast ? bytesRead : bytesRead - 1) + 1) };
  };
  let next = readFrom(0, buffers[0]);
  try {
    for (let [position, round] = [0, 1]; ; round += 1) {
      const { isLast, lines } = await next;
      if (lines.length === 0) throw new NotClean();
      let start = 0;
      for (let line = 0; position === 0 && line < table.linesBefore; line += 1)
        start = lines.indexOf(NEWLINE, start) + 1;
      position += lines.length;
      // The disk works meanwhile.
      if (!isLast) next = readFrom(position, buffers[round % 2 === 0 ? 0 : 1]);
      parser.parse(lines.subarray(start));
      if (isLast) return parser.flush();
    }
  } finally {
    await next.catch(() => undefined);
    await file.close();
  }
}
