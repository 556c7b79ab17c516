import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip } from 'node:zlib';
import { TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { errorCode, inputError } from '../../../contract/common';
import { HEAD_BYTES, readBytes, type Layout } from '../../../platform/tabular/layout';
import { splitLine } from '../../../platform/tabular/records';
import type { Loading } from '../loading';
import type { FileCache } from './file-cache';
import type { LocalFile } from './local-file';
import { afterLastLine } from './reader/line-ends';
import { LONGEST_LINE } from './reader/part-reader';

const TAIL_BYTES = 32 * 1024;
// eslint-disable-next-line no-control-regex -- a crash leaves NULs, and DOS a Ctrl-Z
const STRAY = /[\0\x1a\ufeff]/g;

/** A table's rows as UTF-8: the bytes of a file from `start` to before `end`. */
export interface PlainText {
  path: string;
  start: number;
  end: number;
  /** 1 if the last line was cut short, and so left out. */
  cutRows: number;
  lastRows: string[][];
}

export const lineTooLong = (name: string) => inputError(`${name} has a line of over 1 MiB, so it is no table.`);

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
  const lines = tail.replace(STRAY, '').split(/\r*\n|\r/);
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
    const lines = text.replace(/\r*\n|\r/g, '\n').replace(STRAY, '');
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
      if (rest.length > LONGEST_LINE) throw lineTooLong(file.name);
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

/** Null if the file is packed, in another encoding, or lined up with blanks. What it gains meanwhile is left out. */
export async function textInPlace({ path, size }: LocalFile, layout: Layout): Promise<PlainText | null> {
  if (layout.isGzipped || !/^(utf-8|ascii)$/.test(layout.encoding) || layout.delimiter === ' ') return null;
  const head = (await readBytes(path, 0, HEAD_BYTES)).toString('latin1');
  const before = new RegExp(String.raw`^(?:[^\r\n]*(?:\r*\n|\r|$)){${layout.linesBefore}}`).exec(head)?.[0] ?? '';
  const tail = await readBytes(path, Math.max(0, size - TAIL_BYTES), Math.min(size, TAIL_BYTES));
  const ending = studyTail(tail.toString(), layout);
  const end = ending.cutRows > 0 ? size - tail.length + afterLastLine(tail) : size;
  return { path, start: Math.min(before.length, end), end, ...ending };
}

/** The copy lasts as long as the work. */
export function withTidyCopy<T>(
  file: LocalFile,
  layout: Layout,
  cache: FileCache,
  loading: Loading,
  work: (text: PlainText) => Promise<T>,
): Promise<T> {
  return cache.withScratch(async (scratch) => {
    const path = join(scratch, 'rows');
    const ending = await writeTidyCopy(file, layout, path, loading);
    return work({ path, start: 0, end: (await stat(path)).size, ...ending });
  });
}
