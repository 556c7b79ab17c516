import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { WINDOW_OPENED } from '../electron/channels';
import { note, print } from './output';

const DOWNLOAD_PATIENCE_MS = 300_000;
/** What Chromium aborts with where it may not make user namespaces, as on Ubuntu from 24.04. */
const SANDBOX_DENIED = /SUID sandbox helper|No usable sandbox|Failed to move to new namespace|FATAL.*credentials\.cc/;

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** Electron's package downloads its program at first use. Asking in a child keeps a failure's noise off the terminal. */
async function findElectron(packageFolder: string): Promise<string | null> {
  try {
    const options = { cwd: packageFolder, timeout: DOWNLOAD_PATIENCE_MS };
    const asking = promisify(execFile)(process.execPath, ['--print', "require('electron')"], options);
    asking.child.stdout?.once('data', (text: string) => {
      if (text.startsWith('Downloading')) note('Downloading Electron, which is needed once and may take some minutes…');
    });
    const { stdout } = await asking;
    const program = stdout.trim().split('\n').at(-1) ?? '';
    return existsSync(program) ? program : null;
  } catch {
    return null;
  }
}

/** Opens the window and waits until it is closed. Gives null then, or else why no window can open. */
export async function launchWindow(packageFolder: string): Promise<string | null> {
  if (!hasDisplay()) return 'There is no display';
  const electron = await findElectron(packageFolder);
  if (electron === null) return 'Electron is not installed and could not be downloaded';

  // Chromium refuses to run as root with its sandbox on.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  if (flags.length > 0) note('As root, the window runs without its sandbox.');
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const child = spawn(electron, [...flags, packageFolder], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const seen = { opened: false, errors: '' };
  child.stdout.on('data', (chunk: Buffer) => {
    if (!chunk.includes(WINDOW_OPENED)) return;
    seen.opened = true;
    print(WINDOW_OPENED);
  });
  child.stderr.on('data', (chunk: Buffer) => (seen.errors = (seen.errors + chunk.toString()).slice(-4000)));
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => child.kill(signal));

  const [status] = (await once(child, 'exit').catch(() => [1])) as [number | null];
  if (seen.opened || status === 0 || child.killed) return null;
  if (SANDBOX_DENIED.test(seen.errors))
    return "This system does not allow the window's sandbox (on Ubuntu, Jobdeck's deb package sets it up)";
  const lines = seen.errors.trim().split('\n');
  const cause = (lines.find((line) => /FATAL|display|shared librar/i.test(line)) ?? lines.at(-1))?.replace(
    /^\[.*?\] */,
    '',
  );
  return `Electron could not start${cause ? ` (${cause.slice(0, 200)})` : ''}`;
}
