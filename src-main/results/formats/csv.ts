import { parse } from 'csv-parse/sync';
import { cellOf, type Format, type Row } from './format';

const DELIMITERS = [',', '\t', ';'];
const SAMPLE_LINES = 10;
const countIn = (line: string, char: string): number => line.replace(/"[^"]*"/g, '').split(char).length;

/** A header and rows, parted by commas, tabs or semicolons. */
export class CsvFormat implements Format {
  readonly kind = 'table';
  keys: string[] = [];
  private header: string[] | null = null;
  private delimiter: string | null = null;
  /** Lines that end inside a quoted cell, or that may yet prove to be a title. */
  private unfinished = '';

  read(piece: string, isLast = false): Row[] {
    const text = this.unfinished + piece;
    const lines = text.split('\n').filter((line) => !/^(#|[\s,;]*$)/.test(line));
    this.unfinished = !isLast && (endsInQuotes(text) || (!this.header && mayBeTitle(lines))) ? text : '';
    if (this.unfinished) return [];
    this.delimiter ??= delimiterOf(lines);
    if (this.delimiter === null) return [];
    const records = recordsOf(lines, this.delimiter);
    if (this.header === null) {
      this.header = records.splice(0, headerPlace(records) + 1).at(-1) ?? null;
      this.keys = [this.header?.[0] || 'column_1'];
    }
    const { header } = this;
    return header ? records.flatMap((cells) => this.readRecord(cells, header)) : [];
  }

  private readRecord(cells: string[], header: string[]): Row[] {
    const valueOf = (cell: string) => cellOf(this.delimiter === ';' ? cell.replace(/^(-?\d+),(\d+)$/, '$1.$2') : cell);
    if (cells.every((cell) => cell === '') || cells.every((cell, place) => cell === header[place])) return [];
    const nameAt = (place: number): string =>
      header[place] && header.indexOf(header[place]) === place ? header[place] : `column_${place + 1}`;
    return [
      new Map(
        cells.flatMap((cell, place) => (cell === '' && place >= header.length ? [] : [[nameAt(place), valueOf(cell)]])),
      ),
    ];
  }
}

/** A quote that is never closed must not hold back all that follows. */
const endsInQuotes = (text: string): boolean => text.length < 2 ** 16 && text.split('"').length % 2 === 0;

const mayBeTitle = (lines: string[]): boolean =>
  lines.length < SAMPLE_LINES && !lines.some((line) => /[,;\t] *[^,;\s]|^-?\d/.test(line));

/** A title fills only the first cell, above rows that fill others. */
function headerPlace(records: string[][]): number {
  const place = records.slice(0, SAMPLE_LINES).findIndex((cells) => cells.slice(1).some(Boolean));
  return Math.max(0, place);
}

function recordsOf(lines: string[], delimiter: string): string[][] {
  const records = parse(lines.join('\n'), {
    delimiter,
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_error: true,
    trim: delimiter !== '\t',
  });
  return records.map((record) => record.map((cell) => cell.trim()));
}

/** The one that parts the most lines alike. Semicolons win a tie, since their numbers hold commas. */
function delimiterOf(lines: string[]): string | null {
  const sample = lines.slice(0, SAMPLE_LINES);
  const score = (char: string): number => {
    const counts = sample.map((line) => countIn(line, char)).filter((count) => count > 1);
    return counts.filter((count) => count === counts.at(-1)).length;
  };
  return sample.length > 0
    ? DELIMITERS.reduce((best, char) => (score(char) >= Math.max(1, score(best)) ? char : best))
    : null;
}
