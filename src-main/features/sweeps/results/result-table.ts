import { describeIndices, isCounter, numberIn, withDistinctNames } from '../../../contract/sweeps';
import type { ResultCell, ResultColumn, ResultSpec, ResultTable, Run } from '../../../contract/sweeps';
import { formatBytes, type Reduction } from '../../../contract/common';
import { parameterNames } from '../plan/expand';
import type { SweepRecord } from '../store/sweep-record';
import { MAX_COLUMNS } from './formats/format';
import { commitOf, revisionNumbers } from './revisions';
import { withSteps, type RunValues } from './run-values';
import { MAX_OUTPUT_BYTES, type StoredRun } from './sweep-results';

/** Numbers the rows of a series that is shown whole. */
const SAMPLE = 'sample';
const RUNS_NAMED = 10;

type Reduce = ResultSpec['reduce'] | 'all';

/** A series is reduced unless all of it is wanted. A table that a run adds to, as a CSV file of epochs, is reduced on request. */
function isReduced({ kind, keys }: RunValues, reduce: Reduce): boolean {
  return reduce !== 'all' && (kind === 'series' || (reduce !== undefined && !keys.includes('benchmark')));
}

function rowsOf(values: RunValues, reduce: Reduce): Map<string, ResultCell>[] {
  if (!isReduced(values, reduce)) {
    const names = [values.kind === 'series' ? SAMPLE : null, ...values.columns.map(({ name }) => name)];
    return values.rows.map(
      (cells) => new Map(names.flatMap((name, index) => (name === null ? [] : [[name, cells[index] ?? null]]))),
    );
  }
  const { columns } = values;
  if (typeof reduce === 'object') return [rowAtExtreme(withSteps(values), new Map(Object.entries(reduce)))];
  const how = reduce === 'min' || reduce === 'max' ? reduce : 'last';
  // The lowest step beside the lowest loss would read as the step at which that was reached.
  const shown = columns.filter(({ name, count }) => !(count > 1 && isCounter(name) && how !== 'last'));
  return [new Map(shown.map((column) => [column.name, column[how] ?? column.last]))];
}

/** Each named value is reduced as it says. The others are those of the step at which the first has its extreme. */
function rowAtExtreme({ columns, steps }: RunValues, named: Map<string, Reduction>): Map<string, ResultCell> {
  const [step] = [...named].flatMap(([name, how]) => {
    const column = columns.find((each) => each.name === name);
    if (!column || how === 'last' || column[how] === null) return [];
    return [steps?.[(how === 'min' ? column.minAt : column.maxAt) ?? -1] ?? []];
  });
  return new Map(
    columns.map((column, index) => {
      const how = named.get(column.name);
      if (how) return [column.name, column[how] ?? column.last];
      return [column.name, step && !column.isOfRun ? (step[index + 1] ?? null) : column.last];
    }),
  );
}

function runSecondsOf({ startedAt, endedAt, attempts, earlierSeconds }: Run): number | null {
  const earlier = attempts > 1 ? (earlierSeconds ?? null) : 0;
  return startedAt && endedAt && earlier !== null ? earlier + endedAt - startedAt : null;
}

export function namedRuns(runs: Run[]): string {
  const more = runs.length > RUNS_NAMED ? ` and ${runs.length - RUNS_NAMED} more` : '';
  return `run${runs.length > 1 ? 's' : ''} ${describeIndices(runs.slice(0, RUNS_NAMED).map(({ index }) => index))}${more}`;
}

function warningsOn(runs: Run[], stored: (StoredRun | undefined)[], reduce: Reduce): string[] {
  const about = (
    fits: (found: StoredRun | undefined, run: Run) => boolean | undefined,
    say: (which: string) => string,
  ): string[] => {
    const fitting = runs.filter((run) => fits(stored[run.index], run));
    return fitting.length > 0 ? [say(namedRuns(fitting))] : [];
  };
  const isPartial = (found: StoredRun | undefined, kind: RunValues['kind']) =>
    found?.values.kind === kind && !isReduced(found.values, reduce) && found.values.rows.length < found.values.rowCount;
  const hasComma = (found: StoredRun | undefined) =>
    found?.values.columns.some(({ last }) => typeof last === 'string' && /^-?\d+,\d+$/.test(last));
  return [
    ...about(
      (found, run) => run.ended && run.nodes.length > 0 && !found,
      (which) =>
        `The output of ${which} was not found. A result file counts only if the latest attempt wrote it, and no other run writes to the same path.`,
    ),
    ...about(
      (found, run) => run.state === 'completed' && found?.values.rowCount === 0,
      (which) => `No values were found in the output of ${which}.`,
    ),
    ...about(
      (found) => found?.isCut,
      (which) => `Only the last ${formatBytes(MAX_OUTPUT_BYTES)} of the output of ${which} were read.`,
    ),
    ...about(
      (found) => isPartial(found, 'table'),
      (which) => `The table of ${which} is long, and only its first rows are kept.`,
    ),
    ...about(
      (found) => isPartial(found, 'series'),
      (which) => `The series of ${which} is long, and is thinned evenly. Its last, min and max are exact.`,
    ),
    ...about(
      (found) => found?.values.lacksNames,
      (which) => `The output of ${which} has more than ${MAX_COLUMNS} names, and only so many are kept.`,
    ),
    ...about(
      (found) => found?.values.isDamaged,
      (which) => `An event file of ${which} is damaged, and was read only up to there.`,
    ),
    ...about(
      hasComma,
      (which) => `A value of ${which} has a comma, as in 0,5, and stays text. Print decimals with a point.`,
    ),
  ];
}

