import { createHash } from 'node:crypto';
import { readdir, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { jobSourceOf, type Profile } from '../../../contract/clusters';
import { lastActiveAt, mergeInto, packHistory, unpackHistory, type Row } from '../../../contract/history';
import type { Job } from '../../../contract/jobs';
import { VersionedFile } from '../../../platform/storage/versioned-file';
import { joined } from './coverage';

export const LIMITS = { jobs: 200_000, recentJobs: 2000 };
/** How long the older jobs stay in memory after they were last read. */
const HELD_MS = 300_000;

// Checked directly, since a schema per cell would copy millions of them.
const rows = z.custom<Row[]>(
  (value) =>
    Array.isArray(value) &&
    value.every((row) => Array.isArray(row) && row.every((cell) => cell === null || typeof cell === 'number')),
  'must be rows of numbers',
);

const fileSchema = z.object({
  texts: z.array(z.string()),
  jobs: rows,
  attempts: rows,
  events: rows,
  covered: z.array(z.tuple([z.number(), z.number()])),
  /** The latest time that the scheduler was asked, and whether it had records. */
  asked: z.object({ at: z.number(), hasRecords: z.boolean() }).nullable(),
  /** Jobs that ended up to this time had to make room. */
  droppedUpTo: z.number(),
});
type Content = z.output<typeof fileSchema>;
const FORMAT = { label: 'The history', version: 1, schema: fileSchema, compact: true };

export type Records = Pick<Content, 'covered' | 'asked' | 'droppedUpTo'> & { jobs: Map<string, Job> };

export const noRecords = (): Records => ({ jobs: new Map(), covered: [], asked: null, droppedUpTo: 0 });

function opened(content: Content | null): Records {
  if (!content) return noRecords();
  const { covered, asked, droppedUpTo } = content;
  return { jobs: mergeInto(new Map(), unpackHistory(content)), covered, asked, droppedUpTo };
}

const packed = ({ jobs, ...rest }: Records): Content => ({ ...rest, ...packHistory(jobs.values()) });

export function combined(older: Records, newer: Records): Records {
  return {
    jobs: newer.jobs.size === 0 ? older.jobs : mergeInto(new Map(older.jobs), newer.jobs.values()),
    covered: joined([...older.covered, ...newer.covered]),
    asked: (newer.asked?.at ?? 0) >= (older.asked?.at ?? 0) ? newer.asked : older.asked,
    droppedUpTo: Math.max(older.droppedUpTo, newer.droppedUpTo),
  };
}

function bounded(records: Records, most: number): Records {
  if (records.jobs.size <= most) return records;
  const jobs = [...records.jobs.values()].sort((a, b) => lastActiveAt(a) - lastActiveAt(b));
  const last = jobs.splice(0, jobs.length - most).findLast((job) => job.ended);
  const droppedUpTo = Math.max(records.droppedUpTo, last ? lastActiveAt(last) : 0);
  return { ...records, jobs: new Map(jobs.map((job) => [job.id, job])), droppedUpTo };
}

/**
 * Where a profile's history is, less the ending. A profile that is pointed at another machine gets other files, and
 * none is in the cache folder, since what was only seen cannot be fetched again.
 */
export function historyPath(home: string, profile: Profile): string {
  const source = createHash('sha256').update(jobSourceOf(profile));
  return join(home, 'history', `${profile.id}-${source.digest('hex').slice(0, 8)}`);
}

/** Whether this is a profile's history, of any machine that it was pointed at. One id may be the start of another. */
export const isHistoryOf = (id: string, path: string): boolean =>
  /^(.*)-[0-9a-f]{8}((\.recent)?\.json)?$/.exec(basename(path))?.[1] === id;

export async function removeHistory(home: string, id: string): Promise<void> {
  const folder = join(home, 'history');
  const names = await readdir(folder).catch(() => []);
  for (const name of names) if (isHistoryOf(id, name)) await rm(join(folder, name), { force: true });
}

/** One cluster's history on disk. News goes to a small file, so that a poll does not rewrite years of jobs. */
export class HistoryStore {
  private readonly older: VersionedFile<Content>;
  private readonly recent: VersionedFile<Content>;
  private held: { stamp: string; records: Records; timer: NodeJS.Timeout } | null = null;

  constructor(
    path: string,
    private readonly limits = LIMITS,
  ) {
    this.older = new VersionedFile(`${path}.json`, FORMAT);
    this.recent = new VersionedFile(`${path}.recent.json`, FORMAT);
  }

  async read(): Promise<Records> {
    // In this order, jobs that another process moves meanwhile are read twice rather than never.
    const recent = opened(await this.recent.read());
    return combined(await this.readOlder(), recent);
  }

  async add(news: Records): Promise<void> {
    if (news.jobs.size > this.limits.recentJobs) return this.addToOlder(news);
    const recent = await this.recent.update((content) => packed(combined(opened(content), news)));
    if (recent.jobs.length <= this.limits.recentJobs) return;
    await this.addToOlder(opened(recent));
    // If another process has added to it meanwhile, the next write moves it all again.
    const moved = JSON.stringify([recent.jobs, recent.covered]);
    await this.recent.update((content) =>
      content && JSON.stringify([content.jobs, content.covered]) !== moved ? content : packed(noRecords()),
    );
  }

  private async addToOlder(news: Records): Promise<void> {
    await this.older.update((content) => packed(bounded(combined(opened(content), news), this.limits.jobs)));
  }

  private async readOlder(): Promise<Records> {
    const file = await stat(this.older.path).catch(() => null);
    const stamp = [file?.ino, file?.mtimeMs, file?.size].join();
    const records = this.held?.stamp === stamp ? this.held.records : opened(await this.older.read());
    clearTimeout(this.held?.timer);
    this.held = { stamp, records, timer: setTimeout(() => (this.held = null), HELD_MS).unref() };
    return records;
  }
}
