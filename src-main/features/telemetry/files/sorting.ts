import { SampleRows } from './reader/sample-rows';
import { BlockReader } from './reader/sample-store';
import type { Segment } from './reader/segmenter';

/** About this many rows are in memory at once, as told by the time of every so many. */
const WINDOW = { rows: 2 ** 20, sampleEvery: 2 ** 8 };

/** Hands over the rows of a stream's segments by their time, and those of one time in the file's order. */
export async function inTimeOrder(
  segments: Segment[],
  blocks: { folder: string; width: number },
  signal: AbortSignal,
  take: (row: Float64Array) => void,
): Promise<void> {
  const reader = new BlockReader(blocks.folder, new SampleRows(blocks.width));
  const [sampled, spans]: [number[], { segment: Segment; least: number; most: number }[]] = [[], []];
  for (const segment of segments) {
    const times = (await reader.read(segment.block)).column(0);
    for (let row = 0; row < times.length; row += WINDOW.sampleEvery) sampled.push(times[row] as number);
    spans.push({
      segment,
      least: times.reduce((a, b) => Math.min(a, b)),
      most: times.reduce((a, b) => Math.max(a, b)),
    });
  }
  const cuts = sampled.sort((a, b) => a - b).filter((_, at) => (at + 1) % (WINDOW.rows / WINDOW.sampleEvery) === 0);
  const [window, row] = [new SampleRows(blocks.width), new Float64Array(blocks.width)];
  for (const [index, to] of [...cuts, Infinity].entries()) {
    const from = cuts[index - 1] ?? -Infinity;
    window.length = 0;
    for (const { segment } of spans.filter(({ least, most }) => most >= from && least < to)) {
      signal.throwIfAborted();
      const rows = await reader.read(segment.block);
      for (let at = rows.length - segment.samples; at < rows.length; at += 1)
        if (rows.timeAt(at) >= from && rows.timeAt(at) < to) window.add(rows.rowAt(at, row));
    }
    const times = window.column(0);
    const order = Array.from(times.keys()).sort((a, b) => (times[a] as number) - (times[b] as number));
    for (const at of order) take(window.rowAt(at, row));
  }
}