/** Joins each run's parameters, values and facts. A run without values has one row, so that it is not overlooked. */
export function resultTable(
  sweep: SweepRecord,
  stored: (StoredRun | undefined)[],
  reduce: Reduce,
): Omit<ResultTable, 'spec' | 'objective' | 'problem' | 'averaged' | 'isSearch' | 'runsPerConfiguration'> {
  const { runs, definition } = sweep;
  const perRun = runs.map((run) => {
    const values = stored[run.index]?.values;
    return values && values.rowCount > 0 ? rowsOf(values, reduce) : [new Map<string, ResultCell>()];
  });
  const all = stored.flatMap((found) => found?.values ?? []);
  const keys = new Set(
    all.flatMap((values) =>
      isReduced(values, reduce)
        ? []
        : values.kind === 'series'
          ? SAMPLE
          : values.rowCount > 1 || values.keys.includes('benchmark')
            ? values.keys
            : [],
    ),
  );
  const parameters = parameterNames(definition);
  // A run that prints its own parameter says nothing new.
  const isEcho = (name: string): boolean =>
    parameters.includes(name) &&
    runs.every(({ index, parameters: { [name]: own } }) =>
      perRun[index]?.every((row) => [null, own, numberIn(own)].includes(row.get(name) ?? null)),
    );
  const valueNames = [...new Set(perRun.flatMap((rows) => [...(rows[0]?.keys() ?? [])]))].filter(
    (name) => !isEcho(name),
  );

  type Getter = (run: Run, row: Map<string, ResultCell>) => ResultCell | undefined;
  const specs: (Omit<ResultColumn, 'numeric'> & { get: Getter })[] = [
    { name: 'run', role: 'run', get: (run) => run.index },
    ...parameters.map((name) => ({ name, role: 'parameter' as const, get: (run: Run) => run.parameters[name] })),
    ...(runs.some((run) => run.repeat > 0)
      ? [{ name: 'repeat', role: 'repeat' as const, get: (run: Run) => run.repeat }]
      : []),
    ...[...valueNames.filter((name) => keys.has(name)), ...valueNames.filter((name) => !keys.has(name))].map(
      (name) => ({
        name,
        role: keys.has(name) ? ('key' as const) : ('value' as const),
        get: (_run: Run, row: Map<string, ResultCell>) => row.get(name),
      }),
    ),
    { name: 'state', role: 'fact', fact: 'state', get: (run) => run.state },
    {
      name: 'runSeconds',
      role: 'fact',
      fact: 'runSeconds',
      get: runSecondsOf,
    },
    { name: 'peakMemoryBytes', role: 'fact', fact: 'peakMemoryBytes', get: (run) => run.peakMemoryBytes },
    { name: 'revision', role: 'fact', fact: 'revision', get: revisionNumbers(sweep) },
    ...(runs.some((run) => commitOf(sweep, run) !== null)
      ? [{ name: 'commit', role: 'fact' as const, fact: 'commit' as const, get: (run: Run) => commitOf(sweep, run) }]
      : []),
    ...(runs.some((run) => run.image)
      ? [{ name: 'image', role: 'fact' as const, fact: 'image' as const, get: (run: Run) => run.image }]
      : []),
  ];
  const rows = runs.flatMap(
    (run) => perRun[run.index]?.map((row) => specs.map(({ get }) => get(run, row) ?? null)) ?? [],
  );
  const columns = withDistinctNames(specs).map(({ get: _get, ...column }, index): ResultColumn => {
    const isNumber = (row: ResultCell[]): boolean => numberIn(row[index]) !== null;
    // A loss that has turned into nan is still a number's column. A parameter with one word among its numbers is not.
    if (column.role !== 'parameter')
      return { ...column, numeric: !['revision', 'commit'].includes(column.fact ?? '') && rows.some(isNumber) };
    // On an axis of numbers, 3.1 and 3.10 would be one point.
    const texts = [...new Set(rows.map((row) => row[index]))];
    return { ...column, numeric: rows.every(isNumber) && new Set(texts.map(numberIn)).size === texts.length };
  });
  const repeated = new Set(
    all.flatMap((values) =>
      values.keys.includes('benchmark') ? [] : values.columns.flatMap(({ name, count }) => (count > 1 ? name : [])),
    ),
  );
  return { columns, rows, repeated: [...repeated], warnings: warningsOn(runs, stored, reduce) };
}
