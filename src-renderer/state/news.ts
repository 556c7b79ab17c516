import { countsInWords, countStates, isFailure, type Job } from '$contract/jobs';
import { groupBy, plural } from '$contract/common';
import { describeCountdown } from '$contract/preemption';
import { isSearching, type SweepSummary } from '$contract/sweeps';

const MOST_AT_ONCE = 3;

const byArray = (jobs: Iterable<Job>): Map<string, Job[]> => groupBy(jobs, (job) => job.arrayId ?? job.id);

function newsOf(id: string, before: Job[], after: Job[]): string[] {
  const [first] = after;
  const hasEnded = (jobs: Job[]): boolean => jobs.length > 0 && jobs.every((job) => job.ended);
  const hasStarted = (jobs: Job[]): boolean => jobs.some((job) => job.attempts > 0);
  // A cancel is the user's own doing.
  if (!first || hasEnded(before) || after.every((job) => job.state === 'cancelled')) return [];
  const name = `${first.name} (${id})`;
  if (!hasEnded(after)) return hasStarted(after) && !hasStarted(before) ? [`${name} has started`] : [];
  if (after.length > 1) return [`${name} has ended: ${countsInWords(countStates(after))}`];
  return [
    isFailure(first.state) && first.state !== 'failed'
      ? `${name} has failed: ${first.state}`
      : `${name} has ${first.state === 'unknown' ? 'ended' : first.state}`,
  ];
}

/** What a poll has brought, a line per job or array. A sweep's jobs are left to the sweep. */
export function jobNews(before: Job[], after: Job[], sweepIds: ReadonlySet<string>): string[] {
  const earlier = byArray(before);
  const own = after.filter(({ name }) => !sweepIds.has(name.replace(/\.\d+$/, '')));
  const lines = [...byArray(own)].flatMap(([id, jobs]) => newsOf(id, earlier.get(id) ?? [], jobs));
  return lines.length > MOST_AT_ONCE ? [`${plural(lines.length, 'job')} have started or ended`] : lines;
}

/** For jobs whose grace has just been seen to begin, those of sweeps too. */
export function graceNews(warned: Job[], secondsLeft: (job: Job) => number | null): string[] {
  const open = warned.filter((job) => secondsLeft(job) !== null);
  const [first] = open;
  if (!first) return [];
  const subject =
    open.length > 1 ? `${plural(open.length, 'job')} are` : `${first.runName ?? first.name} (${first.id}) is`;
  const soonest = open.reduce((least, job) => Math.min(least, secondsLeft(job) ?? Infinity), Infinity);
  return [`${subject} being preempted: ${describeCountdown(soonest)}`];
}

const preemptionsOf = (job: Job | undefined): number =>
  job?.earlierAttempts.filter(({ state }) => state === 'preempted').length ?? 0;

/** For the changed jobs that were preempted and go on, under their id or a new one. Those of sweeps too. */
export function requeueNews(changed: Job[], before: (id: string) => Job | undefined): string[] {
  const followed = new Set(changed.map((job) => job.resubmitOf));
  const preempted = changed.filter((job) =>
    job.state === 'preempted' && followed.has(job.id)
      ? before(job.id)?.state !== 'preempted'
      : !job.ended && preemptionsOf(job) > preemptionsOf(before(job.id)),
  );
  const [first] = preempted;
  if (!first) return [];
  const subject =
    preempted.length > 1
      ? `${plural(preempted.length, 'job')} were`
      : `${first.runName ?? first.name} (${first.id}) was`;
  return [`${subject} preempted and requeued`];
}

/** One line when a sweep has nothing left in the queue, unless more of it is about to be submitted. */
export function sweepNews(before: SweepSummary | undefined, sweep: SweepSummary): string[] {
  const { name, active, holdup, counts, search } = sweep;
  if (before && isSearching(before) && search?.state === 'paused')
    return [`The search ${name} is paused. ${search.reason ?? ''}.`];
  const isOver =
    !active &&
    !sweep.isRetrying &&
    !isSearching(sweep) &&
    (holdup === null || holdup.kind === 'trial' || holdup.kind === 'refused');
  return (before?.active || before?.isRetrying) && isOver
    ? [`The sweep ${name} has ended: ${countsInWords(counts)}`]
    : [];
}
