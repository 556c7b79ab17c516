import { makeJob, type Job } from './jobs';

/** A job as what sets it apart from the one before it. Neighbours in a queue differ in little. */
export type JobDelta = Partial<Job>;
/** Deltas as JSON, since a text crosses from one process to another far faster than objects do. */
export type PackedJobs = string & { readonly packs?: 'jobs' };

const BLANK = makeJob({ id: '', name: '', state: 'unknown' });
const KEYS = Object.keys(BLANK) as (keyof Job)[];

const isSameValue = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === 'object' && a !== null && JSON.stringify(a) === JSON.stringify(b));

const isSameJob = (a: Job | undefined, b: Job): boolean =>
  a === b || (a !== undefined && KEYS.every((key) => isSameValue(a[key], b[key])));

export function toDeltas(jobs: Iterable<Job>): JobDelta[] {
  const deltas: JobDelta[] = [];
  // The job before, by index: looking its fields up by name takes most of the time.
  const [keys, values]: [string[], unknown[]] = [[...KEYS], Object.values(BLANK)];
  for (const job of jobs) {
    const delta: Record<string, unknown> = {};
    let index = 0;
    for (const key in job) {
      const value = job[key as keyof Job];
      if (key !== keys[index] || !isSameValue(values[index], value)) {
        keys[index] = key;
        values[index] = delta[key] = value;
      }
      index += 1;
    }
    deltas.push(delta);
  }
  return deltas;
}

/** The jobs share whatever they have in common, so they also take little memory. */
export function fromDeltas(deltas: JobDelta[]): Job[] {
  const latest = makeJob(BLANK);
  return deltas.map((delta) => ({ ...Object.assign(latest, delta) }));
}

export const packJobs = (jobs: Iterable<Job>): PackedJobs => JSON.stringify(toDeltas(jobs));
export const unpackJobs = (packed: PackedJobs): Job[] => fromDeltas(JSON.parse(packed) as JobDelta[]);

/** What turns one set of jobs into another. */
export function changesBetween(before: ReadonlyMap<string, Job>, after: ReadonlyMap<string, Job>) {
  const changed: Job[] = [];
  const removed: string[] = [];
  for (const job of after.values()) if (!isSameJob(before.get(job.id), job)) changed.push(job);
  for (const id of before.keys()) if (!after.has(id)) removed.push(id);
  return { changed, removed };
}
