import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { lock } from 'proper-lockfile';
import { z } from 'zod';
import { errorCode, failure, JobdeckError, toProblem, validate } from '../../contract/common';
import { renameWithRetries } from './rename';
import { replaceFile } from './replace-file';

export interface Format<T> {
  /** For messages: `The profiles file`. */
  label: string;
  version: number;
  schema: z.ZodType<T>;
  /** Makes the content of an older version fit the schema. */
  upgrade?: (data: unknown) => unknown;
  /** Written without indentation, for large caches. */
  compact?: boolean;
}

const LOCK_OPTIONS = {
  realpath: false,
  // A killed process leaves its lock behind, so waiting must outlast the time after which it counts as stale.
  stale: 5000,
  retries: { retries: 80, minTimeout: 15, maxTimeout: 200, factor: 1.4 },
  // The default throws from a timer when a laptop sleeps mid-write. The write is atomic either way.
  onCompromised: () => undefined,
};

/** A JSON file with a format version, written atomically under a lock. A damaged or newer one is never overwritten. */
export class VersionedFile<T extends object> {
  private readonly writes = pLimit(1);

  constructor(
    readonly path: string,
    private readonly format: Format<T>,
  ) {}

  /** Null if the file does not exist. */
  async read(): Promise<T | null> {
    let bytes: Buffer;
    try {
      bytes = await readFile(this.path);
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return null;
      throw failure(`${this.format.label} cannot be read: ${toProblem(error).message}`);
    }
    const data = this.orDamaged((): unknown => JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)));
    const { version } = this.orDamaged(() => validate(z.object({ version: z.int('is missing').min(1) }), data));
    if (version > this.format.version) {
      throw failure(`${this.format.label} ${this.path} was written by a newer Jobdeck (format ${version}).`, {
        hint: 'It was left untouched. Update Jobdeck to use it.',
      });
    }
    const { schema, upgrade } = this.format;
    return this.orDamaged(() => validate(schema, upgrade && version < this.format.version ? upgrade(data) : data));
  }

  /** Replaces the content with what `change` makes of it. Other processes wait their turn. */
  update(change: (current: T | null) => T): Promise<T> {
    return this.writes(() => this.updateLocked(change));
  }

  /** Resolves once the writes begun so far are over. */
  settled(): Promise<void> {
    return this.writes(() => undefined);
  }

  remove(): Promise<void> {
    return this.writes(() => rm(this.path, { force: true }));
  }

  /** Renames the file, so that a fresh one can be started without losing it. */
  async setAside(): Promise<string> {
    const target = `${this.path}.${new Date().toISOString().replace(/[:.]/g, '-')}.old`;
    await renameWithRetries(this.path, target);
    return target;
  }

  private async updateLocked(change: (current: T | null) => T): Promise<T> {
    try {
      await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
      const release = await lock(this.path, LOCK_OPTIONS);
      try {
        const next = change(await this.read());
        const json = JSON.stringify({ version: this.format.version, ...next }, null, this.format.compact ? 0 : 2);
        await replaceFile(this.path, `${json}\n`);
        return next;
      } finally {
        await release().catch(() => undefined);
      }
    } catch (error) {
      if (error instanceof JobdeckError) throw error;
      const cause = ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '')
        ? 'the disk is full'
        : toProblem(error).message;
      throw failure(`${this.format.label} ${this.path} cannot be saved: ${cause}.`);
    }
  }

  private orDamaged<Result>(step: () => Result): Result {
    try {
      return step();
    } catch (error) {
      throw failure(`${this.format.label} ${this.path} is damaged: ${toProblem(error).message}`, {
        hint: 'It was left untouched. Repair it, or move it away to start afresh.',
      });
    }
  }
}
