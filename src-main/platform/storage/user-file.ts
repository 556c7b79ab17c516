import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { errorCode, inputError, toProblem } from '../../contract/common';
import { decodeText } from '../../contract/decode-text';

const MAX_FILE_BYTES = 16 * 2 ** 20;

/** A path on this computer as users type it: from that folder, or with `~`. */
export const fromFolder = (folder: string, path: string): string =>
  resolve(folder, path.replace(/^~(?=[/\\]|$)/, homedir));

/** A text file that the user named. `what` and `field` are for the message if it cannot be read. */
export async function readUserFile(path: string, what: string, field?: string): Promise<string> {
  try {
    if ((await stat(path)).size > MAX_FILE_BYTES) throw new Error('it is larger than 16 MiB');
    return decodeText(await readFile(path));
  } catch (error) {
    const causes: Record<string, string> = { ENOENT: 'it does not exist', EISDIR: 'it is a folder' };
    const cause = causes[errorCode(error) ?? ''] ?? toProblem(error).message;
    throw inputError(`The ${what} ${path} cannot be read: ${cause}.`, { field });
  }
}
