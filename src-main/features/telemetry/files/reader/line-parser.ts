import { afterBlanks, ColumnReader, endsCell } from './column-reader';
import { endsLine } from './line-ends';
import { readNumber, trimCell } from './number-cells';
import { KEY_SEPARATOR, type Plan } from './plan';
import { readStamp } from './stamps';
import { secondsOfNumber } from './clock';

const QUOTE = 34;
/** A cell in quotes may hold line breaks up to this length. */
export const LONGEST_QUOTED = 2 ** 16;

/** Gets a file's rows in order. `row` is the time and then each metric, and is used again for the next. */
export interface RowSink {
  /** `key` counts the streams in the order in which they appear. */
  add(row: Float64Array, key: number): void;
  /** A row with only a time marks a gap in all streams. */
  pause(seconds: number): void;
  /** A row that cannot be read. Its `key` is -1 unless that stream has appeared. */
  skip(key: number): void;
}

/** Turns the bytes of lines into rows of numbers. */
export class LineParser {
  /** The cells that name each stream, joined by `KEY_SEPARATOR`. */
  readonly keys: string[] = [];
  private readonly row: Float64Array;
  private readonly readers: (ColumnReader | null)[];
  private readonly delimiter: number;
  /** Where each cell of the line starts and ends. */
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;
  private readonly indexOfKey = new Map<number | string, number>();

  constructor(private readonly plan: Plan) {
    const { metrics, clock, mark, time, date, widths } = plan;
    // The last place is for the date.
    this.row = new Float64Array(metrics.length + 2);
    this.delimiter = plan.delimiter.charCodeAt(0);
    this.readers = Array.from({ length: widths.most + 1 }, () => null);
    [this.starts, this.ends] = [new Int32Array(widths.most + 1), new Int32Array(widths.most + 1)];
    const use = (position: number, target: number, isStamp: boolean, read: (cell: string) => number | undefined) => {
      const kind = isStamp ? 'stamp' : 'number';
      this.readers[position] = new ColumnReader(this.row, target, kind, read, this.delimiter, mark);
    };
    for (const [at, metric] of metrics.entries())
      use(metric.position, at + 1, false, (cell) => readNumber(cell, metric));
    if (!clock || time === undefined) return;
    const [hasDate, isDayFirst] = [clock.kind !== 'daily', clock.isDayFirst ?? false];
    if (clock.perSecond) use(time, 0, false, (cell) => readNumber(cell, { mark, scale: 1, units: { s: 1 } }));
    else use(time, 0, true, (cell) => readStamp(cell, hasDate && date === undefined, isDayFirst));
    if (date !== undefined && hasDate)
      use(date, metrics.length + 1, true, (cell) => readStamp(`${trimCell(cell)} 0:00`, true, isDayFirst));
  }

  /** Reads the lines that start before `stop`, and gives where the next starts. `bytes` ends with a line break. */
  parse(bytes: Buffer, stop: number, sink: RowSink): number {
    let at = 0;
    while (at < stop) at = endsLine(bytes[at] as number) ? at + 1 : this.parseLine(bytes, at, sink);
    return at;
  }

  private parseLine(bytes: Buffer, start: number, sink: RowSink): number {
    const { readers, delimiter, starts, ends, row, plan } = this;
    let isUsual = true;
    let isDamaged = false;
    let cells = 0;
    let at = start - 1;
    do {
      const from = afterBlanks(bytes, at + 1);
      const reader = cells < readers.length ? (readers[cells] as ColumnReader | null) : null;
      at = reader === null ? -1 : reader.readAlike(bytes, from);
      if (at < 0) {
        at = this.cellEnd(bytes, from, reader === null);
        if (reader !== null) {
          isUsual = false;
          if (at === from) row[reader.target] = NaN;
          else if (!reader.readAnew(bytes, from, at)) isDamaged = true;
        }
      }
      if (cells < readers.length) {
        starts[cells] = from;
        ends[cells] = at;
      }
      cells += 1;
    } while (bytes[at] === delimiter);

    if (cells !== plan.widths.most) {
      isUsual = false;
      for (let index = cells; index < readers.length; index += 1) {
        starts[index] = ends[index] = 0;
        const reader = readers[index];
        if (reader) row[reader.target] = NaN;
      }
      isDamaged ||= cells < plan.widths.usual || this.cellAt(bytes, plan.widths.most) !== '';
    }
    row[0] = plan.clock ? secondsOfNumber(row[0] as number, plan.clock) + (row[row.length - 1] as number) : 0;
    const key = this.knownKey(bytes);
    if (isUsual && key >= 0 && Number.isFinite(row[0]) && !Number.isNaN(row[1])) sink.add(row, key);
    else this.settle(bytes, key, isDamaged, sink);
    return at + 1;
  }

