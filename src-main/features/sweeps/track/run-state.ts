import { serialOf, type Job, type State } from '../../../contract/jobs';
import { BEING_PREEMPTED, type Run, type StopCause } from '../../../contract/sweeps';
import { outcomeWithoutRecord } from '../../jobs/reconcile';
import type { Attempt, RunRecord } from '../../../schedulers/runner/run-records';

/**
 * What the scheduler says about a run's job: the job; `unasked` if it has not been asked since the submission; or that
 * it no longer has the job, with or without accounting records to go by.
 */
export type SchedulerView = Job | 'unasked' | 'absent' | 'forgotten';

export type RunStatus = Pick<
  Run,
  | 'state'
  | 'ended'
  | 'reason'
  | 'exitCode'
  | 'attempts'
  | 'nodes'
  | 'startedAt'
  | 'endedAt'
  | 'peakMemoryBytes'
  | 'isStuck'
>;

/** Causes that only the scheduler knows. To the wrapper they look like any other exit. */
export const SCHEDULER_VERDICTS: readonly State[] = [
  'cancelled',
  'timeout',
  'out-of-memory',
  'preempted',
  'node-failed',
];

const STOP_WORDS: Record<StopCause, string> = { preempted: 'Preempted', timeout: 'Stopped for its time limit' };
const WARNING_WORDS: Record<StopCause, string> = { preempted: BEING_PREEMPTED, timeout: 'Warned of its time limit' };
/** By the wrapper's word for why a run does not come back. */
const FINAL_WORDS: Record<string, string | undefined> = {
  attempts: 'and it has had all its attempts',
  refused: 'and the scheduler would not requeue it',
};

function fromJob(job: Job, record: RunRecord): RunStatus {
  const { state, ended, reason, exitCode, nodes, startedAt, endedAt } = job;
  const attempts = record.attempts || job.attempts;
  return {
    state,
    ended,
    reason,
    exitCode,
    nodes,
    startedAt,
    endedAt,
    attempts,
    peakMemoryBytes: null,
    ...(job.isStuck && { isStuck: true }),
  };
}

/** Whether a job is a resubmission of another, given that both are the same run. */
export const isNewer = (id: string | undefined, other: string | undefined): boolean => serialOf(id) > serialOf(other);

/** Whether the scheduler's word is about an earlier attempt than the one that the run has recorded. */
function isOutdated(job: Job, attempt: Attempt): boolean {
  if (isNewer(attempt.jobId, job.id)) return true;
  if (job.ended) return job.restarts < attempt.restarts && (job.endedAt ?? 0) <= attempt.startedAt;
  return job.restarts < attempt.restarts || job.state === 'pending' || job.state === 'held';
}

function verdictOn(attempt: Attempt, view: SchedulerView, cancelled: boolean): Pick<Run, 'state' | 'ended' | 'reason'> {
  const { end, cause } = attempt;
  const job = typeof view === 'object' && !isOutdated(view, attempt) ? view : null;
  const over = (state: State, reason: string | null = null) => ({ state, reason, ended: true });
  if (end?.lackedMemory) return over('out-of-memory', 'One of its programs was killed for lack of memory');
  // To the scheduler, a run that was cut short has merely failed.
  if (cause && !cancelled && job?.state !== 'cancelled' && (job?.ended || view === 'absent' || view === 'forgotten'))
    return over(cause, STOP_WORDS[cause]);
  if (job?.ended && SCHEDULER_VERDICTS.includes(job.state)) return over(job.state, job.reason);
  // A status of 128 or more is a signal, and the scheduler may have sent it.
  if (end && !end.stopped && end.exitCode < 128) return over(end.exitCode === 0 ? 'completed' : 'failed');
  if (end && cancelled) return over('cancelled');
  if (job?.ended && job.state !== 'unknown') return over(job.state, job.reason);
  if (view !== 'absent' && view !== 'forgotten' && !job?.ended) {
    return {
      state: end ? 'completing' : (job?.state ?? 'running'),
      reason: cause && (end ? STOP_WORDS : WARNING_WORDS)[cause],
      ended: false,
    };
  }
  if (cancelled) return over('cancelled');
  return end && !end.stopped ? over('failed') : { ...outcomeWithoutRecord(true, false), ended: true };
}

/** The wrapper has refused a further attempt, whatever the scheduler makes of the job that it refused. */
function finalVerdict({ final, cause }: Attempt, view: SchedulerView): Pick<Run, 'state' | 'ended' | 'reason'> | null {
  if (final === 'cancelled') return { state: 'cancelled', ended: true, reason: null };
  if (final === null || final === 'stopped' || (typeof view === 'object' && view.state === 'cancelled')) return null;
  const state = cause ?? 'preempted';
  return { state, ended: true, reason: [STOP_WORDS[state], FINAL_WORDS[final]].filter(Boolean).join(', ') };
}

/** For a run that ran its course, which a scheduler may still call preempted, or requeue unasked. */
function finishedVerdict(attempt: Attempt, view: SchedulerView): Pick<Run, 'state' | 'ended' | 'reason'> | null {
  const { end, finishedUntil, restarts } = attempt;
  if (!end || finishedUntil === null || typeof view !== 'object') return null;
  const isMisjudged = view.restarts > restarts ? (view.submittedAt ?? 0) <= finishedUntil : view.state === 'preempted';
  return isMisjudged ? { state: end.exitCode === 0 ? 'completed' : 'failed', ended: true, reason: null } : null;
}

/** Combines a run's own record, which is the fresher, with the scheduler's word, which knows why a run was stopped. */
export function statusOf(record: RunRecord, view: SchedulerView): RunStatus {
  const { latest, attempts, cancelledAt } = record;
  const blank = { exitCode: null, attempts, nodes: [], startedAt: null, endedAt: null, peakMemoryBytes: null };
  // A task that finds its sweep halted ends at once, which to the scheduler is a success.
  const isOver = typeof view === 'object' ? view.ended : view !== 'unasked';
  if (!latest && cancelledAt !== null && isOver) return { ...blank, state: 'cancelled', ended: true, reason: null };
  const final = latest && (finalVerdict(latest, view) ?? finishedVerdict(latest, view));
  if (
    !final &&
    typeof view === 'object' &&
    view.state !== 'unknown' &&
    (!latest || view.restarts > latest.restarts || isNewer(view.id, latest.jobId))
  ) {
    return fromJob(view, record);
  }
  if (!latest) {
    if (view === 'unasked') return { ...blank, state: 'pending', ended: false, reason: null };
    if (typeof view === 'object' && !view.ended) return fromJob(view, record);
    return { ...blank, ...outcomeWithoutRecord(false, view === 'absent'), ended: true };
  }
  const verdict = final ?? verdictOn(latest, view, cancelledAt !== null && cancelledAt >= latest.startedAt);
  const job = typeof view === 'object' ? view : null;
  return {
    ...verdict,
    exitCode: verdict.ended ? (latest.end?.exitCode ?? job?.exitCode ?? null) : null,
    attempts,
    nodes: latest.nodes,
    peakMemoryBytes: latest.peakMemoryBytes,
    startedAt: latest.startedAt,
    endedAt: latest.end?.at ?? (verdict.ended ? (job?.endedAt ?? null) : null),
  };
}
