import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { errorCode, failure, inputError, toProblem, type Problem } from '../../../contract/common';
import { VersionedFile } from '../../../platform/storage/versioned-file';
import { sweepRecordSchema, type SweepRecord } from './sweep-record';
import { withUpgradedDefinition } from './upgrade';

const FORMAT = {
  label: 'The sweep',
  version: 2,
  schema: sweepRecordSchema,
  upgrade: withUpgradedDefinition,
  compact: true,
};
/** A killed process leaves its lock behind for five seconds, and one that lives may upload for longer than is worth waiting. */
const STAGING_LOCK = {
  realpath: false,
  stale: 5000,
  retries: { retries: 120, minTimeout: 250, maxTimeout: 250 },
  onCompromised: () => undefined,
};

/** One file per sweep. */
export class SweepStore {
  private readonly files = new Map<string, VersionedFile<SweepRecord>>();

  readonly folder: string;

  constructor(home: string) {
    this.folder = join(home, 'sweeps');
  }

  read(id: string): Promise<SweepRecord | null> {
    return this.file(id).read();
  }

  /** The sweeps that can be read, and why the others cannot. */
  async readAll(): Promise<{ records: SweepRecord[]; problems: Problem[] }> {
    const names = await readdir(this.folder).catch(() => []);
    const records: SweepRecord[] = [];
    const problems: Problem[] = [];
    for (const [, id] of names.flatMap((name) => [...name.matchAll(/^([\w-]+)\.json$/g)])) {
      try {
        const record = await this.read(id ?? '');
        if (record) records.push(record);
      } catch (error) {
        problems.push(toProblem(error));
      }
    }
    return { records, problems };
  }

  async save(record: SweepRecord): Promise<void> {
    await this.file(record.id).update(() => record);
  }

  /** Keeps two processes from writing a sweep's folder at once. */
  async whileStaging<T>(id: string, work: () => Promise<T>): Promise<T> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const release = await lock(join(this.folder, `${id}.staging`), STAGING_LOCK).catch((error: unknown) => {
      throw errorCode(error) === 'ELOCKED' ? failure(`Another Jobdeck is still sending the files of ${id}.`) : error;
    });
    try {
      return await work();
    } finally {
      await release().catch(() => undefined);
    }
  }

  remove(id: string): Promise<void> {
    return this.file(id).remove();
  }

  async settled(): Promise<void> {
    await Promise.all([...this.files.values()].map((file) => file.settled()));
  }

  private file(id: string): VersionedFile<SweepRecord> {
    if (!/^[\w-]+$/.test(id)) throw inputError(`"${id}" is not the id of a sweep.`);
    const file = this.files.get(id) ?? new VersionedFile(join(this.folder, `${id}.json`), FORMAT);
    this.files.set(id, file);
    return file;
  }
}
