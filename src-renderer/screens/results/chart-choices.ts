import { compareNaturally } from '$contract/jobs';
import type { ChartChoices } from '$contract/preferences';
import { isCounter, numberIn, type ResultCell, type ResultColumn, type ResultTable } from '$contract/sweeps';

export type Row = ResultCell[];
/** A column together with its index in each row. */
export type Variable = ResultColumn & { index: number };

/** As the series: a line for each combination of the parameters. As a filter's value: the mean over all. */
export const ALL = '\0all';
const MOST_SERIES = 12;
/** It is no setting to choose a value for. */
const SEED = /(^|[._])(seeds?|random_state)$|(rng|random)seed$/i;

export interface ChartSetup {
  kind: 'lines' | 'heat';
  y: Variable;
  x: Variable;
  /** What tells the lines apart, or the rows of a heat map. */
  series: Variable[];
  seriesChoice: string;
  logX: boolean;
  logY: boolean;
  /** Null until the user has said which way is best. */
  best: 'lowest' | 'highest' | null;
  /** The dimensions that neither an axis nor the series accounts for. */
  filters: { variable: Variable; values: string[]; chosen: string }[];
  rows: Row[];
  /** What tells runs apart. */
  identity: Variable[];
  /** Set for a search, which has a dot for each value of these, and no line between them. */
  isScatter: boolean;
  configuration: Variable[];
  options: Record<'y' | 'x' | 'series', Variable[]>;
  /** How many runs that ended badly have values. */
  failedRuns: number;
  /** The runs whose value is no number, as after a divergence. */
  wordRuns: number[];
}

const PREFERRED_VALUES = [
  /^t_(avg_)?usec$/,
  /^(avg_)?latency_us$/,
  /^(bandwidth_)?mb_s$|^mbytes_sec$/,
  /^(val\w*[._/])?loss$/i,
  /loss|err|acc|score/i,
];

export const variablesOf = ({ columns }: ResultTable): Variable[] =>
  columns.map((column, index) => ({ ...column, index }));
export const keyOf = (row: Row, variables: Variable[]): string =>
  variables.map((variable) => textOf(row, variable)).join('\0');
export const textOf = (row: Row, { index }: Variable): string => String(row[index] ?? '');

/** The values that occur, numbers in order and words as they come. */
export function valuesOf(rows: Row[], variable: Variable): string[] {
  const values = [...new Set(rows.map((row) => textOf(row, variable)))].filter(
    (text) => text !== '' || variable.role === 'parameter',
  );
  return variable.numeric ? values.sort((a, b) => Number(a) - Number(b) || compareNaturally(a, b)) : values;
}

/** Whether the others fix its value, as a collective's name fixes the benchmark's. */
function follows(rows: Row[], variable: Variable, others: Variable[]): boolean {
  const seen = new Map<string, string>();
  return rows.every((row) => {
    const key = keyOf(row, others);
    if (!seen.has(key)) seen.set(key, textOf(row, variable));
    return seen.get(key) === textOf(row, variable);
  });
}

/** Leaves out each that follows from `given` and those before it. */
function independent(rows: Row[], variables: Variable[], given: Variable[] = []): Variable[] {
  return variables.reduce<Variable[]>(
    (kept, variable) => (follows(rows, variable, [...given, ...kept]) ? kept : [...kept, variable]),
    [],
  );
}

export function spansDecades(rows: Row[], { index, numeric }: Variable, ratio: number): boolean {
  const numbers = [...new Set(rows.flatMap((row) => numberIn(row[index]) ?? []))].sort((a, b) => a - b);
  const positive = numbers.filter((number) => number > 0);
  const [least = 0, middle = 0, most = 0] = [
    positive[0],
    positive[Math.floor((positive.length - 1) / 2)],
    positive.at(-1),
  ];
  // Evenly spaced values belong on a linear axis, however far they reach.
  return numeric && (numbers[0] ?? 0) >= 0 && positive.length > 2 && most >= least * ratio && middle <= most / 4;
}

function defaultValue(values: Variable[]): Variable | undefined {
  const own = values.filter(({ role, name }) => role === 'value' && !isCounter(name));
  return (
    PREFERRED_VALUES.flatMap((pattern) => own.filter(({ name }) => pattern.test(name)))[0] ?? own.at(-1) ?? values[0]
  );
}

