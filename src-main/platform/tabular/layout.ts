import { open } from 'node:fs/promises';
import { constants, gunzipSync } from 'node:zlib';
import { TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { encodingOf } from '../../contract/decode-text';
import { inputError } from '../../contract/common';
import { DELIMITERS, findDelimiter, splitLine } from './records';

export const HEAD_BYTES = 256 * 1024;
const LINES_STUDIED = 400;
const OTHER_KINDS: [start: string, kind: string, hint: string][] = [
  ['\x89HDF', 'an HDF5 file', 'Make a CSV file of a Slurm profile with: sh5util -j JOB -E -l Node:TimeSeries -s Tasks'],
  ['PK\x03\x04', 'a spreadsheet or a zip archive', 'Save it as CSV, or unpack it.'],
  ['\xd0\xcf\x11\xe0', 'an Excel workbook', 'Save it as CSV.'],
  ['PAR1', 'a Parquet file', 'Export it as CSV.'],
  ['%PDF', 'a PDF document', 'Open the log that it was made from.'],
  ['BZh', 'compressed with bzip2', 'Unpack it. Only gzip is read.'],
  ['\xfd7zXZ', 'compressed with xz', 'Unpack it. Only gzip is read.'],
  ['\x28\xb5\x2f\xfd', 'compressed with zstd', 'Unpack it. Only gzip is read.'],
];

/** How a text file holds its table, as its start shows. */
export interface Layout {
  isGzipped: boolean;
  encoding: string;
  /** A blank stands for columns that are lined up with blanks. */
  delimiter: string;
  hasQuotes: boolean;
  /** The title, the header, and whatever else comes before the first row. */
  linesBefore: number;
  /** Whether those lines, or the ends of lines, are more than DuckDB can be trusted with. */
  isUntidy: boolean;
  header: string[] | null;
  /** The line of units that some tools print below the header. */
  units: string[];
  /** How many columns there are. */
  width: number;
  /** The first rows, with their cells trimmed. */
  rows: string[][];
}

export async function readBytes(path: string, position: number, length: number): Promise<Buffer> {
  const handle = await open(path);
  const bytes = Buffer.alloc(length);
  const { bytesRead } = await handle.read(bytes, 0, length, position).finally(() => handle.close());
  return bytes.subarray(0, bytesRead);
}

async function readHead(path: string, name: string) {
  let bytes = await readBytes(path, 0, HEAD_BYTES);
  let isWhole = bytes.length < HEAD_BYTES;
  const isGzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  if (isGzipped) {
    try {
      isWhole = bytes.length <= HEAD_BYTES / 4;
      bytes = gunzipSync(bytes.subarray(0, HEAD_BYTES / 4), { finishFlush: constants.Z_SYNC_FLUSH });
    } catch {
      throw inputError(`${name} is a damaged gzip file.`, { hint: 'Fetch or compress it again.' });
    }
  }
  const start = bytes.toString('latin1', 0, 512);
  const [, kind, hint] = OTHER_KINDS.find(([magic]) => start.startsWith(magic)) ?? [];
  if (kind) throw inputError(`${name} is ${kind}, not a text table.`, { hint });
  isWhole &&= bytes.length <= HEAD_BYTES;
  const encoding = encodingOf(bytes, isWhole);
  const text = new TextDecoder(encoding).decode(bytes.subarray(0, HEAD_BYTES));
  // eslint-disable-next-line no-control-regex -- they are what tells binary data from text
  if (/[\0-\x08]/.test(text.slice(0, 300))) throw inputError(`${name} holds binary data, not a text table.`);
  if (text.trim() === '') throw inputError(`${name} is empty.`);
  if (/^\s*(\[\s*)?\{\s*"|^\s*<[?!a-z]/i.test(text))
    throw inputError(`${name} holds JSON, XML or HTML, not a table.`, { hint: 'Ask the tool that wrote it for CSV.' });
  return { text, isGzipped, encoding, isWhole };
}

export function commonest(counts: number[]): number {
  const seen = new Map<number, number>();
  for (const count of counts) seen.set(count, (seen.get(count) ?? 0) + 1);
  return [...seen].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

const isValue = (cell: string): boolean => /^[-+]?[.,]?\d|^\[?N\/A\]?$/.test(cell);
const filled = (cells: string[]): number => cells.filter((cell) => cell !== '').length;

/** Refuses what is no text table, by name. */
export async function readLayout(file: { path: string; name: string }): Promise<Layout> {
  const { text, isWhole, ...form } = await readHead(file.path, file.name);
  const lines = text.split(/\r*\n|\r/);
  if (!isWhole && lines.length > 1) lines.pop();
  lines.splice(LINES_STUDIED);
  const studied = lines.filter((line) => /\d/.test(line)).slice(-40);
  const isOneColumnWithUnit = studied.every((line) => /^\s*[\d.]+ [^\d\s]+\s*$/.test(line));
  const candidates = [...DELIMITERS, '|', ...(isOneColumnWithUnit ? [] : [' '])];
  const delimiter = findDelimiter(studied.length > 0 ? studied : lines, candidates) ?? ',';
  const table = lines.map((line) => splitLine(line.replace(/^\s*#\s*/, ''), delimiter));
  const isRow = (cells: string[], index: number): boolean => !lines[index]?.startsWith('#') && cells.some(isValue);
  const usual = commonest(table.filter(isRow).map(filled));
  const isFullRow = (cells: string[], index: number): boolean => isRow(cells, index) && filled(cells) * 2 > usual;
  const wordCount = (cells: string[]): number => (cells.some(isValue) ? 0 : filled(cells));

  // The header is the widest line of words before the rows begin in earnest: a title may hold a date or a number.
  const body = table.findIndex(
    (_, index) =>
      index + 3 <= table.length && table.slice(index, index + 3).every((cells, step) => isFullRow(cells, index + step)),
  );
  const before = table.slice(0, body < 0 ? undefined : body);
  const fits = (cells: string[]): boolean => delimiter !== ' ' || usual === 0 || cells.length === usual;
  const scores = before.map((cells) => (fits(cells) ? wordCount(cells) : 0));
  const best = Math.max(0, ...scores);
  const headerAt = best * 2 > usual ? scores.indexOf(best) : -1;
  const header = table[headerAt] ?? null;
  const firstRow = table.findIndex((cells, index) => index > headerAt && (header ? isRow : isFullRow)(cells, index));
  const below = header && headerAt + 1 !== firstRow ? (table[headerAt + 1] ?? []) : [];
  const units = wordCount(below) > 0 && below.length === header?.length ? below : [];
  const linesBefore = header ? headerAt + (units.length > 0 ? 2 : 1) : Math.max(0, firstRow);
  const rows = table.filter((cells, index) => index >= linesBefore && isRow(cells, index));
  return {
    ...form,
    delimiter,
    hasQuotes: text.includes('"'),
    linesBefore,
    isUntidy: linesBefore > (header ? 1 : 0) || /\r(?!\n|$)|\ufffd/.test(text),
    header,
    units,
    width: Math.max(header?.length ?? 0, commonest(rows.map((cells) => cells.length))),
    rows,
  };
}
