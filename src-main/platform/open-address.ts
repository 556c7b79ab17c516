import { spawn } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };

/** Hands an address or a file to the program that the desktop has for it. Anyone can read a command's arguments. */
export function openOnDesktop(address: string): Promise<boolean> {
  return new Promise((resolve) => {
    spawn(OPENERS[process.platform] ?? 'xdg-open', [address], { detached: true, stdio: 'ignore' })
      .on('spawn', () => resolve(true))
      .on('error', () => resolve(false))
      .unref();
  });
}

/** Opens a page in the user's browser by way of a private file, since its address may hold a token. */
export async function openBrowser(url: string, home: string): Promise<boolean> {
  const file = join(home, 'open.html');
  const address = new URL(url).href.replaceAll('&', '&amp;');
  await mkdir(home, { recursive: true, mode: 0o700 });
  await writeFile(file, `<!doctype html><meta http-equiv="refresh" content="0; url=${address}">\n`, { mode: 0o600 });
  return openOnDesktop(file);
}
