import { endOf, isRequeued, startsOf, type StartedAttempt } from '$contract/history';
import type { Job, State } from '$contract/jobs';
import { STATE_LOOKS, type Tone } from '../../ui/states';

export interface Bar {
  job: Job;
  attempt: StartedAttempt;
  end: number;
}

export interface PlacedBar extends Bar {
  x: number;
  y: number;
  width: number;
}

export interface Range {
  from: number;
  to: number;
}

/** In the order of painting: where bars must overlap, what went wrong stays on top. */
export const OUTCOMES: [Tone, string][] = [
  ['good', 'Completed'],
  ['running', 'Running'],
  ['quiet', 'Cancelled'],
  ['waiting', 'Requeued'],
  ['odd', 'Preempted'],
  ['bad', 'Failed'],
];

export const toneOf = (state: State): Tone =>
  isRequeued(state) ? 'waiting' : state === 'suspended' ? 'running' : STATE_LOOKS[state].tone;

const LEAST_WIDTH = 3;
/** The height of a row. */
const PITCH = { least: 4, readable: 8, most: 20 };
/** How many rows an array may take, in the order in which they are tried. */
const ARRAY_SHARES = [Infinity, 8, 3];
/** How far beside a bar the pointer may be. */
const REACH = 4;

/** A bar per attempt, in order of start. */
export function barsOf(jobs: readonly Job[]): Bar[] {
  const bars: Bar[] = [];
  for (const job of jobs) for (const attempt of startsOf(job)) bars.push({ job, attempt, end: endOf(attempt) });
  return bars.sort((a, b) => a.attempt.startedAt - b.attempt.startedAt);
}

/** The part of a span in which there are bars, so that an hour's work does not shrink to a line in a month. */
export function rangeOf(bars: readonly Bar[], span: Range): Range {
  const from = Math.max(span.from, bars[0]?.attempt.startedAt ?? span.from);
  const to = bars.reduce((latest, { end }) => Math.max(latest, end), from + 10);
  const margin = (to - from) / 100;
  return { from: Math.max(span.from, from - margin), to: to + margin };
}

/**
 * Gives each bar the lowest row that is free, as its `y`, and returns how many rows that took. An array that has its
 * share of rows stays within them. With none free, a bar joins the next to be, or without `crowds` it gives up.
 */
function stack(bars: PlacedBar[], share: number, maxRows: number, crowds: boolean): number | null {
  const rows: { index: number; freeFrom: number; array: string | null }[] = [];
  for (const bar of bars) {
    const array = bar.job.arrayId;
    let [free, next, nextOwn]: ((typeof rows)[number] | undefined)[] = [];
    let held = 0;
    for (const row of rows) {
      if (row.freeFrom < bar.x) free ??= row;
      else if (array !== null && row.array === array) {
        held += 1;
        if (!nextOwn || row.freeFrom < nextOwn.freeFrom) nextOwn = row;
      } else if (!next || row.freeFrom < next.freeFrom) next = row;
    }
    let row = held >= share ? nextOwn : free;
    if (!row && rows.length < maxRows) rows.push((row = { index: rows.length, freeFrom: 0, array }));
    if (crowds) row ??= nextOwn ?? next;
    if (!row) return null;
    // A shared row fills by a little with each bar, which spreads a crowd over all of them.
    row.freeFrom = Math.max(bar.x + bar.width, row.freeFrom + 1e-6);
    row.array = array;
    bar.y = row.index;
  }
  return rows.length;
}

/** Places the bars of a range on a canvas, from its bottom. Arrays get as many rows as leave every bar readable. */
export function layOut(bars: readonly Bar[], { from, to }: Range, width: number, height: number) {
  const scale = width / (to - from);
  const placed: PlacedBar[] = [];
  for (const { job, attempt, end } of bars) {
    if (end < from || attempt.startedAt > to) continue;
    const x = Math.min(width - LEAST_WIDTH, Math.max(0, Math.round((attempt.startedAt - from) * scale)));
    const right = Math.max(x + LEAST_WIDTH, Math.min(width, Math.round((end - from) * scale) - 1));
    placed.push({ job, attempt, end, x, y: 0, width: right - x });
  }
  let rows: number | null = null;
  for (const share of ARRAY_SHARES) rows ??= stack(placed, share, Math.floor(height / PITCH.readable), false);
  rows ??= stack(placed, 1, Math.max(1, Math.floor(height / PITCH.least)), true);
  const pitch = Math.max(PITCH.least, Math.min(PITCH.most, Math.floor(height / (rows || 1))));
  const barHeight = pitch - (pitch > PITCH.readable ? 2 : 1);
  for (const bar of placed) bar.y = height - bar.y * pitch - barHeight;
  return { bars: placed, barHeight };
}
export type Layout = ReturnType<typeof layOut>;

/** The bar that shows at a point, or else the nearest within reach. */
export function barAt({ bars, barHeight }: Layout, x: number, y: number): PlacedBar | null {
  let [found, best]: [PlacedBar | null, number] = [null, REACH];
  for (const bar of bars) {
    const distance = Math.max(0, bar.x - x, x - bar.x - bar.width, bar.y - y, y - bar.y - barHeight);
    if (distance > REACH) continue;
    const score = distance - OUTCOMES.findIndex(([tone]) => tone === toneOf(bar.attempt.state)) / 100;
    if (score <= best) [found, best] = [bar, score];
  }
  return found;
}
