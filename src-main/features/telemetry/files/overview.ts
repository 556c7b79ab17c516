import { inputError, plural } from '../../../contract/common';
import type { MetricName } from '../../../contract/telemetry';
import type { Loading } from '../loading';
import type { Import } from './import-samples';
import { lineTooLong } from './plain-text';
import { readInParts, type Segments } from './read-in-parts';
import type { Clock } from './reader/clock';
import { MOST_STREAMS } from './reader/plan';
import { SampleRows } from './reader/sample-rows';
import { BlockWriter } from './reader/sample-store';
import { Segmenter, type Segment } from './reader/segmenter';
import { inTimeOrder } from './sorting';
import { nameOf, tooManyStreams, type StreamName } from './stream-names';

/** Enough of a file to answer for long ranges without reading their samples. */
export interface Overview {
  metrics: MetricName[];
  clock: Clock['kind'] | null;
  notes: string[];
  skippedRows: number;
  stride: number;
  streams: { name: StreamName; segments: Segment[] }[];
}

/** Makes segments of the rows on both sides of each cut between two parts. Gives the streams' keys. */
function joinParts(parts: Awaited<ReturnType<typeof readInParts>>, segmenter: Segmenter): string[] {
  const indices = new Map<string, number>();
  for (const { breaks } of parts) for (const seconds of breaks) segmenter.pause(seconds);
  for (const { streams, segments } of parts) {
    for (const { key, head, tail, isInOrder } of streams) {
      const index = indices.get(key) ?? indices.size;
      indices.set(key, index);
      const stream = segmenter.streams[index] ?? segmenter.open(index);
      stream.isInOrder &&= isInOrder;
      const [rows, row] = [SampleRows.of(head), new Float64Array(head.length)];
      for (let at = 0; at < rows.length; at += 1) segmenter.add(rows.rowAt(at, row), index);
      if (!tail) continue;
      segmenter.close(stream);
      stream.segments = [...stream.segments, ...(segments.get(key) ?? [])];
      stream.rows.replace(tail);
      stream.lastTime = stream.rows.timeAt(stream.rows.length - 1);
    }
  }
  return [...indices.keys()];
}

/** The segments that are finished, with a gap where each thread has got to. */
function unfinishedStreams(soFar: Segments[]): Map<string, Segment[]> {
  const streams = new Map<string, Segment[]>();
  for (const [key, segments] of soFar.flatMap((part) => [...part])) {
    const last = segments.at(-1) as Segment;
    const digests = last.digests.map((each) => ({ ...each, outline: Float64Array.of(...each.outline, last.to, NaN) }));
    if (digests.length > 0)
      streams.set(key, [...(streams.get(key) ?? []), ...segments.slice(0, -1), { ...last, digests }]);
  }
  return streams;
}

/** Reads a file's samples into `folder`. `onProgress` can ask for the overview of what has been read so far. */
export async function makeOverview(
  { name, plan, start, parts: nameParts, cutRows, notes }: Import,
  folder: string,
  { signal }: Loading,
  onProgress: (share: number, soFar: () => Overview) => void,
): Promise<Overview> {
  const metrics = plan.metrics.map((metric) => metric.name);
  const overviewOf = (streams: Iterable<[string, Segment[]]>): Overview => ({
    metrics,
    clock: plan.clock?.kind ?? null,
    notes: [...notes],
    skippedRows: cutRows,
    stride: plan.stride,
    streams: [...streams].map(([key, segments]) => ({ name: nameOf(key, nameParts, name), segments })),
  });
  const parts = await readInParts(plan, start, folder, {
    signal,
    onProgress: (share, soFar) => onProgress(share, () => overviewOf(unfinishedStreams(soFar))),
  });
  const refusal = parts.find((part) => part.refusal)?.refusal;
  if (refusal) throw refusal === 'long line' ? lineTooLong(name) : tooManyStreams(name);

  const writer = new BlockWriter(folder, 'samples');
  try {
    const segmenter = new Segmenter(plan, writer, false);
    const keys = joinParts(parts, segmenter);
    if (keys.length > MOST_STREAMS) throw tooManyStreams(name);
    if (keys.length === 0)
      throw inputError(`No row of ${name} could be read as a sample.`, {
        hint: 'Check that its rows fit the names of its columns.',
      });
    const isInOrder = segmenter.streams.every((stream) => stream?.isInOrder);
    for (const [index, stream] of segmenter.streams.entries()) {
      if (stream) segmenter.close(stream);
      if (stream?.isInOrder !== false) continue;
      const sorted = segmenter.open(index);
      await inTimeOrder(stream.segments, { folder, width: metrics.length + 1 }, signal, (row) =>
        segmenter.add(row, index),
      );
      segmenter.close(sorted);
    }
    const overview = overviewOf(keys.map((key, index) => [key, segmenter.streams[index]?.segments ?? []]));
    const outOfRange = parts.reduce((sum, part) => sum + part.outOfRange, 0);
    for (const { skippedRows } of parts) overview.skippedRows += skippedRows;
    if (!isInOrder) overview.notes.push('Some rows go back in time, so all were sorted by their time.');
    if (outOfRange > 0)
      overview.notes.push(`Left out, as outside the range of their unit: ${plural(outOfRange, 'value')}.`);
    return overview;
  } finally {
    writer.close();
  }
}
