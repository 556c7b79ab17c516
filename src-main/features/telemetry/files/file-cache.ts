import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, readdir, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { renameWithRetries } from '../../../platform/storage/rename';

const DEFAULT_LIMIT_BYTES = 4 * 2 ** 30;
const UNFINISHED = 'unfinished-';
/** Another process may be reading an entry that was used this lately. */
const IN_USE_MS = 60_000;
const ABANDONED_MS = 24 * 3600_000;

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });

/**
 * Folders of derived files, which can always be made again. One appears whole or not at all, by a rename, so processes
 * share them without a lock. Past the limit, those used longest ago go.
 */
export class FileCache {
  private readonly folder: string;

  constructor(
    home: string,
    private readonly limitBytes = DEFAULT_LIMIT_BYTES,
  ) {
    this.folder = join(home, 'cache', 'tables');
  }

  /** The folder for a key, filled by `build` unless it is there. The key holds all that the content depends on. */
  async obtain(key: unknown[], build: (folder: string) => Promise<void>): Promise<string> {
    const entry = this.pathOf(key);
    const now = new Date();
    if ((await utimes(entry, now, now).catch(() => 'missing')) !== 'missing') return entry;
    await this.withScratch(async (scratch) => {
      await build(scratch);
      await renameWithRetries(scratch, entry).catch(async (error: unknown) => {
        // Another process may have been quicker, with the same content.
        if (!(await stat(entry).catch(() => null))) throw error;
      });
    });
    await this.prune(entry);
    return entry;
  }

  /** Drops an entry that turned out to be damaged. */
  forget(key: unknown[]): Promise<void> {
    return remove(this.pathOf(key));
  }

  /** A private folder that lasts as long as the work. */
  async withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const scratch = await mkdtemp(join(this.folder, UNFINISHED));
    try {
      return await work(scratch);
    } finally {
      await remove(scratch);
    }
  }

  private pathOf(key: unknown[]): string {
    return join(this.folder, createHash('sha256').update(JSON.stringify(key)).digest('hex').slice(0, 32));
  }

  private async prune(kept: string): Promise<void> {
    const measure = async (name: string) => {
      const path = join(this.folder, name);
      const files = await Promise.all((await readdir(path)).map((file) => stat(join(path, file))));
      const bytes = files.reduce((sum, { size }) => sum + size, 0);
      return [{ path, bytes, idleMs: Date.now() - (await stat(path)).mtimeMs, isWhole: !name.startsWith(UNFINISHED) }];
    };
    // An entry may vanish meanwhile.
    const found = await Promise.all((await readdir(this.folder)).map((name) => measure(name).catch(() => [])));
    let total = 0;
    for (const { path, bytes, idleMs, isWhole } of found.flat().sort((a, b) => a.idleMs - b.idleMs)) {
      if (isWhole) total += bytes;
      const goes = isWhole ? total > this.limitBytes && idleMs > IN_USE_MS && path !== kept : idleMs > ABANDONED_MS;
      if (goes) await remove(path).catch(() => undefined);
    }
  }
}
