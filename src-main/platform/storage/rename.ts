import { rename, stat } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { errorCode } from '../../contract/common';

const PAUSES_MS = [10, 20, 50, 100, 200, 400, 800, 1600, 1600];
const HELD_OPEN = ['EPERM', 'EACCES', 'EBUSY'];

/**
 * Windows refuses a rename while a reader, such as a virus scanner, has either file open, so it is tried again there.
 * Not graceful-fs: it gives up at once if the target exists.
 */
export async function renameWithRetries(from: string, to: string): Promise<void> {
  for (const pause of process.platform === 'win32' ? PAUSES_MS : []) {
    try {
      return await rename(from, to);
    } catch (error) {
      const isOntoFolder = (await stat(to).catch(() => null))?.isDirectory();
      if (isOntoFolder || !HELD_OPEN.includes(errorCode(error) ?? '')) throw error;
      await delay(pause);
    }
  }
  await rename(from, to);
}
