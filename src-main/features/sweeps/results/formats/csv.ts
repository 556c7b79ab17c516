import { uncommented } from '../../../../platform/tabular/header';
import { CsvNumbers } from '../../../../platform/tabular/numbers';
import { findDelimiter, recordsIn } from '../../../../platform/tabular/records';
import { cellOf, type Format, type Row } from './format';

const SAMPLE_LINES = 10;
/** How many rows wait for a cell that tells what the commas and points of the others mean. */
const MAX_DOUBTFUL_ROWS = 2000;

const isNumber = (cell: string): boolean => /^[+-]?(\.?\d[\d.,]*(e[+-]?\d+)?|nan|inf)$/i.test(cell);
const isComment = ([first = '']: string[]): boolean => first.startsWith('#');

/** Takes the header off, with the titles and comments above it. np.savetxt writes it as a comment, or not at all. */
function takeHeader(records: string[][]): string[] {
  const start = records.findIndex((cells) => !isComment(cells));
  const [comment, first = []] = [start < 0 ? undefined : records[start - 1], records[start]];
  const isData = first.every(isNumber) || (first.some(isNumber) && first[0] !== '');
  if (comment && isData && uncommented(comment).length === first.length) {
    records.splice(0, start);
    return uncommented(comment);
  }
  records.splice(0, Math.max(0, start));
  // A title fills only the first cell, above rows that fill others.
  const titles = records.slice(0, SAMPLE_LINES).findIndex((cells) => cells.slice(1).some(Boolean));
  records.splice(0, Math.max(0, titles));
  return records[0]?.every(isNumber) ? records[0].map(() => '') : uncommented(records.shift() ?? []);
}

/** A header and rows, separated by commas, tabs, semicolons or blanks. */
export class CsvFormat implements Format {
  readonly kind = 'table';
  keys: string[] = [];
  private layout: { delimiter: string; header: string[]; numbers: CsvNumbers } | null = null;
  private unread = '';
  private waiting: string[][] = [];

  read(piece: string, isLast = false): Row[] {
    this.unread += piece;
    const delimiter = this.layout?.delimiter ?? this.firstDelimiter(isLast);
    if (delimiter === null) return [];
    const { records: all, rest } = recordsIn(this.unread, delimiter, isLast);
    const records = all
      .map((cells) => (delimiter === '\t' ? cells.map((cell) => cell.trim()) : cells))
      .filter((cells) => cells.some((cell) => cell !== ''));
    if (!this.layout && records.length < 2 && !isLast) return [];
    this.unread = rest;
    this.layout ??= { delimiter, header: takeHeader(records), numbers: new CsvNumbers(delimiter !== ',') };
    const { header, numbers } = this.layout;
    const nameAt = (index: number): string =>
      header[index] && header.indexOf(header[index]) === index ? header[index] : `column_${index + 1}`;
    this.keys = [nameAt(0)];

    for (const cells of records.filter((record) => isRow(record, header))) {
      for (const cell of cells) numbers.learnFrom(cell);
      this.waiting.push(cells);
    }
    const mayWait = !isLast && this.waiting.length < MAX_DOUBTFUL_ROWS;
    if (mayWait && this.waiting.some((cells) => cells.some((cell) => numbers.isDoubtful(cell)))) return [];
    const rowOf = (cells: string[]): Row =>
      new Map(
        cells.flatMap((cell, at) =>
          cell === '' && !header[at] ? [] : [[nameAt(at), numbers.read(cell) ?? cellOf(cell)]],
        ),
      );
    return this.waiting.splice(0).map(rowOf);
  }

  forgetUnread(): void {
    [this.unread, this.waiting] = ['', []];
  }

  /** Null while the lines so far may all be titles. */
  private firstDelimiter(isLast: boolean): string | null {
    const lines = this.unread
      .replace(/"[^"]*("|$)/g, 'x')
      .split('\n')
      .filter((line) => !/^(#|[\s,;]*$)/.test(line))
      .slice(0, SAMPLE_LINES);
    const hasRow = lines.some((line, index) => /^\s*-?\d/.test(line) || (index > 0 && /[,;\t] *[^,;\s]/.test(line)));
    if (!isLast && !hasRow && lines.length < SAMPLE_LINES) return null;
    // np.savetxt separates with blanks.
    const last = lines.at(-1)?.trim().split(/ +/) ?? [];
    return findDelimiter(lines) ?? (last.length > 1 && last.every(isNumber) ? ' ' : ',');
  }
}

/** A program that appends may repeat its header. A row can start with `#`, as a colour does. */
function isRow(cells: string[], header: string[]): boolean {
  const isHeader = (names: string[]): boolean => names.join() === header.join();
  if (isHeader(cells) || cells[0] === '```') return false;
  if (!isComment(cells)) return true;
  const isRemark = /^#( |$)/.test(cells[0] ?? '') && !cells.some(isNumber);
  return cells.length === header.length && !isRemark && !isHeader(uncommented(cells));
}
