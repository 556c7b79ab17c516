import type { Spread } from './percentile';
import type { SampleRows } from './sample-rows';

/** One metric over a run of samples. Those of neighbouring runs add up. */
export interface Digest {
  count: number;
  sum: number;
  min: number;
  max: number;
  /** The area under its line, gaps left out. */
  area: number;
  spread: Spread;
  /** Time and value in turn: the lowest and the highest sample of each stride, and NaN in a gap. */
  outline: Float64Array;
}

export interface Run {
  rows: SampleRows;
  /** The rows from `start` to before `end`. */
  start: number;
  end: number;
  /** Whether the line from the row before `start` belongs to the run. */
  isLinked: boolean;
  /** The rows that follow a pause, in order. */
  pauses: number[];
  stride: number;
}

/** `values` is room for the run's values, and becomes its spread. */
export function digest(run: Run, column: number, values = new Float64Array(run.end - run.start)): Digest {
  const { rows, start, end, pauses, stride } = run;
  const { cells, width } = rows;
  const outline: number[] = [];
  const mark = (row: number) => outline.push(rows.timeAt(row), cells[row * width + column] ?? NaN);
  const markGap = (row: number): void => {
    if (!Number.isNaN(outline.at(-1)))
      outline.push((rows.timeAt(Math.floor(row)) + rows.timeAt(Math.ceil(row))) / 2, NaN);
  };
  let count = 0;
  let sum = 0;
  let area = 0;
  let min = Infinity;
  let max = -Infinity;
  let lastTime = rows.timeAt(start - 1);
  let last = run.isLinked ? (cells[(start - 1) * width + column] ?? NaN) : NaN;
  let nextPause = pauses.findIndex((row) => row >= start);
  let pause = pauses[nextPause] ?? -1;
  for (let first = start; first < end; first += stride) {
    let low = Infinity;
    let high = -Infinity;
    let lowRow = -1;
    let highRow = -1;
    // A gap at the row's own time is a missing value, and half a row earlier a pause.
    let gap = -1;
    for (let row = first, stop = Math.min(end, first + stride); row < stop; row += 1) {
      const time = cells[row * width] ?? NaN;
      const value = cells[row * width + column] ?? NaN;
      if (row === pause) {
        pause = pauses[++nextPause] ?? -1;
        last = NaN;
        if (gap < 0) gap = row - 0.5;
      }
      if (Number.isFinite(value)) {
        if (value < low) {
          low = value;
          lowRow = row;
        }
        if (value >= high) {
          high = value;
          highRow = row;
        }
        if (Number.isFinite(last)) area += (value + last) * (time - lastTime);
        sum += value;
        values[count++] = value;
      } else if (gap < 0) gap = row;
      last = value;
      lastTime = time;
    }
    min = Math.min(min, low);
    max = Math.max(max, high);
    const early = Math.min(lowRow, highRow);
    const late = Math.max(lowRow, highRow);
    if (gap >= 0 && (early < 0 || gap < early)) markGap(gap);
    if (early < 0) continue;
    mark(early);
    if (gap > early && gap < late) markGap(gap);
    if (late > early) mark(late);
    if (gap > late) markGap(gap);
  }
  const spread = { values: values.subarray(0, count), counts: null };
  return { count, sum, min, max, area: area / 2, spread, outline: new Float64Array(outline) };
}
