import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { inputError, toProblem, type Problem } from '../contract/problem';
import { VersionedFile } from '../storage/versioned-file';
import { sweepRecordSchema, type SweepRecord } from './sweep-record';

export const sweepsFolder = (home: string): string => join(home, 'sweeps');

/** One file per sweep. */
export class SweepStore {
  private readonly files = new Map<string, VersionedFile<SweepRecord>>();

  constructor(private readonly home: string) {}

  read(id: string): Promise<SweepRecord | null> {
    return this.file(id).read();
  }

  /** The sweeps that can be read, and why the others cannot. */
  async readAll(): Promise<{ records: SweepRecord[]; problems: Problem[] }> {
    const names = await readdir(sweepsFolder(this.home)).catch(() => []);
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

  remove(id: string): Promise<void> {
    return this.file(id).remove();
  }

  async settled(): Promise<void> {
    await Promise.all([...this.files.values()].map((file) => file.settled()));
  }

  private file(id: string): VersionedFile<SweepRecord> {
    if (!/^[\w-]+$/.test(id)) throw inputError(`"${id}" is not the id of a sweep.`);
    const format = { label: 'The sweep', version: 1, schema: sweepRecordSchema, compact: true };
    const file = this.files.get(id) ?? new VersionedFile(join(sweepsFolder(this.home), `${id}.json`), format);
    this.files.set(id, file);
    return file;
  }
}
