// Ids start again when a scheduler is set up anew, and wrap around on a busy one.
import type { Job } from '../jobs';

/** Slurm can requeue a job that has ended only until it forgets it, as a rule within minutes. */
const LATEST_REQUEUE_SECONDS = 3600;

/** Whether two reports with one id are of one job. Only a requeue gives a job a new time of submission. */
export function isSameJob(a: Job, b: Job): boolean {
  if (a.submittedAt === null || b.submittedAt === null || a.submittedAt === b.submittedAt) return true;
  if (a.user !== b.user) return false;
  if (a.startedAt !== null && a.startedAt === b.startedAt) return true;
  const [earlier, later] = a.submittedAt < b.submittedAt ? [a, b] : [b, a];
  const { state, ended, startedAt, endedAt } = earlier;
  if (startedAt !== null && (state === 'pending' || state === 'held')) return true;
  // A job can be renamed while it waits to come back.
  const isAlike = a.name === b.name || state === 'preempted' || state === 'node-failed';
  if (later.restarts > 0) return isAlike || !ended;
  // Slurm's accounting, which gives raw ids, has a record for each start, and none says that it follows another.
  const isSoon = !ended || (later.submittedAt ?? 0) - (endedAt ?? Infinity) <= LATEST_REQUEUE_SECONDS;
  return later.rawId !== null && isAlike && isSoon;
}

/** The tasks of arrays whose id has since gone to another job or array. */
export function supersededTasks(jobs: readonly Job[]): Set<Job> {
  const newest = new Map<string, Job>();
  for (const job of jobs) {
    if (job.arrayId === null || job.resubmitOf !== null || job.restarts > 0) continue;
    const other = newest.get(job.arrayId);
    // Where an array has the id of its first job, no task is older than that.
    const isFirst = job.id === job.arrayId;
    if (!other || isFirst || (other.id !== job.arrayId && (job.submittedAt ?? 0) > (other.submittedAt ?? 0)))
      newest.set(job.arrayId, job);
  }
  return new Set(
    jobs.filter(({ arrayId, name, submittedAt }) => {
      const holder = newest.get(arrayId ?? '');
      const isOlder = holder !== undefined && (submittedAt ?? Infinity) < (holder.submittedAt ?? 0);
      return isOlder && (holder.id === arrayId || holder.name !== name);
    }),
  );
}
