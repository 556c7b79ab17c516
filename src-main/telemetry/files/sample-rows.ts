import type { DuckDBConnection, DuckDBDoubleVector } from '@duckdb/node-api';
import { sqlPath, sqlText } from './database';

/** The samples of one stream, row after row: the time, then each metric. NaN is a missing value. */
export class SampleRows {
  cells = new Float64Array(0);
  length = 0;

  constructor(readonly width: number) {}

  timeAt(row: number): number {
    return this.cells[row * this.width] ?? NaN;
  }

  add(columns: Float64Array[], row: number): void {
    const { width } = this;
    const start = this.length * width;
    if (start === this.cells.length) {
      const larger = new Float64Array(Math.max(64 * width, start * 2));
      larger.set(this.cells);
      this.cells = larger;
    }
    const { cells } = this;
    for (let column = 0; column < width; column += 1) cells[start + column] = columns[column]?.[row] ?? NaN;
    this.length += 1;
  }

  dropBefore(row: number): void {
    this.cells.copyWithin(0, row * this.width, this.length * this.width);
    this.length -= row;
  }

  /** The first row whose time passes a test that later ones pass too; `length` if none does. */
  firstWhere(passes: (time: number) => boolean): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (passes(this.timeAt(middle))) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

/** A Parquet file of samples, with the values of its `stream` column. */
export interface SampleStore {
  path: string;
  keys: string[];
  metricCount: number;
}

/** Hands over the rows in the file's order, some thousands at a time, with each one's place among the keys, or -1. */
export async function scanSamples(
  connection: DuckDBConnection,
  { path, keys, metricCount }: SampleStore,
  condition: string,
  take: (columns: Float64Array[], keyPlaces: Float64Array) => void,
): Promise<void> {
  const values = Array.from({ length: metricCount }, (_, at) => `coalesce(m${at}, 'nan'::DOUBLE)`);
  const result = await connection.stream(`SELECT t, ${values.join(', ')},
      coalesce(enum_code(stream::ENUM(${keys.map(sqlText).join(', ')}))::DOUBLE, -1)
    FROM read_parquet(${sqlPath(path)}, hive_partitioning = false) WHERE ${condition}`);
  for await (const chunk of result) {
    // The library's getter for single cells would take longer than all the rest.
    const column = (at: number) => (chunk.getColumnVector(at) as DuckDBDoubleVector)['items'] as Float64Array;
    take(
      Array.from({ length: metricCount + 1 }, (_, at) => column(at)),
      column(metricCount + 1),
    );
  }
}