  /** Decides on a line that is more than a plain row of a known stream. */
  private settle(bytes: Buffer, key: number, isDamaged: boolean, sink: RowSink): void {
    const { row, plan } = this;
    const { clock, metrics, keys, headings, time } = plan;
    const isEmpty = (position: number): boolean => this.cellAt(bytes, position) === '';
    const hasTime = Number.isFinite(row[0]);
    const isBlank =
      (keys.length === 0 || key < 0) &&
      keys.every(isEmpty) &&
      metrics.every(({ position }, at) => Number.isNaN(row[at + 1]) && isEmpty(position));
    if (isBlank && clock && hasTime) return sink.pause(row[0] as number);
    if (isBlank && (time === undefined || isEmpty(time))) return;
    if (hasTime && !isDamaged && (key >= 0 || !keys.some(isEmpty)))
      return sink.add(row, key >= 0 ? key : this.addKey(bytes));
    const isHeading = headings.includes(this.cellAt(bytes, metrics[0]?.position ?? 0).toLowerCase());
    if (!isHeading && !/^#(?!N)/.test(this.cellAt(bytes, 0))) sink.skip(key);
  }

  private cellAt(bytes: Buffer, position: number): string {
    const [start, end] = [this.starts[position], this.ends[position]];
    return start === end ? '' : trimCell(bytes.toString('utf8', start, end));
  }

  /** A quote that is not closed at the end of a cell is text. */
  private cellEnd(bytes: Buffer, start: number, maySpanLines: boolean): number {
    const { delimiter } = this;
    if (bytes[start] === QUOTE) {
      for (let at = start + 1, stop = Math.min(bytes.length, start + LONGEST_QUOTED); at < stop; at += 1) {
        const byte = bytes[at] as number;
        if (!maySpanLines && endsLine(byte)) break;
        if (byte !== QUOTE || bytes[++at] === QUOTE) continue;
        const end = bytes[at] === delimiter ? at : afterBlanks(bytes, at);
        if (endsCell(bytes[end] as number, delimiter)) return end;
        break;
      }
    }
    let at = start;
    while (!endsCell(bytes[at] as number, delimiter)) at += 1;
    return at;
  }

  private knownKey(bytes: Buffer): number {
    return this.indexOfKey.get(this.spelledKey(bytes)) ?? -1;
  }

  /** The bytes that name the line's stream. The usual key is a digit or two, which needs no string. */
  private spelledKey(bytes: Buffer): number | string {
    const { starts, ends, plan } = this;
    if (plan.keys.length === 1) {
      const position = plan.keys[0] as number;
      const end = ends[position] as number;
      let at = starts[position] as number;
      if (end - at <= 3) {
        let code = 0;
        for (; at < end; at += 1) code = (code << 8) | (bytes[at] as number);
        return code;
      }
    }
    let text = '';
    for (const position of plan.keys)
      text += bytes.toString('latin1', starts[position], ends[position]) + KEY_SEPARATOR;
    return text;
  }

  /** Keys that differ only in blanks, quotes or the spelling of a number are one. */
  private addKey(bytes: Buffer): number {
    const key = this.plan.keys.map((position) => keyCell(this.cellAt(bytes, position))).join(KEY_SEPARATOR);
    // No spelling starts so.
    const index = this.indexOfKey.get(`\n${key}`) ?? this.keys.push(key) - 1;
    this.indexOfKey.set(`\n${key}`, index).set(this.spelledKey(bytes), index);
    return index;
  }
}

export const keyCell = (cell: string): string => trimCell(cell).replace(/^(-?\d+)[.,]0+$/, '$1');
