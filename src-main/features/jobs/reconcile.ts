import { isSameJob, supersededTasks } from '../../contract/history';
import { NONE, type Job, type JobAction } from '../../contract/jobs';

/** How long an ended job stays on the board. */
export const KEEP_ENDED_SECONDS = 86400;

/**
 * What became of a job that is no longer in the queue. Leaving the queue is not success: without a record the result
 * is unknown. The one exception is a job that never started, which accounting omits only if it was cancelled.
 */
export function outcomeWithoutRecord(started: boolean, accounted: boolean): Pick<Job, 'state' | 'reason'> {
  if (accounted && !started) return { state: 'cancelled', reason: 'Removed from the queue before it started' };
  return { state: 'unknown', reason: 'Ended, result unknown' };
}

/** The ids to ask accounting for: an array's, where there is one, since that keeps the list short. */
export function lookupIds(jobs: readonly Pick<Job, 'id' | 'arrayId'>[]): string[] {
  return [...new Set(jobs.map((job) => job.arrayId ?? job.id))];
}

/** What accounting knows of these jobs of the user's, less those of others that have got their ids. */
export function ofSameUser(found: Job[] | null, asked: readonly Job[]): Job[] | null {
  const users = new Set(asked.map(({ user }) => user));
  return found?.filter(({ user }) => users.has(user)) ?? null;
}

/** An array whose waiting tasks were all cancelled can linger as a plain job under its id, beside those tasks. */
export function withoutEmptiedArrays(jobs: Job[]): Job[] {
  const arrayIds = new Set(jobs.map((job) => job.arrayId));
  return jobs.filter((job) => job.arrayId !== null || !arrayIds.has(job.id));
}

/** The board after a poll. `recorded` is what accounting said, or null if it could not say. */
export function reconcile(
  previous: ReadonlyMap<string, Job>,
  queued: ReadonlyMap<string, Job>,
  recorded: Job[] | null,
  now: number,
  refusedOnceGone: JobAction[] = NONE,
) {
  const records = new Map(recorded?.map((job) => [job.id, job]));
  const next = new Map<string, Job>();
  for (const job of previous.values()) {
    if (queued.has(job.id)) continue;
    const outcome = outcomeWithoutRecord(job.attempts > 0, recorded !== null && !records.has(job.id));
    next.set(
      job.id,
      job.ended
        ? job.endedAt === null
          ? { ...job, endedAt: now }
          : job
        : {
            ...job,
            ...outcome,
            schedulerState: null,
            isStuck: false,
            noNewsSince: null,
            grace: null,
            ended: true,
            endedAt: now,
          },
    );
  }
  for (const job of records.values()) {
    const before = previous.get(job.id);
    const seen = before && isSameJob(before, job) ? before : undefined;
    // The queue's last word on a job is the fuller one.
    const isNews = !seen?.ended || seen.state === 'unknown' || job.attempts > seen.attempts;
    if (job.ended && isNews) next.set(job.id, { ...job, command: seen?.command ?? job.command });
  }
  for (const job of next.values()) {
    if ((job.endedAt ?? 0) < now - KEEP_ENDED_SECONDS) next.delete(job.id);
    else if (job.refusedActions !== refusedOnceGone) next.set(job.id, { ...job, refusedActions: refusedOnceGone });
  }
  for (const job of queued.values()) next.set(job.id, job);
  for (const job of supersededTasks([...next.values()])) if (job.ended && !queued.has(job.id)) next.delete(job.id);
  // As `withoutEmptiedArrays`, in place.
  const arrayIds = new Set<string | null>();
  for (const job of next.values()) arrayIds.add(job.arrayId);
  for (const id of arrayIds) if (id !== null && next.get(id)?.arrayId === null) next.delete(id);
  return next;
}
