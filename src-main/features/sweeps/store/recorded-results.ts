import type { Job, State } from '../../../contract/jobs';
import { sharesJobs, type SweepRecord } from './sweep-record';

const CLOCK_SLACK_SECONDS = 1;

const lacksResult = (job: Job): boolean => job.ended && job.state === 'unknown';
/** By the scheduler's state, those of a run that know better. */
const TRUER_STATES: Partial<Record<State, string[]>> = {
  failed: ['preempted', 'timeout', 'out-of-memory'],
  cancelled: ['out-of-memory'],
  preempted: ['completed', 'failed'],
};
const mayHideCause = (job: Job): boolean => lacksResult(job) || job.state in TRUER_STATES;

/** A run records how it ended, which makes up for a scheduler that keeps no records, or mistakes the cause. */
export function withRecordedResults(jobs: Job[], sweeps: Iterable<SweepRecord>): Job[] {
  if (!jobs.some(mayHideCause)) return jobs;
  const runs = new Map(
    [...sweeps]
      .filter((sweep) => !sharesJobs(sweep))
      .flatMap(({ id, runs }) => runs.map((run) => [run.jobId, { id, run }] as const)),
  );
  return jobs.map((job) => {
    const found = mayHideCause(job) && runs.get(job.id);
    if (!found || !found.run.ended || !job.name.startsWith(found.id)) return job;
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
