import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Cli } from './cli';

/** The space and the quote make every test a test of quoting too. */
export function newFolder() {
  return realpathSync(mkdtempSync(join(tmpdir(), "jobdeck test's ")));
}

export async function removeFolder(folder: string) {
  // A job is stopped through a file in this folder, so the folder has to outlast it.
  while (existsSync(join(folder, 'queue')) && new Cli(folder).cancelLocalJobs()) await delay(300);
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

export function writeIn(folder: string, name: string, content: string | Buffer, mode?: number) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}
