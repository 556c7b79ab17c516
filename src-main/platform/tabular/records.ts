import { CsvError, parse } from 'csv-parse/sync';

/** In order of preference, since a comma may be a decimal one. */
export const DELIMITERS = ['\t', ';', ','];
/** A quote that is never closed must not hold back all that follows. */
const MAX_CELL_LENGTH = 2 ** 22;

export const csvOptions = (delimiter: string) => ({
  delimiter,
  record_delimiter: '\n',
  relax_column_count: true,
  relax_quotes: true,
  trim: !/\s/.test(delimiter),
});

export function splitLine(line: string, delimiter: string): string[] {
  if (delimiter === ' ') return line.trim().split(/\s+/);
  let cells = line.split(delimiter);
  try {
    if (line.includes('"')) cells = parse(line, { delimiter, relax_quotes: true, ltrim: true })[0] ?? [];
  } catch {
    // A quote that is never closed is text.
  }
  return cells.map((cell) => cell.trim());
}

/** The first candidate that splits over half as many lines as any does. Undefined for a single column. */
export function findDelimiter(lines: string[], candidates = DELIMITERS): string | undefined {
  const widthsBy = (delimiter: string): number[] => lines.map((line) => splitLine(line, delimiter).length);
  const counts = candidates.map((delimiter) => widthsBy(delimiter).filter((width) => width > 1).length);
  const found = candidates[counts.findIndex((count) => count * 2 > Math.max(...counts))];
  // A semicolon is part of a cell if commas split its rows just as they split the header above them.
  const headerAt = found === ';' ? widthsBy(found).findIndex((width) => width > 1) - 1 : -1;
  const [header = 1, ...rows] = headerAt < 0 ? [] : widthsBy(',').slice(headerAt);
  return header > 1 && rows.every((width) => width === header) ? ',' : found;
}

/** The records of whole lines, and the lines at their end that are inside a quoted cell. A line that is no valid CSV is split as it is. */
export function recordsIn(text: string, delimiter: string, isLast: boolean): { records: string[][]; rest: string } {
  const records: string[][] = [];
  const options = csvOptions(delimiter);
  for (let rest = delimiter === ' ' ? text.replace(/^ +| +$| (?= )/gm, '') : text; ;) {
    try {
      return { records: records.concat(parse(rest, options)), rest: '' };
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      const valid = Number(error.records) > 0 ? parse(rest, { ...options, to: Number(error.records) }) : [];
      for (const record of valid) records.push(record);
      const lines = rest.split('\n').slice(valid.reduce((count, cells) => count + cells.join().split('\n').length, 0));
      const mayClose = error.code === 'CSV_QUOTE_NOT_CLOSED' && !isLast && lines.join().length < MAX_CELL_LENGTH;
      if (mayClose) return { records, rest: lines.join('\n') };
      records.push(lines.shift()?.split(delimiter) ?? []);
      rest = lines.join('\n');
    }
  }
}
