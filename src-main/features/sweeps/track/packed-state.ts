import type { Job, State } from '../../../contract/jobs';
import type { Run } from '../../../contract/sweeps';
import { outcomeWithoutRecord } from '../../jobs/reconcile';
import type { RunRecord } from '../../../schedulers/runner/run-records';
import { isNewer, SCHEDULER_VERDICTS, type RunStatus, type SchedulerView } from './run-state';

type Verdict = Pick<Run, 'state' | 'ended' | 'reason' | 'awaits' | 'isStuck'>;

/** How a job ends that would have gone on. */
const CUT_SHORT: readonly State[] = ['timeout', 'preempted', 'node-failed', 'out-of-memory', 'failed'];
const over = (state: State, reason: string | null = null): Verdict => ({ state, reason, ended: true });

function ownVerdict({ latest }: RunRecord): Verdict | null {
  if (!latest?.end) return null;
  if (latest.end.lackedMemory) return over('out-of-memory', 'A program of its job was killed for lack of memory');
  if (latest.cause === 'timeout') return over('timeout', 'Stopped for its time limit');
  return latest.end.stopped ? null : over(latest.end.exitCode === 0 ? 'completed' : 'failed');
}

function beforeStart(job: Job | null, view: SchedulerView, hasJobWorked: boolean): Verdict {
  const waiting = { state: 'pending', ended: false } as const;
  if (view === 'unasked') return { ...waiting, reason: null };
  if (!job) return { ...outcomeWithoutRecord(false, view === 'absent'), ended: true };
  if (job.state === 'running' || job.state === 'completing')
    return { ...waiting, reason: 'Waits for its turn in the job' };
  if (!job.ended) return { state: job.state, ended: false, reason: job.reason, ...(job.isStuck && { isStuck: true }) };
  // A job that gets nothing done is not followed by another.
  if (hasJobWorked && CUT_SHORT.includes(job.state))
    return { ...waiting, reason: 'Its job ended before its turn, so it gets another', awaits: 'job' };
  return job.state === 'completed' ? over('cancelled') : over(job.state, job.reason);
}

/** A run that shares its job. The job's outcome is the run's only if that cut it short, and is never its success. */
export function packedStatusOf(record: RunRecord, view: SchedulerView, hasJobWorked: boolean): RunStatus & Verdict {
  const { latest, attempts, cancelledAt } = record;
  const job = typeof view === 'object' ? view : null;
  const isJobOver = job ? job.ended : view !== 'unasked';
  const own = ownVerdict(record);
  const isRequeued = latest && job && (job.restarts > latest.restarts || isNewer(job.id, latest.jobId));
  if (!latest || (isRequeued && !own)) {
    const verdict = cancelledAt === null ? beforeStart(job, view, hasJobWorked) : over('cancelled');
    return { ...verdict, attempts, exitCode: null, nodes: [], startedAt: null, endedAt: null, peakMemoryBytes: null };
  }
  const { end, cause, nodes, startedAt } = latest;
  const verdictOfJob = (): Verdict => {
    if (cancelledAt !== null && (end ?? isJobOver)) return over('cancelled');
    if (!isJobOver) return { state: end ? 'completing' : 'running', ended: false, reason: null };
    if (job && SCHEDULER_VERDICTS.includes(job.state)) return over(job.state, job.reason);
    if (cause) return over(cause);
    return job && job.state !== 'unknown'
      ? over('failed', 'It was killed')
      : { ...outcomeWithoutRecord(true, false), ended: true };
  };
  const verdict = own ?? verdictOfJob();
  const endedAt = end?.at ?? (verdict.ended ? (job?.endedAt ?? null) : null);
  return { ...verdict, attempts, nodes, startedAt, endedAt, exitCode: end?.exitCode ?? null, peakMemoryBytes: null };
}
