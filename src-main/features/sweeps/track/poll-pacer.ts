import { isActive } from '../../../contract/jobs';
import { BEING_PREEMPTED, mayRetry, type Run } from '../../../contract/sweeps';
import type { JobMonitor } from '../../jobs/job-monitor';
import { addsRuns } from '../store/search-state';
import { isQueued, isRetrying, type SweepRecord } from '../store/sweep-record';
import { ownJob } from './job-ownership';
import { scaled } from './pauses';

export const DEFAULT_POLL_MS = 60_000;
const LEAST_GAP_MS = scaled(5000);

/** Says when a sweep may ask for an extra poll, to learn why a run was stopped. */
export class PollPacer {
  private gapMs = LEAST_GAP_MS;

  /** Whether a run has ended or was warned in a way that only the scheduler can explain, and it may be asked again. */
  isDue(sweep: SweepRecord, monitor: JobMonitor, isInWindow: boolean): boolean {
    // A run that is killed at once cannot say so, nor can one without a wrapper. In a window, the regular polls are soon enough for that.
    const { killsAtOnce = false, batchScripts = true } = monitor.cluster.summary().detected?.capabilities ?? {};
    const mayBeDead = !isInWindow && (killsAtOnce || (sweep.definition.batch !== undefined && batchScripts));
    const active = sweep.runs.some(isQueued) || addsRuns(sweep) || isRetrying(sweep);
    const isUnexplained = (run: Run): boolean =>
      run.state === 'completing' ||
      (run.isUnconfirmed === true && mayRetry(sweep.definition, run)) ||
      (run.reason === BEING_PREEMPTED && !ownJob(monitor.jobs, run.jobId, sweep)?.grace) ||
      (mayBeDead && isQueued(run)) ||
      (!active && run.ended && isActive(ownJob(monitor.jobs, run.jobId, sweep)?.state ?? ''));
    if (!sweep.runs.some(isUnexplained)) {
      this.gapMs = LEAST_GAP_MS;
      return false;
    }
    const isManual = isInWindow && monitor.cluster.profile.pollSeconds === 0;
    if (isManual || (active && Date.now() - monitor.polledAt < this.gapMs)) return false;
    this.gapMs = Math.min(this.gapMs * 1.5, DEFAULT_POLL_MS);
    return true;
  }
}
