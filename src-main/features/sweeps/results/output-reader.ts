import { TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { encodingOf } from '../../../contract/decode-text';
import { withoutEscapes } from '../../../contract/common';
import type { ResultSpec } from '../../../contract/sweeps';
import { CsvFormat } from './formats/csv';
import type { Format } from './formats/format';
import { ImbFormat } from './formats/imb';
import { JsonFormat } from './formats/json-lines';
import { KeyValueFormat } from './formats/key-value';
import { OsuFormat } from './formats/osu';
import { RegexFormat } from './formats/regex';
import { isLog } from './run-outputs';
import { ValueGatherer, type RunValues } from './run-values';

/** A longer line is data, such as one large JSON object, and is not searched for names. */
const MAX_TEXT_LINE = 2 ** 20;
/** Keeps each search by a regular expression well within its time limit. */
const PIECE_BYTES = 2 ** 19;
/** For all runs of a sweep together, and the bounds for each. */
const ROW_BUDGETS = {
  table: { all: 1_000_000, least: 100, most: 100_000 },
  series: { all: 200_000, least: 20, most: 2000 },
};

export function gathererFor(format: Pick<Format, 'kind' | 'keys'>, runCount: number): ValueGatherer {
  const { all, least, most } = ROW_BUDGETS[format.kind];
  return new ValueGatherer(format, Math.min(most, Math.max(least, Math.floor(all / runCount))));
}

/** JSON lines and `key=value` lines, in the order in which they were printed. */
function eitherSeries(): Format {
  const [json, keyValue] = [new JsonFormat(), new KeyValueFormat()];
  const readLine = (line: string) => {
    const rows = json.read(line);
    return rows.length > 0 || json.isInDocument || line.length > MAX_TEXT_LINE ? rows : keyValue.read(line);
  };
  return { kind: 'series', keys: [], read: (text) => text.split('\n').flatMap(readLine) };
}

/** The first that finds anything counts. */
function formatsFor({ format, pattern, file = '' }: ResultSpec): Format[] {
  if (format === 'regex' || (format === 'auto' && pattern)) return [new RegexFormat(pattern)];
  if (format === 'csv' || (format === 'auto' && /\.[ct]sv$/i.test(file))) return [new CsvFormat()];
  if (format === 'auto' || format === 'tensorboard') return [new ImbFormat(), new OsuFormat(), eitherSeries()];
  return [
    { imb: new ImbFormat(), osu: new OsuFormat(), keyvalue: new KeyValueFormat(), json: new JsonFormat() }[format],
  ];
}

/** Reads one run's output as it grows. */
export class OutputReader {
  private readonly readers: { format: Format; gatherer: ValueGatherer }[];
  private decoder: InstanceType<typeof TextDecoder> | undefined;
  private unfinished = '';
  private isAfterReturn = false;
  private isInCutLine = false;

  constructor(
    private readonly spec: ResultSpec,
    runCount = 1,
  ) {
    this.readers = formatsFor(spec).map((format) => ({ format, gatherer: gathererFor(format, runCount) }));
  }

  /** A last line without its end waits for more, unless the output `isComplete`. */
  append(bytes: Uint8Array, isComplete: boolean): void {
    // A log must read the same whether it was followed or read at its end, and a stray byte must not spoil it.
    if (bytes.length > 0) this.decoder ??= new TextDecoder(encodingOf(bytes, isComplete && !isLog(this.spec.file)));
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      let piece = this.decode(bytes.subarray(start, start + PIECE_BYTES));
      if (this.isInCutLine) [this.isInCutLine, piece] = [!piece.includes('\n'), piece.replace(/^.*\n?/, '')];
      const end = piece.lastIndexOf('\n') + 1;
      if (end > 0) this.read(this.unfinished + piece.slice(0, end));
      this.unfinished = (end > 0 ? '' : this.unfinished) + piece.slice(end);
    }
    if (!isComplete) return;
    this.read(this.unfinished && `${this.unfinished}\n`, true);
    this.unfinished = '';
  }

  /** For an output of which only the end is read: takes the header from its start, and no values. */
  skipFrom(start: Uint8Array): void {
    this.decoder = new TextDecoder(encodingOf(start, false));
    const text = this.decode(start);
    for (const { format } of this.readers) {
      format.read(withoutEscapes(text.slice(0, text.lastIndexOf('\n') + 1)));
      format.forgetUnread?.();
    }
    this.isInCutLine = true;
  }

  /** A progress bar redraws its line after a carriage return, so that ends a line too. */
  private decode(bytes: Uint8Array): string {
    const text = this.decoder?.decode(bytes, { stream: true }) ?? '';
    const lines = (this.isAfterReturn ? text.replace(/^\n/, '') : text).replace(/\r\n?/g, '\n');
    if (text !== '') this.isAfterReturn = text.endsWith('\r');
    return lines;
  }

  values(): RunValues {
    const { gatherer } = this.readers.find((reader) => reader.gatherer.rowCount > 0) ?? {};
    return gatherer?.values() ?? { kind: 'series', keys: [], columns: [], rows: [], steps: [], rowCount: 0 };
  }

  private read(lines: string, isLast = false): void {
    const text = withoutEscapes(lines);
    for (const { format, gatherer } of text || isLast ? this.readers : [])
      for (const row of format.read(text, isLast)) gatherer.add(row);
  }
}
