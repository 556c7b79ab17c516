// Tells how many GPUs take turns in a log with no column for them.
import type { MetricName } from '../../../contract/telemetry';
import { commonest } from '../../../platform/tabular/layout';
import { LineParser } from './reader/line-parser';
import { scan } from './reader/part-reader';
import type { Plan, Rounds } from './reader/plan';

const STUDIED = { rows: 2000, bytes: 2 ** 20 };
const MOST_GPUS = 16;
/** These change slowly on one GPU, unlike its load. */
const LEVELS: MetricName[] = ['gpuMemoryUsedBytes', 'gpuMemoryFreeBytes', 'gpuCelsius', 'gpuMemoryCelsius'];

/** Rows come in bursts, all of one size. */
function roundsInTimes(times: number[]): Rounds | null {
  const steps = times.slice(1).map((time, index) => time - (times[index] ?? 0));
  const sorted = steps.map(Math.abs).sort((a, b) => a - b);
  const pause = (sorted[Math.floor(sorted.length * 0.97)] ?? 0) / 3;
  const ends = [...steps.flatMap((step, index) => (Math.abs(step) > pause ? index + 1 : [])), times.length];
  const sizes = ends.map((end, index) => end - (ends[index - 1] ?? 0));
  const size = commonest(sizes);
  const isRegular = sizes.filter((each) => each === size).length >= Math.max(2, 0.9 * (sizes.length - 1));
  return size > 1 && size <= MOST_GPUS && isRegular ? { size, pause } : null;
}

/** Each value is much nearer to the one some rows before than to its neighbour. Gives the least such distance. */
function periodOf(values: number[]): number {
  const change = (rows: number): number =>
    values.slice(rows).reduce((sum, value, index) => sum + (Math.abs(value - (values[index] ?? 0)) || 0), 0) /
    (values.length - rows);
  const sizes = Array.from({ length: MOST_GPUS - 1 }, (_, index) => index + 2);
  // Few rows can look so by chance.
  const isPeriod = (size: number): boolean =>
    values.length >= 2 * size && change(size) < change(1) * (values.length >= 20 * size ? 0.5 : 0.1);
  return sizes.find(isPeriod) ?? 0;
}

/** The first rows of the first stream. */
function firstRows(plan: Plan, start: number): number[][] {
  const rows: number[][] = [];
  const add = (row: Float64Array, key: number): unknown =>
    key === 0 && rows.length < STUDIED.rows && rows.push([...row]);
  const sink = { add, pause: () => undefined, skip: () => undefined };
  Array.from(scan(plan, start, Math.min(plan.end, start + STUDIED.bytes), new LineParser(plan), sink));
  return rows;
}

export function findRounds(plan: Plan, start: number): Rounds | null {
  const rows = firstRows(plan, start);
  const column = (index: number): number[] => rows.map((row) => row[index] ?? NaN);
  const timed = plan.clock ? roundsInTimes(column(0)) : null;
  const periods = plan.metrics.map(({ name }, at) =>
    !plan.clock || LEVELS.includes(name) ? periodOf(column(at + 1)) : 0,
  );
  const size = Math.max(0, ...periods);
  return timed ?? (size > 0 ? { size, pause: null } : null);
}
