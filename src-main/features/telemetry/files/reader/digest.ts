import type { MetricName } from '../../../../contract/telemetry';
import { binned, type Spread } from './percentile';
import type { SampleRows } from './sample-rows';

/** One metric over a run of samples. Those of neighbouring runs add up. */
export interface Digest {
  count: number;
  sum: number;
  min: number;
  max: number;
  /** For power, the area under its line, gaps left out. */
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

/** What one look at each value gives. */
export function outlineOf(run: Run, column: number): Omit<Digest, 'area' | 'spread'> {
  const { rows, start, end, pauses, stride } = run;
  const [times, values] = [rows.column(0), rows.column(column)];
  const outline: number[] = [];
  const mark = (row: number) => outline.push(times[row] as number, values[row] as number);
  const markGap = (row: number): void => {
    if (!Number.isNaN(outline.at(-1)))
      outline.push((rows.timeAt(Math.floor(row)) + rows.timeAt(Math.ceil(row))) / 2, NaN);
  };
  let missing = 0;
  let sum = 0;
  let min = Infinity;
  let max = -Infinity;
  let nextPause = 0;
  for (let first = start; first < end; first += stride) {
    const stop = Math.min(end, first + stride);
    let low = Infinity;
    let high = -Infinity;
    let lowRow = -1;
    let highRow = -1;
    let missingRow = -1;
    for (let row = first; row < stop; row += 1) {
      const value = values[row] as number;
      if (Number.isNaN(value)) {
        missing += 1;
        if (missingRow < 0) missingRow = row;
        continue;
      }
      if (value < low) {
        low = value;
        lowRow = row;
      }
      if (value >= high) {
        high = value;
        highRow = row;
      }
      sum += value;
    }
    while (nextPause < pauses.length && (pauses[nextPause] as number) < first) nextPause += 1;
    const pause = nextPause < pauses.length ? (pauses[nextPause] as number) : stop;
    // A gap at the row's own time is a missing value, and half a row earlier a pause.
    const gap = pause < stop && (missingRow < 0 || pause <= missingRow) ? pause - 0.5 : missingRow;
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
  return { count: end - start - missing, sum, min, max, outline: new Float64Array(outline) };
}

function areaOf({ rows, start, end, isLinked, pauses }: Run, column: number): number {
  const [times, values] = [rows.column(0), rows.column(column)];
  let area = 0;
  let row = isLinked ? start : start + 1;
  for (const stop of [...pauses.filter((pause) => pause >= row && pause < end), end]) {
    for (; row < stop; row += 1) {
      const strip =
        ((values[row] as number) + (values[row - 1] as number)) * ((times[row] as number) - (times[row - 1] as number));
      if (!Number.isNaN(strip)) area += strip;
    }
    row += 1;
  }
  return area / 2;
}

/** `isExact` keeps each value for the percentile, and not only a histogram. */
export function digest(run: Run, column: number, metric: MetricName, isExact: boolean): Digest {
  const values = run.rows.column(column).subarray(run.start, run.end);
  return {
    ...outlineOf(run, column),
    area: metric === 'powerWatts' ? areaOf(run, column) : 0,
    spread: isExact ? { values: values.slice(), counts: null } : binned([{ values, counts: null }]),
  };
}
