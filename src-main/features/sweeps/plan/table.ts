import { parse, type Options } from 'csv-parse/sync';
import { fieldError, plural, toProblem } from '../../../contract/common';
import { MAX_RUNS } from '../../../contract/sweeps';
import { headerName } from '../../../platform/tabular/header';
import { DECIMAL_COMMA } from '../../../platform/tabular/numbers';
import { csvOptions, findDelimiter, splitLine } from '../../../platform/tabular/records';

/** How far down a header is looked for, below titles and notes. */
const HEADER_ROWS = 20;
/** As in a spreadsheet. */
const MOST_COLUMNS = 16_384;
const MOST_LINE_CHARACTERS = 1e6;

interface Cell {
  text: string;
  quoted: boolean;
}

interface Row {
  /** As a spreadsheet would number it. */
  number: number;
  cells: Cell[];
  /** With the empty cells at its end. */
  width: number;
}

function recordsIn(text: string, options: Options): unknown[][] {
  try {
    return parse(text, options);
  } catch (error) {
    throw fieldError('table', `cannot be read. ${toProblem(error).message}.`);
  }
}

function cellsIn(text: string, delimiter: string): Cell[][] {
  const options = csvOptions(delimiter);
  const most = MAX_RUNS + HEADER_ROWS;
  const filled = recordsIn(text, { ...options, skip_records_with_empty_values: true, to: most + 1 });
  if (filled.length > most)
    throw fieldError('table', `has more than ${plural(MAX_RUNS, 'row')}, the most that a sweep can have.`);
  if (filled.some(({ length }) => length > MOST_COLUMNS))
    throw fieldError('table', `has more than ${plural(MOST_COLUMNS, 'column')}.`);
  // Asking the parser about quotes makes it ten times slower.
  if (!text.includes('"'))
    return recordsIn(text, options).map((cells) => cells.map((cell) => ({ text: String(cell).trim(), quoted: false })));
  return recordsIn(text, {
    ...options,
    cast: (value, { quoting }) => ({ text: value.trim(), quoted: quoting }),
  }) as Cell[][];
}