/** Completes the user's choices into a chart. `overTime` says that the table holds every value that the runs printed. */
export function setUpChart(table: ResultTable, choices: ChartChoices, overTime: boolean): ChartSetup | null {
  const variables = variablesOf(table);
  const named = (name: string | undefined, among: Variable[]): Variable | undefined =>
    among.find((variable) => variable.name === name);
  const values = variables.filter(({ role, numeric }) => numeric && (role === 'value' || role === 'fact'));
  const { minimize, maximize } = table.objective ?? {};
  const y = named(choices.y, values) ?? named(minimize ?? maximize, values) ?? defaultValue(values);
  const [run, state] = [variables[0], variables.find(({ fact }) => fact === 'state')];
  if (!y || !run || !state) return null;

  const measured = table.rows.filter((row) => numberIn(row[y.index]) !== null);
  const isSound = (row: Row): boolean => ['completed', 'running', 'completing'].includes(textOf(row, state));
  const sound = measured.filter(isSound);
  const usable = (choices.withFailed ?? (overTime || sound.length === 0)) ? measured : sound;
  const varies = (variable: Variable): boolean =>
    table.rows.some((row) => row[variable.index] !== table.rows[0]?.[variable.index]);
  const parameters = variables.filter((variable) => variable.role === 'parameter' && varies(variable));
  const keys = variables.filter((variable) => variable.role === 'key' && valuesOf(table.rows, variable).length > 1);
  const origins = variables.filter((variable) => variable.role === 'origin' && varies(variable));
  const identity = [run, ...origins];
  const dimensions = [...parameters, ...origins, ...keys];

  const kind = choices.kind === 'heat' && dimensions.length > 1 ? 'heat' : 'lines';
  const others = values.filter((variable) => variable !== y);
  const xOptions = kind === 'heat' ? dimensions : [...dimensions, ...others, run];
  const printsOften = (variable: Variable): boolean =>
    table.repeated.includes(variable.name) && usable.every((row) => row[variable.index] !== null);
  const counter =
    overTime && kind === 'lines'
      ? others.find((variable) => isCounter(variable.name) && printsOften(variable))
      : undefined;
  const numericKey = independent(usable, keys, identity).findLast(({ numeric }) => numeric);
  const isAveraged = ({ name }: Variable): boolean => table.averaged.includes(name) || SEED.test(name);
  const [finest] = parameters
    .filter((variable) => variable.numeric && !isAveraged(variable))
    .sort((a, b) => valuesOf(table.rows, b).length - valuesOf(table.rows, a).length);
  const x =
    named(choices.x, xOptions) ??
    counter ??
    numericKey ??
    finest ??
    dimensions.find((variable) => !isAveraged(variable)) ??
    (kind === 'heat' ? dimensions[0] : undefined) ??
    run;

  // A value that is printed along with the charted one takes the place of the count of lines.
  const rest = dimensions.filter(
    (variable) => variable !== x && !(overTime && x.role === 'value' && variable.role === 'key'),
  );
  const fixing = x.role === 'parameter' || x.role === 'run' ? [x] : [];
  const isScatter = table.isSearch && kind === 'lines' && (x.role === 'parameter' || x.role === 'run' || !overTime);
  const free = table.isSearch ? rest : independent(usable, rest, fixing);
  const apart = free.filter((variable) => !isAveraged(variable));
  const few = apart.filter(
    (variable) => valuesOf(usable, variable).length <= MOST_SERIES && !(table.isSearch && variable.numeric),
  );
  const combinations = apart.reduce((product, variable) => product * valuesOf(usable, variable).length, 1);
  const fallback =
    few.find(({ role }) => role === 'origin') ??
    few.findLast(({ numeric }) => numeric) ??
    few.at(-1) ??
    (kind === 'heat' ? rest[0] : undefined);
  const usual =
    overTime && kind === 'lines' && (table.isSearch || (apart.length > 1 && combinations <= MOST_SERIES))
      ? ALL
      : (fallback?.name ?? '');
  const isOffered = named(choices.series, rest) ?? (kind === 'lines' && [ALL, ''].includes(choices.series ?? '-'));
  const seriesChoice = isOffered ? (choices.series ?? usual) : usual;
  const series =
    seriesChoice === ALL
      ? table.isSearch && overTime
        ? identity
        : apart
      : rest.filter(({ name }) => name === seriesChoice);

  let rows = usable;
  // Hardly two runs of a search share a value, so picking one would leave one run.
  const picked = free.filter(({ role }) => !table.isSearch || role === 'key');
  const filters = independent(usable, picked, [...series, ...fixing]).map((variable) => {
    const offered = valuesOf(rows, variable);
    const wanted = choices.filters[variable.name] ?? (isAveraged(variable) ? ALL : '\0');
    const chosen = wanted === ALL || offered.includes(wanted) ? wanted : (offered[0] ?? ALL);
    if (chosen !== ALL) rows = rows.filter((row) => textOf(row, variable) === chosen);
    return { variable, values: offered, chosen };
  });
  // A barrier has no message size, so its series take the axis.
  const [first] = series;
  const axes =
    first && rows.every((row) => row[x.index] === null)
      ? { kind: 'lines' as const, x: first, series: [] }
      : { kind, x, series };
  // Runs of different code are never averaged.
  const revisions = variables.filter((variable) => variable.fact === 'revision' && valuesOf(rows, variable).length > 1);
  return {
    ...axes,
    series: [...axes.series, ...revisions],
    kind: axes.kind === 'heat' ? 'heat' : 'lines',
    y,
    seriesChoice,
    logX: axes.x.numeric && (choices.logX ?? spansDecades(rows, axes.x, 16)),
    logY: choices.logY ?? spansDecades(rows, y, 100),
    best: y.name === minimize ? 'lowest' : y.name === maximize ? 'highest' : null,
    filters,
    rows,
    identity,
    isScatter,
    configuration: isScatter ? apart : [],
    wordRuns: [
      ...new Set(
        table.rows
          .filter((row) => row[y.index] !== null && numberIn(row[y.index]) === null)
          .map((row) => Number(row[0])),
      ),
    ],
    options: { y: values, x: xOptions, series: rest },
    failedRuns: new Set(measured.filter((row) => !isSound(row)).map((row) => keyOf(row, identity))).size,
  };
}
