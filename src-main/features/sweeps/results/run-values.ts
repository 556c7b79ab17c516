import { z } from 'zod';
import type { ResultCell } from '../../../contract/sweeps';
import { MAX_COLUMNS, type Format, type Row } from './formats/format';
import { Steps, type Cell, type Step } from './steps';

const MAX_TEXT_LENGTH = 500;
const MAX_SHAPES = 8;

const cellSchema = z.union([z.string(), z.number(), z.null()]);
const rowsSchema = z.custom<ResultCell[][]>((rows) => Array.isArray(rows) && rows.every(Array.isArray));

/** What was read from one run's output. */
export const runValuesSchema = z.object({
  kind: z.enum(['table', 'series']),
  keys: z.array(z.string()),
  /** Exact over all rows, also where `rows` holds only some. */
  columns: z.array(
    z.object({
      name: z.string(),
      count: z.int(),
      last: cellSchema,
      min: z.number().nullable(),
      max: z.number().nullable(),
      /** The places in `steps` at which those two were first printed. */
      minAt: z.int().optional(),
      maxAt: z.int().optional(),
      /** Set if it was printed once and apart from every series, so that it speaks of the whole run. */
      isOfRun: z.literal(true).optional(),
    }),
  ),
  /** Each starts with its number among all the rows, from 1. */
  rows: rowsSchema,
  /** Laid out as the rows are. Format 1 had none. */
  steps: rowsSchema.optional(),
  rowCount: z.int(),
  /** Set if it had more names than are kept. */
  lacksNames: z.literal(true).optional(),
  /** Set if a file could be read only up to a fault in it. */
  isDamaged: z.literal(true).optional(),
});
export type RunValues = z.output<typeof runValuesSchema>;

interface Column extends Pick<RunValues['columns'][number], 'name' | 'count' | 'last' | 'min' | 'max'> {
  position: number;
  /** The names of the first row that had it. */
  companions: string[];
  minStep?: Step;
  maxStep?: Step;
}

interface Kept {
  seen: number;
  stride: number;
  rows: ResultCell[][];
  last: ResultCell[];
}

/** Gathers rows in bounded memory. A long table is cut off, and a long series is thinned evenly. */
export class ValueGatherer {
  rowCount = 0;
  private readonly columns = new Map<string, Column>();
  private readonly steps = new Steps();
  private lacksNames = false;
  /** By the names that the rows have, so that a rare line is not thinned along with a frequent one. */
  private readonly kept = new Map<string, Kept>();

  constructor(
    private readonly format: Pick<Format, 'kind' | 'keys'>,
    private readonly maxRows: number,
  ) {}

  add(row: Row): void {
    const cells: ResultCell[] = [(this.rowCount += 1)];
    const filled: (Cell & { column: Column })[] = [];
    for (const [name, given] of row) {
      const value = typeof given === 'string' ? given.slice(0, MAX_TEXT_LENGTH) : given;
      const column = this.columns.get(name) ?? this.newColumn(name, row);
      if (!column) continue;
      cells[column.position] = value;
      if (value !== null) filled.push({ name, position: column.position, value, column });
    }
    const step = this.steps.stepOf(filled);
    for (const { column, value } of filled) {
      column.count += 1;
      column.last = value;
      if (typeof value !== 'number') continue;
      if (value < (column.min ?? Infinity)) [column.min, column.minStep] = [value, step];
      if (value > (column.max ?? -Infinity)) [column.max, column.maxStep] = [value, step];
    }
    if (cells.length > 1) this.keep(cells, this.format.kind === 'series' ? [...row.keys()].join() : '');
  }

  values(): RunValues {
    const rows = [...this.kept.values()].flatMap(({ rows: some, last }) =>
      this.format.kind === 'table' || some.at(-1) === last ? some : [...some, last],
    );
    const all = [...this.columns.values()];
    const steps = [...new Set(all.flatMap(({ minStep, maxStep }) => (minStep && maxStep ? [minStep, maxStep] : [])))];
    const whole = (cells: ResultCell[]): ResultCell[] => Array.from(cells, (cell?: ResultCell) => cell ?? null);
    return {
      kind: this.format.kind,
      keys: this.format.keys.filter((key) => this.columns.has(key)),
      columns: all.map(({ position: _index, companions, minStep, maxStep, ...column }) => ({
        ...column,
        ...(minStep && maxStep && { minAt: steps.indexOf(minStep), maxAt: steps.indexOf(maxStep) }),
        ...(companions.every((name) => (this.columns.get(name)?.count ?? 0) <= 1) && { isOfRun: true as const }),
      })),
      rows: rows.map(whole).sort((a, b) => Number(a[0]) - Number(b[0])),
      steps: steps.map(whole),
      rowCount: this.rowCount,
      ...(this.lacksNames && { lacksNames: true }),
    };
  }

  private newColumn(name: string, row: Row): Column | null {
    this.lacksNames = this.columns.size === MAX_COLUMNS;
    if (this.lacksNames) return null;
    const companions = row.size > MAX_COLUMNS ? [name] : [...row.keys()];
    const column = { name, count: 0, last: null, min: null, max: null, position: this.columns.size + 1, companions };
    this.columns.set(name, column);
    return column;
  }

  private keep(cells: ResultCell[], shape: string): void {
    const key = this.kept.has(shape) || this.kept.size < MAX_SHAPES ? shape : '';
    const kept = this.kept.get(key) ?? { seen: 0, stride: 1, rows: [], last: cells };
    this.kept.set(key, kept);
    if (kept.rows.length >= this.maxRows) {
      if (this.format.kind === 'table') return;
      kept.rows = kept.rows.filter((_, index) => index % 2 === 0);
      kept.stride *= 2;
    }
    if (kept.seen % kept.stride === 0) kept.rows.push(cells);
    kept.seen += 1;
    kept.last = cells;
  }
}

/** Finds the steps of values that format 1 stored, as far as the rows that it kept have the extremes. */
export function withSteps(values: RunValues): RunValues {
  if (values.steps) return values;
  const gatherer = new ValueGatherer(values, values.rows.length);
  gatherer.add(new Map(values.columns.map(({ name }) => [name, null])));
  for (const cells of values.rows)
    gatherer.add(
      new Map(
        values.columns.flatMap(({ name }, index) =>
          cells[index + 1] == null ? [] : [[name, cells[index + 1] ?? null]],
        ),
      ),
    );
  const { columns: found, steps } = gatherer.values();
  const columns = values.columns.map((column, index) => ({
    ...column,
    minAt: found[index]?.min === column.min ? found[index].minAt : undefined,
    maxAt: found[index]?.max === column.max ? found[index].maxAt : undefined,
    ...(column.count === 1 && { isOfRun: true as const }),
  }));
  return { ...values, columns, steps };
}
