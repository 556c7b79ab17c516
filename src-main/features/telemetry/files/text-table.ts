import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip } from 'node:zlib';
import { TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { errorCode, inputError, JobdeckError } from '../../../contract/common';
import { readBytes, type Layout } from '../../../platform/tabular/layout';
import { splitLine } from '../../../platform/tabular/records';
import type { Loading } from '../loading';
import { cancellable, sqlPath, sqlText } from './database';
import type { FileCache } from './file-cache';
import type { LocalFile } from './local-file';

const TAIL_BYTES = 32 * 1024;
const LONGEST_LINE = 2 ** 20;

/** The rows of a text file, for the FROM of a query. Columns are named `c0`, `c1` and on. */
export interface TextTable {
  /**
   * Every line as text, untrimmed: repeated headers too. An empty cell is '', one that a short row lacks is NULL, and
   * `overflow` is the first cell beyond the layout's width.
   */
  relation: string;
  /** 1 if the last line was cut short, and so left out. */
  cutRows: number;
  lastRows: string[][];
  /** The UTF-8 text that is read, for a reader of one's own. */
  path: string;
  linesBefore: number;
  bytes: number;
}

/** Whether a last line with no line end was cut short. In doubt it was, since half a number reads as another number. */
function isCut(cells: string[], earlier: string[][]): boolean {
  const width = earlier.at(-1)?.length ?? 0;
  if (cells.length !== width) return cells.length < width;
  const cell = cells.at(-1) ?? '';
  const above = earlier.filter((row) => row.length === width).map((row) => row.at(-1) ?? '');
  if (above.slice(-16).includes(cell)) return false;
  if (!/^[-+\d.,]*$/.test(cell))
    return above.some((other) => other.replace(/^[\d.,]+/, '').startsWith(`${cell.replace(/^[\d.,]+/, '')}i`));
  const numbers = above.filter((other) => /^[-+]?\d/.test(other));
  const ending = (text: string): string => text.replace(/^[-+]?\d+/, '').replace(/\d/g, '0');
  if (ending(cell) !== '' && numbers.every((other) => ending(other) === ending(cell))) return false;
  return cell === '' || numbers.some((other) => other.length > cell.length || /\D$/.test(other));
}

function studyTail(tail: string, { delimiter }: Layout) {
  const lines = tail.split(/\r*\n|\r/);
  const last = lines.pop() ?? '';
  const lastRows = lines.slice(1).flatMap((line) => (/\d/.test(line) ? [splitLine(line, delimiter)] : []));
  const hasOpenQuote = last.split('"').length % 2 === 0;
  const cutRows = last.trim() !== '' && (hasOpenQuote || isCut(splitLine(last, delimiter), lastRows)) ? 1 : 0;
  return { lastRows, cutRows };
}

/** Writes the rows alone, as UTF-8 with one kind of line end and without a last line that was cut short. */
async function writeTidyCopy(file: LocalFile, layout: Layout, target: string, loading: Loading) {
  const source = createReadStream(file.path, { end: file.size - 1, highWaterMark: 2 ** 20 });
  let ending = studyTail('', layout);
  const tidy = (text: string): string => {
    // eslint-disable-next-line no-control-regex -- a crash leaves NULs, and DOS a Ctrl-Z
    const lines = text.replace(/\r*\n|\r/g, '\n').replace(/[\0\x1a\ufeff]/g, '');
    return layout.delimiter === ' ' ? lines.replace(/^[ \t]+|[ \t]+$/gm, '').replace(/[ \t]+/g, ' ') : lines;
  };
  async function* convert(chunks: AsyncIterable<Buffer>) {
    const decoder = new TextDecoder(layout.encoding);
    let [rest, tail, toSkip] = ['', '', layout.linesBefore];
    for await (const chunk of chunks) {
      loading.report(`Preparing ${file.name}`, source.bytesRead / file.size);
      const text = rest + decoder.decode(chunk, { stream: true });
      const end = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r', text.length - 3)) + 1;
      rest = text.slice(end);
      if (rest.length > LONGEST_LINE) throw inputError(`${file.name} has a line of over 1 MiB, so it is no table.`);
      let lines = tidy(text.slice(0, end));
      for (; toSkip > 0 && lines !== ''; toSkip -= 1) lines = lines.slice(lines.indexOf('\n') + 1);
      tail = (lines.length > TAIL_BYTES ? lines : tail + lines).slice(-TAIL_BYTES);
      yield lines;
    }
    const last = toSkip > 0 ? '' : tidy(rest);
    ending = studyTail((tail.length < TAIL_BYTES ? '\n' : '') + tail + last, layout);
    yield `${ending.cutRows > 0 ? last.slice(0, last.lastIndexOf('\n') + 1) : last}\n`;
  }
  // A gzip file that is still being written is read as far as it goes.
  const unpack = layout.isGzipped
    ? createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 2 ** 20 })
    : new PassThrough();
  await pipeline(source, unpack, convert, createWriteStream(target), { signal: loading.signal }).catch(
    (error: unknown) => {
      throw errorCode(error)?.startsWith('Z_') ? inputError(`${file.name} is a damaged gzip file.`) : error;
    },
  );
  return ending;
}

function relations(path: string, layout: Layout, skip: number, isParallel = true) {
  const columns = Array.from({ length: layout.width }, (_, index) => `c${index}: 'VARCHAR'`);
  const quote = layout.hasQuotes ? `'"'` : `''`;
  const relation = `read_csv(${sqlPath(path)}, columns = {${[...columns, `overflow: 'VARCHAR'`].join(', ')}},
    auto_detect = false, header = false, skip = ${skip}, delim = ${sqlText(layout.delimiter)}, quote = ${quote},
    escape = ${quote}, compression = 'none', hive_partitioning = false, buffer_size = ${4 * LONGEST_LINE},
    nullstr = chr(1), null_padding = true, strict_mode = false, parallel = ${isParallel})`;
  return { path, linesBefore: skip, relation };
}

/**
 * Lets DuckDB read a table: in place if it can, and else from a tidied copy that lasts as long as the work. If the work
 * fails in DuckDB or the file grows meanwhile, it is run again on such a copy.
 */
export function withTextTable<T>(
  file: LocalFile,
  layout: Layout,
  cache: FileCache,
  loading: Loading,
  work: (table: TextTable) => Promise<T>,
): Promise<T> {
  const unlessFinal = (error: unknown): null => {
    if (error instanceof JobdeckError || loading.signal.aborted) throw error;
    return null;
  };
  const attempt = (table: TextTable) => work(table).then((result) => ({ result }), unlessFinal);
  return cancellable(loading, async () => {
    if (!layout.isGzipped && !layout.isUntidy && /^(utf-8|ascii)$/.test(layout.encoding) && layout.delimiter !== ' ') {
      const tail = await readBytes(file.path, Math.max(0, file.size - TAIL_BYTES), TAIL_BYTES);
      const ending = studyTail(tail.toString(), layout);
      const done =
        ending.cutRows === 0 &&
        (await attempt({ ...relations(file.path, layout, layout.linesBefore), ...ending, bytes: file.size }));
      if (done && (await stat(file.path)).size === file.size) return done.result;
    }
    return cache.withScratch(async (scratch) => {
      const path = join(scratch, 'rows');
      const ending = { ...(await writeTidyCopy(file, layout, path, loading)), bytes: (await stat(path)).size };
      const done = await attempt({ ...relations(path, layout, 0), ...ending });
      // Only one thread can follow a line break inside quotes.
      return done ? done.result : work({ ...relations(path, layout, 0, false), ...ending });
    });
  });
}
