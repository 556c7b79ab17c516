import { join } from 'node:path';
import { z } from 'zod';
import { fromDeltas, toDeltas, type Job, type JobDelta } from '../../contract/jobs';
import { VersionedFile } from '../../platform/storage/versioned-file';

/** Lets the window draw first, and joins polls that follow each other closely. */
const WRITE_DELAY_MS = 3000;

const schema = z.object({
  updatedAt: z.number(),
  /** The machine that the jobs are from, since a profile can be pointed at another. */
  source: z.string(),
  jobs: z.custom<JobDelta[]>((jobs) => Array.isArray(jobs) && jobs.every((job: JobDelta | null) => job?.id)),
});

interface Seen {
  updatedAt: number;
  jobs: ReadonlyMap<string, Job>;
}

/** The jobs of one cluster as last seen, for the next start. Without it the table is merely empty until the first poll. */
export class JobCache {
  private readonly file: VersionedFile<z.output<typeof schema>>;
  private unwritten: Seen | null = null;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    home: string,
    cluster: string,
    private readonly source: string,
  ) {
    const format = { label: 'The job cache', version: 1, schema, compact: true };
    this.file = new VersionedFile(join(home, 'cache', `jobs-${cluster}.json`), format);
  }

  async load(): Promise<Seen | null> {
    const cached = await this.file.read().catch(() => null);
    if (cached?.source !== this.source) return null;
    return { updatedAt: cached.updatedAt, jobs: new Map(fromDeltas(cached.jobs).map((job) => [job.id, job])) };
  }

  saveSoon(seen: Seen): void {
    this.unwritten = seen;
    this.timer ??= setTimeout(() => void this.flush(), WRITE_DELAY_MS).unref();
  }

  remove(): Promise<void> {
    return this.file.remove();
  }

  async flush(): Promise<void> {
    clearTimeout(this.timer);
    const seen = this.unwritten;
    [this.timer, this.unwritten] = [undefined, null];
    const content = seen && { updatedAt: seen.updatedAt, source: this.source, jobs: toDeltas(seen.jobs.values()) };
    if (content) await this.file.update(() => content).catch(() => undefined);
    await this.file.settled();
  }
}
