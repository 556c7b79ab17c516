import { isFailure, STATES } from '../jobs/jobs';
import type { Run } from './sweeps';

export const RUN_STATES = [...STATES, 'unsent'] as const;
export type RunState = (typeof RUN_STATES)[number];
export type RunCounts = Record<RunState, number>;

export function countRuns(runs: readonly Pick<Run, 'state'>[]): RunCounts {
  const counts = Object.fromEntries(RUN_STATES.map((state) => [state, 0])) as RunCounts;
  for (const run of runs) counts[run.state] += 1;
  return counts;
}

/** Starts the reason of a run that was cancelled because something else failed. */
export const NOT_STARTED = 'Not started';

export const BEING_PREEMPTED = 'Being preempted';

/** Whether a retry takes it unless told otherwise. */
export function deservesRetry({ state, ended, reason }: Run): boolean {
  return ended && (isFailure(state) || (state === 'cancelled' && (reason?.startsWith(NOT_STARTED) ?? false)));
}
