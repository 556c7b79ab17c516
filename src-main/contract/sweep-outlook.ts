import type { Cost, Holdup, SnapshotSize, Sweep } from './sweeps';
import { formatBytes, plural } from './units';

// What the window and the command line both say about a sweep before and after it is sent.

export function goesOutByItself(holdup: Holdup | null): boolean {
  return holdup !== null && ['room', 'prerequisite', 'doubt'].includes(holdup.kind);
}

function hours(amount: number, noun: string): string {
  const rounded = amount >= 100 ? Math.ceil(amount) : Number(amount.toPrecision(amount < 1 ? 2 : 3));
  return plural(rounded, `${noun}-hour`);
}

export function describeCost({ coreHours, gpuHours }: Cost): string {
  if (coreHours === null) return 'No time limit, so no bound on the hours used';
  return `At most ${hours(coreHours, 'core')}${gpuHours ? ` and ${hours(gpuHours, 'GPU')}` : ''}`;
}

export function describeSnapshot({ files, bytes, ignored }: SnapshotSize): string {
  return `${plural(files, 'file')}, ${formatBytes(bytes)}${ignored > 0 ? ` (.gitignore keeps back ${ignored} more)` : ''}`;
}

/** `0-3, 7` for ascending numbers. */
export function describeIndices(indices: readonly number[]): string {
  const starts = indices.filter((index, place) => indices[place - 1] !== index - 1);
  const ends = indices.filter((index, place) => indices[place + 1] !== index + 1);
  return starts.map((start, place) => (start === ends[place] ? start : `${start}-${ends[place] ?? ''}`)).join(', ');
}

/** Says that runs wait in vain, if any do. Those that are unsent then wait behind them. */
export function describeStuck({ runs, holdup }: Sweep): { message: string; hint: string } | null {
  const stuck = runs.filter((run) => run.isStuck);
  if (stuck.length === 0) return null;
  const reasons = [...new Set(stuck.map((run) => run.reason))].join(', ');
  const rest = holdup?.kind === 'room' ? ' The unsent runs wait for their room.' : '';
  return {
    message: `${plural(stuck.length, 'run')} cannot start as submitted (${reasons}).${rest}`,
    hint: 'Cancel the sweep, and retry it with other resources.',
  };
}
