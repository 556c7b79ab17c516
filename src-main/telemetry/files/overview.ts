import type { DuckDBConnection } from '@duckdb/node-api';
import { inputError } from '../../contract/problem';
import type { Loading } from '../loading';
import { sqlPath } from './database';
import { digest, type Digest } from './digest';
import { rewrite, type Imported } from './import-samples';
import { binned } from './percentile';
import { SampleRows, scanSamples, type SampleStore } from './sample-rows';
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
  samples: number;
  /** The times of the samples that follow a pause. */
  pauseEnds: number[];
  digests: Digest[];
}

/** Enough of a file to answer for long ranges without reading their samples. */
export interface Overview extends Pick<Imported, 'metrics' | 'clock' | 'notes'> {
  skippedRows: number;
  stride: number;
  keys: string[];
  /** Keys that differ only in blanks or quotes are one stream. */
  streamOfKey: number[];
  streams: { name: StreamName; segments: Segment[] }[];
}

/** The rows that follow a step far longer than the usual one, or one of the `breaks`. A new, slower pace is no pause. */
function findPauses(rows: SampleRows, end: number, breaks: number[]): number[] {
  const stepTo = (row: number): number => (row > 0 && row < rows.length ? rows.timeAt(row) - rows.timeAt(row - 1) : 0);
  const steps: number[] = [];
  // Some hundred steps tell the usual one. The hop is odd, so as not to fall in with rows that come in pairs.
  for (let row = 1; row < end; row += (end >> 8) | 1) if (stepTo(row) > 0) steps.push(stepTo(row));
  const longest = PAUSE_STEPS * (new Float64Array(steps).sort()[(steps.length - 1) >> 1] ?? Infinity);
  const pauses = new Set(
    breaks.map((time) => rows.firstWhere((other) => other >= time)).filter((row) => row > 0 && row < end),
  );
  for (let row = 1; row < end; row += 1) {
    const step = stepTo(row);
    if (step <= longest) continue;
    const isAlike = (offset: number): boolean => Math.abs(stepTo(row + offset) - step) < step / 4;
    if (
      ![
        [1, 2],
        [-1, 1],
        [-2, -1],
      ].some((offsets) => offsets.every(isAlike))
    )
      pauses.add(row);
  }
  return [...pauses].sort((a, b) => a - b);
}

class OutOfOrder extends Error {}

async function findSegments(
  connection: DuckDBConnection,
  store: SampleStore,
  streamOfKey: number[],
  stride: number,
  onRows: (count: number) => void,
) {
  const streams = [...new Set(streamOfKey)].map(() => ({
    rows: new SampleRows(store.metricCount + 1),
    segments: [] as Segment[],
    last: -Infinity,
  }));
  const byKey = streamOfKey.map((place) => streams[place]);
  const breaks: number[] = [];
  let room = new Float64Array(0);
  const close = ({ rows, segments }: (typeof streams)[number], end: number): void => {
    // A later segment starts with the last row of the one before.
    const start = Math.min(1, segments.length);
    if (end <= start) return;
    if (room.length < end) room = new Float64Array(end * 2);
    const run = { rows, start, end, isLinked: start > 0, pauses: findPauses(rows, end, breaks), stride };
    const digests = Array.from({ length: store.metricCount }, (_, at) => {
      const found = digest(run, at + 1, room);
      return { ...found, spread: binned([found.spread]) };
    });
    const pauseEnds = run.pauses.map((row) => rows.timeAt(row));
    segments.push({ from: rows.timeAt(0), to: rows.timeAt(end - 1), samples: end - start, pauseEnds, digests });
    rows.dropBefore(end - 1);
  };
  await scanSamples(connection, store, 't IS NOT NULL', (columns, keyPlaces) => {
    const [times] = columns;
    for (let row = 0; row < keyPlaces.length; row += 1) {
      const [time, place] = [times?.[row] ?? NaN, keyPlaces[row] ?? -1];
      const stream = place < 0 ? undefined : byKey[place];
      if (!stream) {
        breaks.push(time);
        continue;
      }
      if (time < stream.last) throw new OutOfOrder();
      if (stream.rows.length > stride * SEGMENTS.strides && time > stream.last) close(stream, stream.rows.length);
      stream.rows.add(columns, row);
      stream.last = time;
    }
    onRows(keyPlaces.length);
  });
  for (const stream of streams) close(stream, stream.rows.length);
  return streams.map(({ segments }) => segments);
}

/** Reads the Parquet file once through, and sorts it first if a stream goes back in time. */
export async function makeOverview(
  connection: DuckDBConnection,
  path: string,
  imported: Imported,
  fileName: string,
  loading: Loading,
): Promise<Overview> {
  const { metrics, clock, notes, parts, cutRows } = imported;
  const counted = await connection.runAndReadAll(
    `SELECT stream, count(t), count(*) FROM read_parquet(${sqlPath(path)}) GROUP BY stream`,
  );
  const groups = counted
    .getRows()
    .map(([key, read, all]) => ({ key, read: Number(read), skipped: Number(all) - Number(read) }));
  const keys = groups.flatMap(({ key, read }) => (typeof key === 'string' && read > 0 ? key : []));
  const total = groups.reduce((sum, { read }) => sum + read, 0);
  const skippedRows = groups.reduce((sum, { skipped }) => sum + skipped, cutRows);
  if (keys.length === 0)
    throw inputError(`No row of ${fileName} could be read as a sample.`, {
      hint: 'Check that its rows fit the names of its columns.',
    });
  if (keys.length > MOST_STREAMS)
    throw inputError(
      `${fileName} has ${keys.length} different values of ${parts.join(', ')}, and the limit is ${MOST_STREAMS}.`,
    );

  const names = new Map<string, { name: StreamName; place: number }>();
  const streamOfKey = keys.map((key) => {
    const name = nameOf(key, parts, fileName);
    const known = names.get(JSON.stringify(name)) ?? { name, place: names.size };
    names.set(JSON.stringify(name), known);
    return known.place;
  });
  const stride = Math.ceil(Math.max(SEGMENTS.leastRows, total / SEGMENTS.most) / SEGMENTS.strides);
  const scan = (): Promise<Segment[][]> => {
    let done = 0;
    return findSegments(connection, { path, keys, metricCount: metrics.length }, streamOfKey, stride, (count) => {
      loading.signal.throwIfAborted();
      loading.report(`Summarising ${fileName}`, (done += count) / total);
    });
  };
  const segments = await scan().catch(async (error: unknown) => {
    if (!(error instanceof OutOfOrder)) throw error;
    await rewrite(connection, path, (source) => `SELECT * FROM ${source} ORDER BY t`);
    notes.push('Some rows go back in time, so all were sorted by their time.');
    return scan();
  });
  const streams = [...names.values()].map(({ name, place }) => ({ name, segments: segments[place] ?? [] }));
  return { metrics, clock, notes, skippedRows, stride, keys, streamOfKey, streams };
}
