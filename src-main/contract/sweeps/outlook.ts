import { countsInWords } from '../jobs';
import type { Cost, Holdup, Run, SnapshotSize, Sweep, SweepSummary } from './sweeps';
import { formatBytes, plural } from '../common';

// What the window and the command line both say about a sweep before and after it is sent.

export function submitsAutomatically(holdup: Holdup | null): boolean {
  return holdup !== null && ['room', 'prerequisite', 'doubt'].includes(holdup.kind);
}

/** Whether more runs may be queued than this computer has learnt. */
export const isInDoubt = (holdup: Holdup | null): boolean => holdup?.kind === 'interrupted' || holdup?.kind === 'doubt';

function hours(amount: number, noun: string): string {
  const rounded = amount >= 100 ? Math.ceil(amount) : Number(amount.toPrecision(amount < 1 ? 2 : 3));
  return plural(rounded, `${noun}-hour`);
}

export function describeCost({ coreHours, gpuHours }: Cost): string {
  if (coreHours === null) return 'No time limit, so no bound on the hours used';
  return `At most ${hours(coreHours, 'core')}${gpuHours ? ` and ${hours(gpuHours, 'GPU')}` : ''}`;
}

const IGNORED_NAMED = 20;

export function describeSnapshot({ files, bytes, ignored, ignoredPaths }: SnapshotSize): string {
  const more = ignored > IGNORED_NAMED ? ` and ${ignored - IGNORED_NAMED} others` : '';
  const kept = `. .gitignore keeps back ${ignored} more: ${ignoredPaths.slice(0, IGNORED_NAMED).join(', ')}${more}`;
  return `${plural(files, 'file')}, ${formatBytes(bytes)}${ignored > 0 ? kept : ''}`;
}

export const describeUnfinished = ({ id, counts }: SweepSummary): string =>
  `The same sweep was submitted as ${id}, and that was interrupted. It has ${countsInWords(counts)}.`;

export const FILES_HAVE_CHANGED = 'The local files have changed since this sweep was submitted.';

/** `0-3, 7` for ascending numbers. */
export function describeIndices(indices: readonly number[]): string {
  const starts = indices.filter((index, position) => indices[position - 1] !== index - 1);
  const ends = indices.filter((index, position) => indices[position + 1] !== index + 1);
  return starts.map((start, index) => (start === ends[index] ? start : `${start}-${ends[index] ?? ''}`)).join(', ');
}

/** Says that runs wait in vain, if any do. Those that are unsent then wait behind them. */
export function describeStuck({ runs, holdup }: Sweep): { message: string; hint: string } | null {
  const stuck = runs.filter((run) => run.isStuck);
  if (stuck.length === 0) return null;
  const reasons = [...new Set(stuck.map((run) => run.reason))].join(', ');
  const rest = holdup?.kind === 'room' ? ' The remaining runs cannot be submitted until they leave the queue.' : '';
  return {
    message: `${plural(stuck.length, 'run')} cannot start as submitted (${reasons}).${rest}`,
    hint: 'Cancel the sweep, and retry it with other resources.',
  };
}

/** Says that the worker of so many runs does not answer. `since` is a time in words. */
export const describeSilence = (count: number, since: string): { message: string; hint: string } => ({
  message: `No news of ${plural(count, 'run')} since ${since}.`,
  hint: `${count === 1 ? 'It may still be running, and is' : 'They may still be running, and are'} collected when the worker answers again.`,
});

const PACKING = { fromRuns: 50, belowSeconds: 120, jobSeconds: 900, mostRuns: 500 };

/** The median time of the completed runs, if it is so short that this many are better packed. */
export function shortRunSeconds(earlier: Run[], runCount: number): number | undefined {
  const times = earlier.flatMap(({ state, startedAt, endedAt }) =>
    state === 'completed' && startedAt && endedAt ? endedAt - startedAt : [],
  );
  const median = times.sort((a, b) => a - b)[times.length >> 1];
  return runCount >= PACKING.fromRuns && median !== undefined && median < PACKING.belowSeconds ? median : undefined;
}

export function packingAdvice(seconds: number): { message: string; runs: number } {
  const runs = Math.min(PACKING.mostRuns, 10 * Math.ceil(PACKING.jobSeconds / Math.max(1, seconds) / 10));
  return {
    message: `A run has taken ${seconds > 0 ? `${seconds} s` : 'under a second'}. Packed into few jobs, they finish sooner and spare the scheduler.`,
    runs,
  };
}