function rowsOf(records: Cell[][]): Row[] {
  const rows = records.map((cells, index) => ({
    number: index + 1,
    width: cells.length,
    cells: cells.slice(0, cells.findLastIndex((cell) => cell.text !== '') + 1),
  }));
  return rows.filter(({ cells }) => cells.length > 0 && (cells[0]?.quoted || !/^(```|# )/.test(cells[0]?.text ?? '')));
}

/** The parameter that a heading stands for, spelled as the sweep's placeholder is. Null if it cannot be a name. */
function nameOf(heading: string, placeholders: readonly string[]): string | null {
  const name = headerName(heading);
  if (/[\t;,]/.test(heading) || !/^[A-Za-z_]/.test(name)) return null;
  const spellings = [heading, name];
  const isAlike = (known: string): boolean => spellings.some((each) => each.toLowerCase() === known.toLowerCase());
  return spellings.find((each) => placeholders.includes(each)) ?? placeholders.find(isAlike) ?? name;
}

/** The header is the row that names the most placeholders, or else the first that is as wide as the table. */
function findHeader(rows: Row[], placeholders: readonly string[]): Row | undefined {
  const widths = rows.slice(0, HEADER_ROWS * 2).map(({ cells }) => cells.length);
  const usualWidth = widths.sort((a, b) => a - b)[Math.floor(widths.length / 2)] ?? 0;
  const candidates = rows.slice(0, HEADER_ROWS).flatMap((row) => {
    const names = row.cells.filter((cell) => cell.text !== '').map((cell) => nameOf(cell.text, placeholders));
    const matches = names.filter((name) => name !== null && placeholders.includes(name)).length;
    if (matches === 0 && names.includes(null)) return [];
    return { row, score: matches * 2 + (row.cells.length >= usualWidth ? 1 : 0) };
  });
  return candidates.sort((a, b) => b.score - a.score)[0]?.row;
}

const letters = (column: number): string =>
  (column >= 26 ? letters(Math.floor(column / 26) - 1) : '') + String.fromCharCode(65 + (column % 26));
const cellName = (row: Row, column: number, name?: string | null): string =>
  `cell ${letters(column)}${row.number} (row ${row.number}${name ? `, column ${name}` : ''})`;

function columnNames(header: Row, placeholders: readonly string[]): (string | null)[] {
  const names = header.cells.map(({ text }, column) => {
    const name = nameOf(text, placeholders);
    if (text === '' || name !== null) return name;
    throw fieldError(
      'table',
      `has "${text}" in ${cellName(header, column)}, which cannot name a parameter.`,
      'A name starts with a letter.',
    );
  });
  const twice = names.find((name, column) => name !== null && names.indexOf(name) !== column);
  if (twice) throw fieldError('table', `has two columns named ${twice}.`);
  return names;
}

function strayCell(row: Row, column: number, names: (string | null)[], delimiter: string): Error {
  const isDigits = (index: number): boolean => /^[+-]?\d+$/.test(row.cells[index]?.text ?? '');
  const split = delimiter === ',' ? row.cells.findIndex((_, index) => isDigits(index) && isDigits(index + 1)) : -1;
  if (split < 0 || column < names.length) {
    return fieldError('table', `has "${row.cells[column]?.text ?? ''}" in ${cellName(row, column)}, under no heading.`);
  }
  const halves = row.cells.slice(split, split + 2).map(({ text }) => text);
  return fieldError(
    'table',
    `has ${plural(row.cells.length, 'cell')} under ${plural(names.length, 'heading')}, perhaps because of "${halves.join(',')}" in ${cellName(row, split, names[split])}.`,
    `Write a decimal with a point, as in ${halves.join('.')}.`,
  );
}

function recordOf(row: Row, names: (string | null)[], delimiter: string): Record<string, string> {
  if (row.width === 1 && names.length > 1) {
    throw fieldError(
      'table',
      `has only "${row.cells[0]?.text ?? ''}" in row ${row.number}, under ${names.length} headings.`,
      'If it is a note, start it with "# ".',
    );
  }
  row.cells.forEach(({ text, quoted }, column) => {
    const name = names[column];
    // A data frame saves its row numbers under an empty heading.
    const isRowNumber = column === 0 && /^\d+$/.test(text);
    if (!name && text !== '' && !isRowNumber) throw strayCell(row, column, names, delimiter);
    if (quoted || !DECIMAL_COMMA.test(text)) return;
    throw fieldError(
      'table',
      `has "${text}" in ${cellName(row, column, name)}, which could be a decimal or a list.`,
      `Write ${text.replace(',', '.')} for the number, or put double quotes around it to keep the comma.`,
    );
  });
  return Object.fromEntries(names.flatMap((name, column) => (name ? [[name, row.cells[column]?.text ?? '']] : [])));
}

/** A spreadsheet can save a million empty rows below the last one. */
function withoutEmptyEnd(text: string): string {
  let end = text.length;
  while (end > 0 && ' \t\n,;'.includes(text.charAt(end - 1))) end -= 1;
  return text.slice(0, text.indexOf('\n', end) + 1 || undefined);
}

/** Reads a table of runs as spreadsheets save and copy it: a record per row, every value as text. */
export function parseTable(given: string, placeholders: readonly string[]): Record<string, string>[] {
  const text = given.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const lines = text.split('\n', HEADER_ROWS * 2).filter((line) => !/^(```|# |\s*$)/.test(line));
  const found = findDelimiter(lines) ?? '\t';
  if (lines.some(({ length }) => length > MOST_LINE_CHARACTERS))
    throw fieldError('table', 'has a line of more than 1 MB.');
  const split = lines.map((line) => splitLine(line, found).map((cell) => ({ text: cell, quoted: false })));
  // Under a single heading, commas and semicolons are part of the values.
  const delimiter = findHeader(rowsOf(split), placeholders)?.width === 1 ? '\t' : found;
  const rows = rowsOf(cellsIn(withoutEmptyEnd(text), delimiter));
  const header = findHeader(rows, placeholders);
  if (!header) throw fieldError('table', 'has no header.', 'Its first row must name the parameters, as in: lr,seed');
  const names = columnNames(header, placeholders);
  const spelled = (row: Row): string => row.cells.map((cell) => cell.text).join('\0');
  // Tables that were joined repeat their header.
  const body = rows.filter((row) => row.number > header.number && spelled(row) !== spelled(header));
  if (body.length === 0) throw fieldError('table', 'has no row below its header.');
  const last = body.at(-1);
  if (last && body.length > 1 && /^(grand )?totals?:?$/i.test(last.cells[0]?.text ?? '') && !last.cells[0]?.quoted) {
    throw fieldError(
      'table',
      `ends in what looks like a sum, in ${cellName(last, 0)}.`,
      'Remove that row, or put the word in double quotes if it is a run.',
    );
  }
  return body.map((row) => recordOf(row, names, delimiter));
}
