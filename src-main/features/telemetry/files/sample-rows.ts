import { sqlText, withDatabase } from './database';

const END = -2;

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

/** Gets rows in order, some thousands at a time: times and metrics by column, and each row's place among the keys, or -1. */
export type TakeRows = (columns: Float64Array[], keyIndices: Float64Array) => void;

/** `keys` are all the values of the relation's `stream`. A scan that is given up leaves its connection unusable, so it has its own. */
export function scanRelation(rows: string, keys: string[], metricCount: number, take: TakeRows): Promise<void> {
  return withDatabase(async (connection) => {
    const { DuckDBDoubleVector } = await import('@duckdb/node-api');
    await connection.run(`SET streaming_buffer_size = '32MB'`);
    const names = ['t', ...Array.from({ length: metricCount }, (_, at) => `m${at}`)];
    const key = `(CASE WHEN t IS NOT NULL THEN stream END)::ENUM(${keys.map(sqlText).join(', ')})`;
    // A streamed result that is broken off may just end, so a last row vouches for it.
    const result = await connection.stream(`
    SELECT ${names.map((name) => `coalesce(${name}, 'nan'::DOUBLE)`).join(', ')}, coalesce(enum_code(${key})::DOUBLE, -1)
    FROM ${rows} UNION ALL SELECT ${names.map(() => '0').join(', ')}, ${END}`);
    let isWhole = false;
    for await (const chunk of result) {
      // The library's getter for single cells would take longer than all the rest.
      const column = (at: number): Float64Array => {
        const vector = chunk.getColumnVector(at);
        if (vector instanceof DuckDBDoubleVector) return vector['items'] as Float64Array;
        throw new Error('A column of samples does not hold numbers.');
      };
      const keyIndices = column(names.length);
      isWhole = keyIndices.at(-1) === END;
      take(
        names.map((_, at) => column(at)),
        isWhole ? keyIndices.subarray(0, -1) : keyIndices,
      );
    }
    if (!isWhole) throw new Error('Reading the samples stopped before their end.');
  });
}
