// Tells one state of the local files from another.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import type { LocalFile } from '../../../contract/sweeps';
import type { Item } from '../../files/copy';
import type { Snapshot } from './snapshot';

export const originSchema = z.object({
  digest: z.string(),
  /** Of the git repository that the files are in, with `-dirty` if tracked ones among them were changed. */
  commit: z.string().nullable(),
});
export type Origin = z.output<typeof originSchema>;

/** A sweep file often lies among the files that it sends, and adding a value to it changes no code. */
async function isSweepFile({ path, source, size }: Item): Promise<boolean> {
  if (!/\.(ya?ml|json)$/i.test(path) || size > 2 ** 20) return false;
  const text = await readFile(source, 'utf8');
  return ['name', '(script|template)', 'files'].every((key) => new RegExp(`^${key}:|"${key}" *:`, 'm').test(text));
}

export async function codeIn({ items }: Snapshot): Promise<Item[]> {
  const files: Item[] = [];
  for (const item of items) if (item.kind === 'file' && !(await isSweepFile(item))) files.push(item);
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

export async function digestOf(snapshot: Snapshot): Promise<string> {
  const hash = createHash('sha256');
  for (const { path, source, size, mode } of await codeIn(snapshot)) {
    hash.update(`${path}\0${size} ${mode & 0o100}\0`);
    for await (const bytes of createReadStream(source)) hash.update(bytes as Buffer);
  }
  return hash.digest('hex').slice(0, 24);
}

async function commitAt(path: string): Promise<{ hash: string; isDirty: boolean }> {
  const cwd = (await stat(path)).isDirectory() ? path : dirname(path);
  const git = async (...args: string[]) => (await promisify(execFile)('git', args, { cwd, windowsHide: true })).stdout;
  const hash = (await git('rev-parse', '--verify', 'HEAD')).trim();
  return { hash, isDirty: (await git('--no-optional-locks', 'status', '--porcelain', '-uno', '--', path)) !== '' };
}

export async function originOf(files: LocalFile[], snapshot: Snapshot): Promise<Origin> {
  const commits = [];
  for (const { path } of files) commits.push(await commitAt(path).catch(() => null));
  const hash = commits.find(Boolean)?.hash;
  const isDirty = commits.some((commit) => commit?.hash === hash && commit?.isDirty);
  return { digest: await digestOf(snapshot), commit: hash === undefined ? null : hash + (isDirty ? '-dirty' : '') };
}
