import { digest, type Digest } from './digest';
import type { RowSink } from './line-parser';
import type { Plan } from './plan';
import { SampleRows } from './sample-rows';
import type { Block, BlockWriter } from './sample-store';

export const STRIDES_PER_SEGMENT = 64;
/** A pause is this many times the usual step. */
const PAUSE_STEPS = 5;

/** Consecutive samples of a stream. Each segment but the first starts with the last row of the one before, at `from`. */
export interface Segment {
  from: number;
  to: number;
  block: Block;
  /** Without that row. */
  samples: number;
  /** The rows that follow a pause. */
  pauses: number[];
  digests: Digest[];
}

export interface OpenStream {
  /** The rows that are in no segment yet, after the last that is if `isLinked`. */
  rows: SampleRows;
  isLinked: boolean;
  segments: Segment[];
  /** The rows that would have made the first segment, where earlier ones may come from another thread. */
  head: Float64Array[] | null;
  lastTime: number;
  /** Once a stream goes back in time, its segments only store its rows until they are sorted. */
  isInOrder: boolean;
}

/** The rows that follow a step far longer than the usual one, or one of the `breaks`. A new, slower pace is no pause. */
function findPauses(rows: SampleRows, breaks: number[]): number[] {
  const [times, end] = [rows.column(0), rows.length];
  const stepTo = (row: number): number => (row > 0 && row < rows.length ? rows.timeAt(row) - rows.timeAt(row - 1) : 0);
  const keepsPace = (row: number): boolean => {
    const isAlike = (offset: number): boolean => Math.abs(stepTo(row + offset) - stepTo(row)) < stepTo(row) / 4;
    return (isAlike(1) && (isAlike(2) || isAlike(-1))) || (isAlike(-1) && isAlike(-2));
  };
  const steps: number[] = [];
  // Some hundred steps tell the usual one. The hop is odd, so as not to fall in with rows that come in pairs.
  for (let row = 1; row < end; row += (end >> 8) | 1) if (stepTo(row) > 0) steps.push(stepTo(row));
  const longest = PAUSE_STEPS * (new Float64Array(steps).sort()[(steps.length - 1) >> 1] ?? Infinity);
  const pauses = new Set(
    breaks.map((time) => rows.firstWhere((other) => other >= time)).filter((row) => row > 0 && row < end),
  );
  for (let row = 1; row < end; row += 1) {
    if ((times[row] as number) - (times[row - 1] as number) > longest && !keepsPace(row)) pauses.add(row);
  }
  return [...pauses].sort((a, b) => a - b);
}

/** Sorts rows into their streams, and closes a segment whenever one has enough. */
export class Segmenter implements RowSink {
  readonly streams: (OpenStream | undefined)[] = [];
  /** The times of rows that mark a gap. */
  readonly breaks: number[] = [];
  skippedRows = 0;
  outOfRange = 0;
  private readonly ranges: Float64Array;

  constructor(
    private readonly plan: Plan,
    private readonly writer: BlockWriter,
    private readonly keepsHeads: boolean,
  ) {
    this.ranges = Float64Array.from(plan.metrics.flatMap(({ range }) => range));
  }

  add(row: Float64Array, key: number): void {
    const { ranges } = this;
    for (let at = 0, column = 1; at < ranges.length; at += 2, column += 1) {
      if (!((row[column] as number) < (ranges[at] as number) || (row[column] as number) > (ranges[at + 1] as number)))
        continue;
      row[column] = NaN;
      this.outOfRange += 1;
    }
    const stream = this.streams[key] ?? this.open(key);
    const time = row[0] as number;
    if (time < stream.lastTime) stream.isInOrder = false;
    if (stream.rows.length > this.plan.stride * STRIDES_PER_SEGMENT) this.close(stream);
    stream.rows.add(row);
    stream.lastTime = time;
  }

  pause(seconds: number): void {
    this.breaks.push(seconds);
  }

  skip(): void {
    this.skippedRows += 1;
  }

  open(key: number): OpenStream {
    const rows = new SampleRows(this.plan.metrics.length + 1);
    return (this.streams[key] = {
      rows,
      isLinked: false,
      segments: [],
      head: null,
      lastTime: -Infinity,
      isInOrder: true,
    });
  }

  close(stream: OpenStream): void {
    const { rows, isLinked, isInOrder } = stream;
    const [start, end] = [isLinked ? 1 : 0, rows.length];
    if (this.keepsHeads && !isLinked) stream.head = rows.copy();
    else if (end > start) {
      const pauses = isInOrder ? findPauses(rows, this.breaks) : [];
      const run = { rows, start, end, isLinked, pauses, stride: this.plan.stride };
      const digests = isInOrder ? this.plan.metrics.map(({ name }, at) => digest(run, at + 1, name, false)) : [];
      const [from, to] = [rows.timeAt(0), rows.timeAt(end - 1)];
      stream.segments.push({ from, to, block: this.writer.write(rows), samples: end - start, pauses, digests });
    }
    rows.keepLast();
    stream.isLinked = true;
  }
}
