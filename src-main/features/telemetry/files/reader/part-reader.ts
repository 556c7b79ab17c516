import { closeSync, openSync, readSync } from 'node:fs';
import { afterLastLine, NEWLINE } from './line-ends';
import { LineParser, LONGEST_QUOTED, type RowSink } from './line-parser';
import { KEY_SEPARATOR, MOST_STREAMS, type Plan } from './plan';
import { needsRepairs, Repairs } from './repairs';
import { BlockWriter } from './sample-store';
import { Segmenter, type Segment } from './segmenter';

export const LONGEST_LINE = 2 ** 20;
const REPORT_MS = 100;

/** The lines of a file that start from `start` to before `stop`. Their samples go to `file` in `folder`. */
export interface Part {
  plan: Plan;
  start: number;
  stop: number;
  folder: string;
  file: string;
}

/** What has been read since the last report. */
export interface Progress {
  bytes: number;
  segments: [key: string, segments: Segment[]][];
}

export interface PartEnd {
  /** Where the next line starts: after `stop` if a cell in quotes has a line break there. */
  next: number;
  refusal: 'long line' | 'many streams' | null;
  /** The rows before each stream's segments, and those after them if it had enough for one. */
  streams: { key: string; head: Float64Array[]; tail: Float64Array[] | null; isInOrder: boolean }[];
  breaks: number[];
  skippedRows: number;
  outOfRange: number;
}

/** Parses a megabyte or so at a time, and yields where the next line starts. It ends early at a line that is too long. */
export function* scan(plan: Plan, start: number, stop: number, parser: LineParser, sink: RowSink): Generator<number> {
  const descriptor = openSync(plan.path, 'r');
  const buffer = Buffer.alloc(Math.min(LONGEST_LINE + LONGEST_QUOTED, plan.end - start) + 1);
  try {
    for (let position = start; position < stop; yield position) {
      const wanted = Math.min(buffer.length - 1, plan.end - position);
      if (readSync(descriptor, buffer, 0, wanted, position) < wanted)
        throw new Error('The file shrank while it was read.');
      const isLast = position + wanted === plan.end;
      buffer[wanted] = NEWLINE;
      const lines = buffer.subarray(0, isLast ? wanted + 1 : afterLastLine(buffer.subarray(0, wanted)));
      if (lines.length === 0) return;
      // The last lines wait for the next round, since a cell in quotes may go on after them.
      const kept = isLast || lines.length < 2 * LONGEST_QUOTED ? 0 : LONGEST_QUOTED;
      const last = Math.min(stop - position, lines.length - kept);
      position = Math.min(plan.end, position + parser.parse(lines, last, sink));
    }
  } finally {
    closeSync(descriptor);
  }
}

export function readPart({ plan, start, stop, folder, file }: Part, report: (progress: Progress) => void): PartEnd {
  const parser = new LineParser(plan);
  const writer = new BlockWriter(folder, file);
  const segmenter = new Segmenter(plan, writer, true);
  const keyAt = (index: number): string => {
    const size = plan.rounds?.size ?? 1;
    const named = plan.keys.length > 0 ? [parser.keys[Math.floor(index / size)]] : [];
    return [...named, ...(plan.rounds ? [index % size] : [])].join(KEY_SEPARATOR);
  };
  let [next, reported, reportedAt] = [start, start, Date.now()];
  const flush = (): void => {
    const segments = segmenter.streams.flatMap((stream, index): Progress['segments'] =>
      stream?.segments.length ? [[keyAt(index), stream.segments.splice(0)]] : [],
    );
    report({ bytes: next - reported, segments });
    [reported, reportedAt] = [next, Date.now()];
  };
  try {
    for (next of scan(plan, start, stop, parser, needsRepairs(plan) ? new Repairs(plan, segmenter) : segmenter)) {
      if (parser.keys.length > MOST_STREAMS) break;
      if (Date.now() - reportedAt > REPORT_MS) flush();
    }
  } finally {
    writer.close();
  }
  flush();
  const { streams, breaks, skippedRows, outOfRange } = segmenter;
  const ends = streams.flatMap((stream, index) => {
    if (!stream) return [];
    const { head, rows, isInOrder } = stream;
    return { key: keyAt(index), head: head ?? rows.copy(), tail: head && rows.copy(), isInOrder };
  });
  const refusal = parser.keys.length > MOST_STREAMS ? 'many streams' : next < stop ? 'long line' : null;
  return { next, refusal, streams: ends, breaks, skippedRows, outOfRange };
}
