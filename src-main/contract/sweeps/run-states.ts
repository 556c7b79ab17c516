import { STATES } from '../jobs';

export const RUN_STATES = [...STATES, 'pruned', 'unsent'] as const;
export type RunState = (typeof RUN_STATES)[number];
export type RunCounts = Record<RunState, number>;

export function countRuns(runs: readonly { state: RunState }[]): RunCounts {
  const counts = Object.fromEntries(RUN_STATES.map((state) => [state, 0])) as RunCounts;
  for (const run of runs) counts[run.state] += 1;
  return counts;
}

/** Starts the reason of a run that was cancelled because something else failed. */
export const NOT_STARTED = 'Not started';

export const BEING_PREEMPTED = 'Being preempted';
