import { parse } from 'csv-parse/sync';
import { cellOf, type Format, type Row } from './format';

const DELIMITERS = [',', '\t', ';'];
const countIn = (line: string, char: string): number => line.replace(/"[^"]*"/g, '').split(char).length;

/** A header and rows, parted by commas, tabs or semicolons. */
export class CsvFormat implements Format {
  readonly kind = 'table';
  keys: string[] = [];
  private header: string[] | null = null;
  private delimiter: string | null = null;
  /** Lines that end inside a quoted cell. */
  private unfinished = '';

  read(piece: string): Row[] {
    const text = this.unfinished + piece;
    this.unfinished = countIn(text.replaceAll('"', '\0'), '\0') % 2 === 0 && text.length < 2 ** 16 ? text : '';
    if (this.unfinished) return [];
    const lines = text.split('\n').filter((line) => line.trim() !== '' && !line.startsWith('#'));
    this.delimiter ??= delimiterOf(lines);
    if (this.delimiter === null) return [];
    const options = {
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_error: true,
      trim: this.delimiter !== '\t',
    };
    const records = parse(lines.join('\n'), { ...options, delimiter: this.delimiter });
    return records.flatMap((record, place) =>
      this.readRecord(
        record.map((cell) => cell.trim()),
        records[place + 1],
      ),
    );
  }

  private readRecord(cells: string[], next: string[] | undefined): Row[] {
    const { header } = this;
    if (header === null) {
      // A title is narrower than what follows it.
      if (
        cells.filter(Boolean).length === 1 &&
        (next?.filter(Boolean).length ?? 0) > cells.filter(Boolean).length &&
        cells[0] !== ''
      )
        return [];
      this.header = cells;
      this.keys = [cells[0] || 'column_1'];
      return [];
    }
    if (cells.every((cell) => cell === '') || cells.every((cell, place) => cell === header[place])) return [];
    const nameAt = (place: number): string =>
      header[place] && header.indexOf(header[place]) === place ? header[place] : `column_${place + 1}`;
    return [
      new Map(
        cells.flatMap((cell, place) => (cell === '' && place >= header.length ? [] : [[nameAt(place), cellOf(cell)]])),
      ),
    ];
  }
}

/** The one that parts the most lines alike. Semicolons win a tie, since their numbers hold commas. */
function delimiterOf(lines: string[]): string | null {
  const sample = lines.slice(0, 10);
  const score = (char: string): number => {
    const counts = sample.map((line) => countIn(line, char)).filter((count) => count > 1);
    return counts.filter((count) => count === counts.at(-1)).length;
  };
  return sample.length > 0
    ? DELIMITERS.reduce((best, char) => (score(char) >= Math.max(1, score(best)) ? char : best))
    : null;
}
