import type { RunRecord } from '../../../schedulers/runner/run-records';
import type { SchedulerView } from './run-state';

/** The scheduler starts a job a moment before its wrapper does. */
const START_SLACK_SECONDS = 30;

/** How long a run ran before its latest attempt; null if nothing has recorded the end of some attempt. */
export function earlierSecondsOf({ earlier }: RunRecord, view: SchedulerView, attempts: number): number | null {
  const accounted = typeof view === 'object' ? [...view.earlierAttempts] : [];
  const recorded = earlier.map(({ startedAt, end, seenAt }) => {
    const index = accounted.findIndex((one) => Math.abs((one.startedAt ?? 0) - startedAt) <= START_SLACK_SECONDS);
    const [known] = index < 0 ? [] : accounted.splice(index, 1);
    return (end?.at ?? known?.endedAt ?? seenAt ?? NaN) - startedAt;
  });
  // A batch script can have started and been requeued between two readings.
  const unrecorded = Array.from({ length: attempts - 1 - earlier.length }, (_, at) => accounted[at]?.elapsedSeconds);
  const total = [...recorded, ...unrecorded].reduce((sum: number, seconds) => sum + (seconds ?? NaN), 0);
  return Number.isNaN(total) ? null : total;
}
