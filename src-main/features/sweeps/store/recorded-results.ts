import type { Attempt, Job, State } from '../../../contract/jobs';
import { sharesJobs, type SweepRecord } from './sweep-record';

const CLOCK_SLACK_SECONDS = 1;

const lacksResult = (job: Job): boolean => job.ended && job.state === 'unknown';
/** By the scheduler's state, those of a run that know better. */
const TRUER_STATES: Partial<Record<State, string[]>> = {
  failed: ['preempted', 'timeout', 'out-of-memory'],
  cancelled: ['out-of-memory'],
  preempted: ['completed', 'failed'],
};
const wasRequeued = ({ state }: Attempt): boolean => state === 'pending';
const mayHideCause = (job: Job): boolean =>
  lacksResult(job) || job.state in TRUER_STATES || job.earlierAttempts.some(wasRequeued);

/** A run that requeues itself in its grace is only requeued to the scheduler. `starts` are those of such attempts. */
function withPreemptions(job: Job, starts: number[] = []): Job {
  if (starts.length === 0) return job;
  const isAmong = ({ startedAt, endedAt }: Attempt): boolean =>
    starts.some((at) => at + CLOCK_SLACK_SECONDS >= (startedAt ?? Infinity) && at <= (endedAt ?? 0));
  const earlierAttempts = job.earlierAttempts.map((attempt) =>
    wasRequeued(attempt) && isAmong(attempt) ? { ...attempt, state: 'preempted' as const } : attempt,
  );
  return { ...job, earlierAttempts };
}

/** A run records how it ended, which makes up for a scheduler that keeps no records, or mistakes the cause. */
export function withRecordedResults(jobs: Job[], sweeps: Iterable<SweepRecord>): Job[] {
  if (!jobs.some(mayHideCause)) return jobs;
  const runs = new Map(
    [...sweeps]
      .filter((sweep) => !sharesJobs(sweep))
      .flatMap(({ id, runs }) => runs.map((run) => [run.jobId, { id, run }] as const)),
  );
  return jobs.map((listed) => {
    const found = mayHideCause(listed) && runs.get(listed.id);
    if (!found || !listed.name.startsWith(found.id)) return listed;
    const job = withPreemptions(listed, found.run.preempted);
    if (!found.run.ended) return job;
    const { state, reason, exitCode, nodes, endedAt } = found.run;
    if (state === 'unsent' || state === 'pruned') return job;
    if (!lacksResult(job)) {
      // This computer may last have read the run before its job was requeued.
      const isSameAttempt = (endedAt ?? Infinity) + CLOCK_SLACK_SECONDS >= (job.startedAt ?? 0);
      if (!isSameAttempt || !TRUER_STATES[job.state]?.includes(state)) return job;
      return { ...job, state, reason, ...(job.state === 'preempted' && { exitCode, signal: null }) };
    }
    const startedAt = job.startedAt ?? found.run.startedAt;
    if (startedAt === null || endedAt === null) return job;
    const times = { startedAt, endedAt, elapsedSeconds: Math.max(0, endedAt - startedAt) };
    return { ...job, ...times, state, reason, exitCode, nodes, attempts: job.attempts || 1 };
  });
}
