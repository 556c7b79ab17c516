// Queries that give rows of samples what their file leaves out. Each takes a relation with `t` and `stream`.
import { commonest } from './text-layout';

const SO_FAR = 'OVER (ROWS UNBOUNDED PRECEDING)';

interface Rounds {
  size: number;
  /** A longer step starts a round. */
  pause: number;
}

/** How many GPUs take turns in a log with no column for them: rows come in bursts, all of one size. */
export function findRounds(times: number[]): Rounds | null {
  const steps = times.slice(1).map((time, place) => time - (times[place] ?? 0));
  const sorted = steps.map(Math.abs).sort((a, b) => a - b);
  const pause = (sorted[Math.floor(sorted.length * 0.97)] ?? 0) / 3;
  const starts = steps.flatMap((step, place) => (Math.abs(step) > pause ? place + 1 : []));
  const sizes = starts.map((start, place) => start - (starts[place - 1] ?? 0));
  const size = commonest(sizes);
  const isRegular = sizes.filter((each) => each === size).length >= Math.max(2, 0.9 * sizes.length);
  return size > 1 && size <= 16 && isRegular ? { size, pause } : null;
}

export const byRound = (rows: string, { size, pause }: Rounds): string => `
  SELECT * EXCLUDE (place, starts) REPLACE (CASE WHEN stream IS NOT NULL THEN
    ((place - max(CASE WHEN starts THEN place ELSE 1 END) ${SO_FAR}) % ${size})::VARCHAR END AS stream)
  FROM (SELECT *, row_number() OVER () AS place, abs(t - lag(t) OVER ()) > ${pause} AS starts FROM ${rows})`;

/** Without a clock, each sample is a second after the last of its stream. */
export const byPosition = (rows: string): string => `
  SELECT * EXCLUDE (place) REPLACE (t + count(t) OVER (PARTITION BY stream ORDER BY place) - 1 AS t)
  FROM (SELECT *, row_number() OVER () AS place FROM ${rows}) ORDER BY place`;

export const acrossMidnight = (rows: string): string => `
  SELECT * EXCLUDE (is_midnight) REPLACE (t + 86400 * count(CASE WHEN is_midnight THEN 1 END) ${SO_FAR} AS t)
  FROM (SELECT *, t < lag(t) OVER () - 43200 AS is_midnight FROM ${rows})`;
