import { open } from 'node:fs/promises';
import { inputError, plural } from '../../../contract/common';
import { rangeOf, type MetricName } from '../../../contract/telemetry';
import type { Loading } from '../loading';
import { digest, type Digest } from './digest';
import type { Imported } from './import-samples';
import { binned } from './percentile';
import { SampleRows, type TakeRows } from './sample-rows';
import { BlockWriter, type Block } from './sample-store';
import { nameOf, type StreamName } from './stream-names';

const MOST_STREAMS = 20_000;
/** With at most about this many segments, the overview of any file fits in some tens of megabytes. */
const SEGMENTS = { most: 600, leastRows: 4096, strides: 64 };
/** A pause is this many times the usual step. */
const PAUSE_STEPS = 5;

/** Consecutive samples of a stream: those after `from`, up to `to`. Only the first segment has samples at its `from`. */
export interface Segment {
  from: number;
  to: number;
  block: Block;
  samples: number;
  /** The times of the samples that follow a pause. */
  pauseEnds: number[];
  digests: Digest[];
}

/** Enough of a file to answer for long ranges without reading their samples. */
export interface Overview extends Pick<Imported, 'metrics' | 'clock' | 'notes'> {
  skippedRows: number;
  stride: number;
  streams: { name: StreamName; segments: Segment[] }[];
}

/** The rows that follow a step far longer than the usual one, or one of the `breaks`. A new, slower pace is no pause. */
function findPauses(rows: SampleRows, end: number, breaks: number[]): number[] {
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
    if (rows.timeAt(row) - rows.timeAt(row - 1) > longest && !keepsPace(row)) pauses.add(row);
  }
  return [...pauses].sort((a, b) => a - b);
}

/** A stream goes back in time. */
export class OutOfOrder extends Error {}

export interface SampleSource {
  /** A key is there by the time that a row refers to it. */
  keys: string[];
  /** It may be an estimate. */
  rowCount: number;
  scan(take: TakeRows): Promise<void>;
}

interface OpenStream {
  name: StreamName;
  segments: Segment[];
  rows: SampleRows;
  last: number;
}

/** Sorts rows into their streams, and closes a segment whenever one has enough. */
class Segmenter {
  /** By name: keys that differ only in blanks or quotes are one stream. */
  readonly streams = new Map<string, OpenStream>();
  skippedRows = 0;
  private readonly byKey: OpenStream[] = [];
  private readonly breaks: number[] = [];
  private buffer = new Float64Array(0);

  constructor(
    private readonly nameAt: (keyIndex: number) => StreamName,
    private readonly stride: number,
    private readonly writer: BlockWriter,
  ) {}

  take(columns: Float64Array[], keyIndices: Float64Array): void {
    const times = columns[0] as Float64Array;
    const enough = this.stride * SEGMENTS.strides;
    for (let row = 0; row < keyIndices.length; row += 1) {
      const time = times[row] as number;
      const index = (keyIndices[row] as number) | 0;
      if (Number.isNaN(time)) this.skippedRows += 1;
      else if (index < 0) this.breaks.push(time);
      else {
        const stream = this.byKey[index] ?? this.open(index, columns.length);
        if (time < stream.last) throw new OutOfOrder();
        if (stream.rows.length > enough && time > stream.last) this.close(stream);
        stream.rows.add(columns, row);
        stream.last = time;
      }
    }
  }

  close({ rows, segments }: OpenStream): void {
    // A later segment starts with the last row of the one before.
    const [start, end] = [Math.min(1, segments.length), rows.length];
    if (this.buffer.length < end) this.buffer = new Float64Array(end * 2);
    const run = {
      rows,
      start,
      end,
      isLinked: start > 0,
      pauses: findPauses(rows, end, this.breaks),
      stride: this.stride,
    };
    const digests = Array.from({ length: rows.width - 1 }, (_, at) => {
      const found = digest(run, at + 1, this.buffer);
      return { ...found, spread: binned([found.spread]) };
    });
    const pauseEnds = run.pauses.map((row) => rows.timeAt(row));
    const block = this.writer.write(rows, start, end);
    segments.push({ from: rows.timeAt(0), to: rows.timeAt(end - 1), block, samples: end - start, pauseEnds, digests });
    rows.dropBefore(end - 1);
  }

  private open(index: number, width: number): OpenStream {
    const name = this.nameAt(index);
    const stream = this.streams.get(JSON.stringify(name)) ?? {
      name,
      segments: [],
      rows: new SampleRows(width),
      last: -Infinity,
    };
    this.streams.set(JSON.stringify(name), stream);
    return (this.byKey[index] = stream);
  }
}

/** Gives how many values it has made missing. The first column is the time. */
function blankOutOfRange(metrics: MetricName[], columns: Float64Array[], rows: number): number {
  let count = 0;
  for (const [index, metric] of metrics.entries()) {
    const [values, [least, most]] = [columns[index + 1] as Float64Array, rangeOf(metric)];
    for (let row = 0; row < rows; row += 1) {
      if (!((values[row] as number) < least || (values[row] as number) > most)) continue;
      values[row] = NaN;
      count += 1;
    }
  }
  return count;
}

/** Reads the samples once through, and writes them to `path` segment by segment. */
export async function makeOverview(
  source: SampleSource,
  imported: Imported,
  { path, name: fileName }: { path: string; name: string },
  loading: Loading,
): Promise<Overview> {
  const { metrics, clock, notes, parts, cutRows } = imported;
  const { keys, rowCount } = source;
  if (keys.length > MOST_STREAMS) throw tooMany(fileName);
  const stride = Math.ceil(Math.max(SEGMENTS.leastRows, rowCount / SEGMENTS.most) / SEGMENTS.strides);
  const file = await open(path, 'w');
  try {
    const segmenter = new Segmenter(
      (index) => nameOf(keys[index] ?? '', parts, fileName),
      stride,
      new BlockWriter(file.fd),
    );
    let [done, outOfRange] = [0, 0];
    await source.scan((columns, keyIndices) => {
      loading.signal.throwIfAborted();
      loading.report(`Reading ${fileName}`, Math.min(1, (done += keyIndices.length) / rowCount));
      if (keys.length > MOST_STREAMS) throw tooMany(fileName);
      outOfRange += blankOutOfRange(metrics, columns, keyIndices.length);
      segmenter.take(columns, keyIndices);
    });
    for (const stream of segmenter.streams.values()) segmenter.close(stream);
    const streams = [...segmenter.streams.values()].map(({ name, segments }) => ({ name, segments }));
    const left =
      outOfRange > 0 ? [`Left out, as outside the range of their unit: ${plural(outOfRange, 'value')}.`] : [];
    return {
      metrics,
      clock,
      notes: [...notes, ...left],
      skippedRows: segmenter.skippedRows + cutRows,
      stride,
      streams,
    };
  } finally {
    await file.close();
  }
}

const tooMany = (fileName: string) =>
  inputError(`${fileName} has more than ${MOST_STREAMS} GPUs, nodes, steps or tasks, which is the limit.`);
