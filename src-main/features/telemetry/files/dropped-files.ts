import { appendFile, mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode, failure, toProblem } from '../../../contract/common';

const KEPT_MS = 86_400_000;

async function removeOld(folder: string): Promise<void> {
  for (const name of await readdir(folder))
    if ((await stat(join(folder, name))).mtimeMs < Date.now() - KEPT_MS)
      await rm(join(folder, name), { recursive: true });
}

/** Adds a piece to the copy of a file that was dropped into a browser, and gives the copy's path. It is kept for a day. */
export async function receiveDropped(
  home: string,
  { token, name, base64 }: Record<'token' | 'name' | 'base64', string>,
): Promise<string> {
  const folder = join(home, 'cache', 'dropped');
  // The name stays, since it can tell a job and a node.
  const path = join(folder, token, name.replace(/[/\\:\0]|^\.+$/g, '_'));
  try {
    if (await mkdir(join(folder, token), { recursive: true, mode: 0o700 }))
      await removeOld(folder).catch(() => undefined);
    await appendFile(path, base64, 'base64');
  } catch (error) {
    throw failure(
      `${name} cannot be copied: ${errorCode(error) === 'ENOSPC' ? 'the disk is full' : toProblem(error).message}.`,
    );
  }
  return path;
}
