import { withoutEscapes } from '../contract/plain-text';
import type { ResultSpec } from '../contract/sweep-definition';
import { CsvFormat } from './formats/csv';
import type { Format } from './formats/format';
import { ImbFormat } from './formats/imb';
import { JsonFormat } from './formats/json-lines';
import { keyValueFormat } from './formats/key-value';
import { OsuFormat } from './formats/osu';
import { RegexFormat } from './formats/regex';
import { ValueGatherer, type RunValues } from './run-values';

const MAX_LINE_LENGTH = 2 ** 20;
/** Keeps each search by a regular expression well within its time limit. */
const PIECE_BYTES = 2 ** 19;
/** For all runs of a sweep together, and the bounds for each. */
const ROW_BUDGETS = {
  table: { all: 1_000_000, least: 100, most: 100_000 },
  series: { all: 200_000, least: 20, most: 2000 },
};

/** JSON lines and `key=value` lines, in the order in which they were printed. */
function eitherSeries(): Format {
  const json = new JsonFormat();
  const readLine = (line: string) => {
    const rows = json.read(line);
    return rows.length > 0 ? rows : keyValueFormat.read(line);
  };
  return { kind: 'series', keys: [], read: (text) => text.split('\n').flatMap(readLine) };
}

/** The first that finds anything counts. */
function formatsFor({ format, pattern, file = '' }: ResultSpec): Format[] {
  if (format === 'regex' || (format === 'auto' && pattern)) return [new RegexFormat(pattern)];
  if (format === 'csv' || (format === 'auto' && /\.[ct]sv$/i.test(file))) return [new CsvFormat()];
  if (format === 'auto') return [new ImbFormat(), new OsuFormat(), eitherSeries()];
  return [{ imb: new ImbFormat(), osu: new OsuFormat(), keyvalue: keyValueFormat, json: new JsonFormat() }[format]];
}

/** Reads one run's output as it grows. */
export class OutputReader {
  private readonly readers: { format: Format; gatherer: ValueGatherer }[];
  private decoder: InstanceType<typeof TextDecoder> | undefined;
  private unfinished = '';

  constructor(spec: ResultSpec, runCount = 1) {
    this.readers = formatsFor(spec).map((format) => {
      const { all, least, most } = ROW_BUDGETS[format.kind];
      return {
        format,
        gatherer: new ValueGatherer(format, Math.min(most, Math.max(least, Math.floor(all / runCount)))),
      };
    });
  }

  /** A last line without its end waits for more, unless the output `isComplete`. */
  append(bytes: Uint8Array, isComplete: boolean): void {
    if (bytes.length > 0)
      this.decoder ??= new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8');
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      const piece = this.decoder?.decode(bytes.subarray(start, start + PIECE_BYTES), { stream: true }) ?? '';
      // A progress bar redraws its line after a carriage return.
      const text = this.unfinished + piece.replace(/\r\n?/g, '\n');
      const end = text.lastIndexOf('\n') + 1;
      this.unfinished = text.slice(end, end + MAX_LINE_LENGTH);
      this.read(text.slice(0, end));
    }
    if (!isComplete) return;
    this.read(this.unfinished && `${this.unfinished}\n`, true);
    this.unfinished = '';
  }

  values(): RunValues {
    const { gatherer } = this.readers.find((reader) => reader.gatherer.rowCount > 0) ?? {};
    return gatherer?.values() ?? { kind: 'series', keys: [], columns: [], rows: [], rowCount: 0 };
  }

  private read(lines: string, isLast = false): void {
    const text = withoutEscapes(lines);
    for (const { format, gatherer } of text || isLast ? this.readers : [])
      for (const row of format.read(text, isLast)) gatherer.add(row);
  }
}
