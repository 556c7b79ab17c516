import { groupBy } from '../../contract/common';
import { endOf, startsOf } from '../../contract/history';
import { isActive, isRunning, type Job, type State } from '../../contract/jobs';
import { lostSecondsIn, type PreemptionShare, type TimedAttempt } from '../../contract/preemption';
import type { Run } from '../../contract/sweeps';
import { taskKeyOf } from '../jobs/successors';
import type { Attempt } from '../../schedulers/runner/run-records';

/** A wrapper starts after its job, by as long as the site's prologue takes. Clocks differ a little too. */
const CLOCK_SLACK_SECONDS = 5;

/** The starts of these jobs as the scheduler tells them, oldest first. */
export function scheduledAttempts(jobs: Job[]): TimedAttempt[] {
  const attempts = jobs.flatMap((job) =>
    startsOf(job).map((attempt) => {
      const isOver = attempt !== job || job.ended;
      return { jobId: job.id, start: attempt.startedAt, end: isOver ? endOf(attempt) : null, state: attempt.state };
    }),
  );
  return attempts.sort((a, b) => a.start - b.start);
}

function outcomeOf({ end, cause }: Attempt, scheduled: State | undefined, isOver: boolean): State {
  if (scheduled === 'cancelled') return scheduled;
  if (!end && !isOver) return 'running';
  if (cause) return cause;
  if (end?.lackedMemory) return 'out-of-memory';
  if (end && !end.stopped && end.exitCode < 128) return end.exitCode === 0 ? 'completed' : 'failed';
  return scheduled && (scheduled === 'pending' || !isActive(scheduled)) ? scheduled : 'unknown';
}

/** The wrapper knows why it requeued a run, and the scheduler knows when it killed one. */
export function mergedAttempts(recorded: Attempt[], jobs: Job[]): TimedAttempt[] {
  const scheduled = scheduledAttempts(jobs);
  return recorded.map((attempt, index) => {
    const { jobId, startedAt: start } = attempt;
    const same = scheduled.findLast((one) => one.jobId === jobId && one.start <= start + CLOCK_SLACK_SECONDS);
    const seen = same && (same.end ?? Infinity) >= start ? same : undefined;
    const isOver = index < recorded.length - 1 || (seen ? seen.end !== null : jobs.every((job) => !isRunning(job)));
    const end = attempt.end?.at ?? (isOver ? (seen?.end ?? attempt.warnedAt) : null);
    return { jobId, start, end, state: outcomeOf(attempt, seen?.state, isOver) };
  });
}

/** `runOf` finds the run that a job is, whose records tell of the preemptions that accounting calls requeues. */
export function sharesOf(jobs: Job[], runOf: (job: Job) => Run | undefined): PreemptionShare[] {
  const shares = new Map<string, PreemptionShare>();
  for (const chain of groupBy(jobs, taskKeyOf).values()) {
    const [attempts, last] = [scheduledAttempts(chain), chain.at(-1)];
    if (attempts.length === 0 || !last?.partition) continue;
    const recorded = runOf(last)?.preempted ?? [];
    const isRecorded = ({ start, end }: TimedAttempt): boolean =>
      recorded.some((at) => at + CLOCK_SLACK_SECONDS >= start && at <= (end ?? -Infinity));
    const preempted = attempts.filter((attempt) => attempt.state === 'preempted' || isRecorded(attempt));
    const share = shares.get(last.partition) ?? { name: last.partition, jobs: 0, preempted: 0, lostSeconds: 0 };
    share.jobs += 1;
    share.preempted += Number(preempted.length > 0);
    share.lostSeconds += lostSecondsIn(preempted.map((attempt) => ({ ...attempt, state: 'preempted' })));
    shares.set(share.name, share);
  }
  return [...shares.values()];
}
