// Queries that give rows of samples what their file leaves out. Each takes a relation with `t` and `stream`.
import type { MetricName } from '../../../contract/telemetry';
import { KEY_SEPARATOR } from './stream-names';
import { commonest } from '../../../platform/tabular/layout';

const SO_FAR = 'OVER (ROWS UNBOUNDED PRECEDING)';
const MOST_GPUS = 16;
/** These change slowly on one GPU, unlike its load. */
const LEVELS: MetricName[] = ['gpuMemoryUsedBytes', 'gpuMemoryFreeBytes', 'gpuCelsius', 'gpuMemoryCelsius'];

interface Rounds {
  size: number;
  /** A longer step starts a round. Null if the times do not tell. */
  pause: number | null;
}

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

/** How many GPUs take turns in a log with no column for them. `columns` are the first rows' times, and then their `metrics`. */
export function findRounds(
  [times = [], ...columns]: number[][],
  metrics: MetricName[],
  hasClock: boolean,
): Rounds | null {
  const timed = hasClock ? roundsInTimes(times) : null;
  const telling = columns.filter((_, index) => !hasClock || LEVELS.some((name) => name === metrics[index]));
  const size = Math.max(0, ...telling.map(periodOf));
  return timed ?? (size > 0 ? { size, pause: null } : null);
}

/** With `isNamed`, the rows have streams already, such as their nodes. */
export const byRound = (rows: string, { size, pause }: Rounds, isNamed: boolean): string => `
  SELECT * EXCLUDE (row_index, sample_number, starts) REPLACE (${isNamed ? `stream || '${KEY_SEPARATOR}'` : 'stream'} ||
    ((sample_number - max(CASE WHEN starts THEN sample_number ELSE 1 END) OVER own) % ${size})::VARCHAR AS stream)
  FROM (SELECT *, row_number() OVER own AS sample_number, abs(t - lag(t) OVER own) > ${pause ?? 'NULL'} AS starts
    FROM (SELECT *, row_number() OVER () AS row_index FROM ${rows}) WINDOW own AS (PARTITION BY stream ORDER BY row_index))
  WINDOW own AS (PARTITION BY stream ORDER BY row_index) ORDER BY row_index`;

/** Without a clock, each sample is a second after the last of its stream. */
export const byPosition = (rows: string): string => `
  SELECT * EXCLUDE (row_index) REPLACE (t + count(t) OVER (PARTITION BY stream ORDER BY row_index) - 1 AS t)
  FROM (SELECT *, row_number() OVER () AS row_index FROM ${rows}) ORDER BY row_index`;

export const acrossMidnight = (rows: string): string => `
  SELECT * EXCLUDE (is_midnight) REPLACE (t + 86400 * count(CASE WHEN is_midnight THEN 1 END) ${SO_FAR} AS t)
  FROM (SELECT *, t < lag(t) OVER () - 43200 AS is_midnight FROM ${rows})`;
