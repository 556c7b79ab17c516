import {
  goalOf,
  isCounter,
  objectivePlace,
  scoredRuns,
  type Objective,
  type ResultSpec,
} from '../../../contract/sweeps';
import type { SweepRecord } from '../store/sweep-record';
import { namedRuns, resultTable } from './result-table';
import type { RunValues } from './run-values';
import type { StoredRun } from './sweep-results';

/** What the runs have printed so far, and the objective of those that have completed, with lower as better. */
export interface Evidence {
  values: (RunValues | undefined)[];
  losses: ReadonlyMap<number, number>;
}

/** The reduction that gives each run at its best step, unless the sweep itself says which step counts. */
function atBestStep(objective: Objective, reduce: ResultSpec['reduce']): ResultSpec['reduce'] {
  const { name, sign } = goalOf(objective);
  const best = { [name]: sign > 0 ? 'min' : 'max' } as const;
  if (typeof reduce !== 'object') return reduce ? { [name]: reduce } : best;
  const hasOwnStep = Object.hasOwn(reduce, name) || Object.values(reduce).some((how) => how !== 'last');
  return hasOwnStep ? reduce : { ...best, ...reduce };
}

/** The word, if the last that the run printed of this value was NaN. */
export function divergenceOf(values: RunValues | undefined, name: string): string | undefined {
  const { last } = values?.columns.find((column) => column.name === name) ?? {};
  return typeof last === 'string' && /^[+-]?nan$/i.test(last) ? last : undefined;
}

/** A run that has diverged shows that, whatever it had reached before. */
export function tableAtBestStep(
  sweep: SweepRecord,
  stored: (StoredRun | undefined)[],
  objective: Objective,
  reduce: ResultSpec['reduce'],
): ReturnType<typeof resultTable> {
  const table = resultTable(sweep, stored, atBestStep(objective, reduce));
  const { name } = goalOf(objective);
  const place = objectivePlace(table, objective);
  for (const row of place < 0 ? [] : table.rows)
    row[place] = divergenceOf(stored[Number(row[0])]?.values, name) ?? row[place] ?? null;
  const unranked = scoredRuns(table, objective).flatMap(({ run, score }) =>
    score === null && sweep.runs[run]?.state === 'completed' ? (sweep.runs[run] ?? []) : [],
  );
  const warning = `There is no number for ${name} in ${namedRuns(unranked)}, which completed.`;
  return unranked.length > 0 ? { ...table, warnings: [...table.warnings, warning] } : table;
}

/** The counter that moves on in some run, unlike a setting such as `epochs=10`. */
export const movingCounterIn = (all: (RunValues | undefined)[]): string | undefined =>
  all.flatMap((values) => values?.columns ?? []).find(({ name, min, max }) => isCounter(name) && min !== max)?.name;

/** A value by step, or without one by how often it was printed. The last point is the latest. */
export function curveOf(
  { columns, rows, steps = [], rowCount }: RunValues,
  name: string,
  step: string | undefined,
): [number, number][] | null {
  const placeOf = (wanted: string | undefined): number => columns.findIndex((column) => column.name === wanted) + 1;
  const [place, stepPlace] = [placeOf(name), placeOf(step)];
  if (step === undefined ? rows.length < rowCount : stepPlace === 0) return null;
  // A thinned series may have lost its extremes.
  const extremes = rows.length < rowCount ? steps.filter((row) => typeof row[stepPlace] === 'number') : [];
  const points: [number, number][] = [];
  for (const some of place > 0 ? [extremes, rows] : []) {
    let at: number | undefined;
    for (const row of some) {
      const [count, value] = [step === undefined ? points.length + 1 : row[stepPlace], row[place]];
      if (typeof count === 'number') at = count;
      if (at !== undefined && typeof value === 'number') points.push([at, value]);
    }
  }
  return points;
}
