// Node 20's own TextDecoder reads Windows-1252 as Latin-1, which has no euro sign.
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { chardet } from 'jschardet';

const UNICODE = ['utf-8', 'utf-16-le', 'utf-16-be'];
const WHOLE = { includeEncodings: [...UNICODE, 'ascii', 'cp1252'], maxBytes: 2 ** 24 };
/** The start of a file cannot rule out UTF-8: it may end inside a character, or before the first accent. */
const START = { includeEncodings: UNICODE, noMatchEncoding: 'utf-8', maxBytes: 512 };

/** The detector would take a table that starts with `BMI` for a bitmap. */
function indented(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(bytes.length + 2).fill(0x20, 0, 2);
  copy.set(bytes, 2);
  return copy;
}

/** The detector names no encoding for what it takes to be binary, such as a log full of control characters. */
export function encodingOf(bytes: Uint8Array, isWhole: boolean): string {
  const options = isWhole ? WHOLE : START;
  const sample = bytes.subarray(0, options.maxBytes);
  return getBOMEncoding(bytes) ?? chardet.detect(indented(sample), options).encoding?.replace('16-', '16') ?? 'utf-8';
}

/** The text of a user's file, as editors and spreadsheets save it, with Unix line ends. */
export const decodeText = (bytes: Uint8Array): string =>
  new TextDecoder(encodingOf(bytes, true)).decode(bytes).replace(/\r\n?/g, '\n');
