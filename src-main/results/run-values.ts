import { z } from 'zod';
import type { ResultCell } from '../contract/results';
import type { Format, Row } from './formats/format';

const MAX_COLUMNS = 200;
const MAX_TEXT_LENGTH = 500;
const MAX_SHAPES = 8;

const cellSchema = z.union([z.string(), z.number(), z.null()]);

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
    }),
  ),
  /** Each starts with its number among all the rows, from 1. */
  rows: z.custom<ResultCell[][]>((rows) => Array.isArray(rows) && rows.every(Array.isArray)),
  rowCount: z.int(),
});
export type RunValues = z.output<typeof runValuesSchema>;

interface Kept {
  seen: number;
  stride: number;
  rows: ResultCell[][];
  last: ResultCell[];
}

/** Gathers rows in bounded memory. A long table is cut off, and a long series is thinned evenly. */
export class ValueGatherer {
  rowCount = 0;
  private readonly columns = new Map<string, RunValues['columns'][number] & { place: number }>();
  /** By the names that the rows have, so that a rare line is not thinned along with a frequent one. */
  private readonly kept = new Map<string, Kept>();

  constructor(
    private readonly format: Pick<Format, 'kind' | 'keys'>,
    private readonly maxRows: number,
  ) {}

  add(row: Row): void {
    const cells: ResultCell[] = [(this.rowCount += 1)];
    for (const [name, given] of row) {
      const cell = typeof given === 'string' ? given.slice(0, MAX_TEXT_LENGTH) : given;
      const column = this.columns.get(name) ?? {
        name,
        count: 0,
        last: null,
        min: null,
        max: null,
        place: this.columns.size + 1,
      };
      if (column.place > MAX_COLUMNS) continue;
      this.columns.set(name, column);
      cells[column.place] = cell;
      if (cell === null) continue;
      column.count += 1;
      column.last = cell;
      if (typeof cell === 'number')
        [column.min, column.max] = [Math.min(cell, column.min ?? cell), Math.max(cell, column.max ?? cell)];
    }
    if (cells.length > 1) this.keep(cells, this.format.kind === 'series' ? [...row.keys()].join() : '');
  }

  values(): RunValues {
    const rows = [...this.kept.values()].flatMap(({ rows: some, last }) =>
      this.format.kind === 'table' || some.at(-1) === last ? some : [...some, last],
    );
    return {
      kind: this.format.kind,
      keys: this.format.keys.filter((key) => this.columns.has(key)),
      columns: [...this.columns.values()].map(({ place: _place, ...column }) => column),
      rows: rows
        .map((cells) => Array.from(cells, (cell?: ResultCell) => cell ?? null))
        .sort((a, b) => Number(a[0]) - Number(b[0])),
      rowCount: this.rowCount,
    };
  }

  private keep(cells: ResultCell[], shape: string): void {
    const key = this.kept.has(shape) || this.kept.size < MAX_SHAPES ? shape : '';
    const kept = this.kept.get(key) ?? { seen: 0, stride: 1, rows: [], last: cells };
    this.kept.set(key, kept);
    if (kept.rows.length >= this.maxRows) {
      if (this.format.kind === 'table') return;
      kept.rows = kept.rows.filter((_, place) => place % 2 === 0);
      kept.stride *= 2;
    }
    if (kept.seen % kept.stride === 0) kept.rows.push(cells);
    kept.seen += 1;
    kept.last = cells;
  }
}
