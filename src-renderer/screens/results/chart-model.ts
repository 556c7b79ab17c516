import { formatBytes, formatDuration, groupBy, plural } from '$contract/common';
import { describeIndices, formatNumber, meanAndDeviation, numberIn } from '$contract/sweeps';
import { ALL, keyOf, textOf, valuesOf, type ChartSetup, type Row, type Variable } from './chart-choices';

const MOST_LINES = 60;

export interface ChartPoint {
  x: string;
  mean: number;
  /** The sample standard deviation; 0 for a single value. */
  spread: number;
  count: number;
  /** The first that it stands for. */
  row: Row;
}

export interface ChartModel {
  setup: ChartSetup;
  title: string;
  /** The values along the axis, in order. */
  xs: string[];
  lines: { label: string; points: ChartPoint[] }[];
  /** In a scaling study. */
  ideal?: { x: number; y: number }[];
  best: { row: Row; x: string; y: number; line: string } | null;
  notes: string[];
}

export function formatValue({ fact, name }: Pick<Variable, 'fact' | 'name'>, value: number): string {
  if (fact === 'peakMemoryBytes' || name === 'bytes') return formatBytes(value);
  if (fact === 'runSeconds' && value >= 60) return formatDuration(value);
  return formatNumber(value);
}

function pointOf(x: string, rows: [Row, ...Row[]], y: Variable): ChartPoint {
  const { mean, deviation } = meanAndDeviation(rows.map((row) => Number(row[y.index])));
  return { x, mean, spread: deviation ?? 0, count: rows.length, row: rows[0] };
}

/** Runs that have a curve each are compared where it ends. For message sizes, that is the largest of all. */
function bestRow({ x, y, best, identity }: ChartSetup, rows: Row[], lastX: string | undefined): Row | undefined {
  const isCurve = x.role === 'key' || x.role === 'value';
  const ends = isCurve
    ? [...groupBy(rows, (row) => keyOf(row, identity)).values()].flatMap((own) => own.slice(-1))
    : rows;
  const sign = best === 'lowest' ? 1 : -1;
  return (x.name === 'bytes' ? rows.filter((row) => textOf(row, x) === lastX) : ends).reduce<Row | undefined>(
    (winner, row) => (winner && sign * Number(winner[y.index]) <= sign * Number(row[y.index]) ? winner : row),
    undefined,
  );
}

/** The mean and spread of the value at each x of each line. */
export function chartModel(setup: ChartSetup): ChartModel {
  const { x, y, series, logX, logY, kind, filters } = setup;
  const withX = setup.rows.filter((row) => (x.numeric ? numberIn(row[x.index]) !== null : row[x.index] !== null));
  const fitsAxes = (row: Row): boolean =>
    kind === 'heat' || !((logX && Number(row[x.index]) <= 0) || (logY && Number(row[y.index]) <= 0));
  const rows = withX.filter(fitsAxes);
  const xs = valuesOf(rows, x);
  const order = new Map(xs.map((value, index) => [value, index]));
  const labelOf = (row: Row): string =>
    series.map((variable) => (series.length > 1 ? `${variable.name}=` : '') + textOf(row, variable)).join(' ');
  const groups = groupBy(rows, labelOf);
  const labels = series.length === 1 && series[0] ? valuesOf(rows, series[0]) : [...groups.keys()];
  const lines = labels.slice(0, kind === 'heat' ? undefined : MOST_LINES).map((label) => ({
    label,
    points: [...groupBy(groups.get(label) ?? [], (row) => keyOf(row, [x, ...setup.configuration])).values()]
      .map((same) => pointOf(textOf(same[0], x), same, y))
      .sort((a, b) => (order.get(a.x) ?? 0) - (order.get(b.x) ?? 0)),
  }));
  const winner = setup.best === null ? undefined : bestRow(setup, rows, xs.at(-1));
  const most = lines.reduce(
    (count, { points }) => points.reduce((inner, point) => Math.max(inner, point.count), count),
    0,
  );
  const where = filters.map(({ variable, chosen }) =>
    chosen === ALL ? `mean over ${variable.name}` : `${variable.name}=${chosen}`,
  );
  return {
    setup,
    title: [`${y.name} against ${x.name}${kind === 'heat' ? ` and ${series[0]?.name ?? ''}` : ''}`, ...where].join(
      ', ',
    ),
    xs,
    lines,
    best: winner ? { row: winner, x: textOf(winner, x), y: Number(winner[y.index]), line: labelOf(winner) } : null,
    notes: [
      ...(series.some(({ fact }) => fact === 'revision') ? ['Runs of different scripts or files are kept apart.'] : []),
      ...(setup.wordRuns.length > 0
        ? [
            `Left out, as nan or another word: ${plural(setup.wordRuns.length, 'run')} (${describeIndices(setup.wordRuns.slice(0, 12))}).`,
          ]
        : []),
      ...(withX.length < setup.rows.length
        ? [`Rows without ${x.name} are left out; chart them against something else.`]
        : []),
      ...(most > 1 ? [`${kind === 'heat' ? 'Means' : 'Mean and standard deviation'} of up to ${most} values.`] : []),
      ...(rows.length < withX.length ? ['A log axis leaves out what is zero or less.'] : []),
      ...(lines.length < labels.length ? [`The first ${lines.length} of ${labels.length} lines.`] : []),
    ],
  };
}
