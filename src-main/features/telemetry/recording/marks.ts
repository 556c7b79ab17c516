import type { Job } from '../../../contract/jobs';
import type { RunAttempt, StopCause } from '../../../contract/sweeps';
import type { Telemetry } from '../../../contract/telemetry';

const LABELS: Record<StopCause, string> = { preempted: 'Preempted', timeout: 'Time limit' };

/** For the attempts whose samples are in one folder. */
export function marksOfAttempts(attempts: RunAttempt[]): Telemetry['marks'] {
  return attempts.flatMap(({ number, startedAt, endedAt, cause, warnedAt }, index) => [
    ...(index > 0 ? [{ at: startedAt, label: `Attempt ${number}` }] : []),
    ...(cause ? [{ at: warnedAt ?? endedAt ?? startedAt, label: LABELS[cause] }] : []),
  ]);
}

export function marksOfJob(job: Job | null): Telemetry['marks'] {
  const at = job?.grace?.since ?? (job?.state === 'preempted' ? job.endedAt : null);
  return at === null ? [] : [{ at, label: LABELS.preempted }];
}
