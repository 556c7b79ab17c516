import { randomBytes } from 'node:crypto';
import { open, realpath, rm } from 'node:fs/promises';
import { renameWithRetries } from './rename';

/**
 * Replaces a private file in one step, or not at all. A link to it stays a link.
 * Not write-file-atomic: on a nearly full disk it takes a short write for success, and puts half a file in place.
 */
export async function replaceFile(path: string, text: string | Buffer): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const part = `${target}.${randomBytes(4).toString('hex')}.part`;
  try {
    const file = await open(part, 'wx', 0o600);
    try {
      await file.writeFile(text);
      await file.sync();
    } finally {
      await file.close();
    }
    await renameWithRetries(part, target);
  } catch (error) {
    await rm(part, { force: true });
    throw error;
  }
}
