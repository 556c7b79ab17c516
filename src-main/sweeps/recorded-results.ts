import type { Job } from '../contract/jobs';
import type { SweepRecord } from './sweep-record';

const lacksResult = (job: Job): boolean => job.ended && job.state === 'unknown';
const mayHideCause = (job: Job): boolean => lacksResult(job) || job.state === 'failed';

/** A run records how it ended, which makes up for a scheduler that keeps no records, or takes a preemption for a failure. */
export function withRecordedResults(jobs: Job[], sweeps: Iterable<SweepRecord>): Job[] {
  if (!jobs.some(mayHideCause)) return jobs;
  const runs = new Map([...sweeps].flatMap(({ id, runs }) => runs.map((run) => [run.jobId, { id, run }] as const)));
  return jobs.map((job) => {
    const found = mayHideCause(job) && runs.get(job.id);
    if (!found || !found.run.ended || !job.name.startsWith(found.id)) return job;
    const { state, reason, exitCode, nodes, endedAt } = found.run;
    if (!lacksResult(job)) return state === 'preempted' || state === 'timeout' ? { ...job, state, reason } : job;
    const startedAt = job.startedAt ?? found.run.startedAt;
    if (state === 'unsent' || startedAt === null || endedAt === null) return job;
    const times = { startedAt, endedAt, elapsedSeconds: Math.max(0, endedAt - startedAt) };
    return { ...job, ...times, state, reason, exitCode, nodes, attempts: job.attempts || 1 };
  });
}
