import { spawn } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };

/** Opens the app in the user's browser by way of a private file, since anyone can read a command's arguments. */
export async function openBrowser(url: string, home: string): Promise<void> {
  const file = join(home, 'open.html');
  await mkdir(home, { recursive: true, mode: 0o700 });
  await writeFile(file, `<!doctype html><meta http-equiv="refresh" content="0; url=${url}">\n`, { mode: 0o600 });
  spawn(OPENERS[process.platform] ?? 'xdg-open', [file], { detached: true, stdio: 'ignore' })
    // The address has been printed as well.
    .on('error', () => undefined)
    .unref();
}
