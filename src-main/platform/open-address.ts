import { execFile, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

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

/** A browser that is a snap, as Ubuntu's are, can read neither hidden folders nor /tmp, but has a folder of its own. */
async function folderOfSnapBrowser(): Promise<string | null> {
  if (process.platform !== 'linux') return null;
  const asking = promisify(execFile)('xdg-mime', ['query', 'default', 'text/html'], { timeout: 5000 });
  // A snap's desktop file is SNAP_APP.desktop.
  const snap = /^[a-z0-9-]+(?=[_.])/.exec((await asking.catch(() => null))?.stdout ?? '')?.[0];
  if (snap === undefined) return null;
  const folder = join(homedir(), 'snap', snap, 'common');
  return existsSync(folder) || existsSync(join('/snap', snap)) ? folder : null;
}

/** Opens a page in the user's browser by way of a private file, since its address may hold a token. */
export async function openBrowser(url: string, home: string): Promise<boolean> {
  const folder = (await folderOfSnapBrowser()) ?? home;
  const file = join(folder, 'open-jobdeck.html');
  const address = new URL(url).href.replaceAll('&', '&amp;');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(file, `<!doctype html><meta http-equiv="refresh" content="0; url=${address}">\n`, { mode: 0o600 });
  return openOnDesktop(file);
}
