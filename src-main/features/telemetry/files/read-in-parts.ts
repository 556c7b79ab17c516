import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { readBytes } from '../../../platform/tabular/layout';
import { endsLine } from './reader/line-ends';
import { LONGEST_LINE, readPart, type Part, type PartEnd, type Progress } from './reader/part-reader';
import type { Plan } from './reader/plan';
import { needsRepairs } from './reader/repairs';
import type { Segment } from './reader/segmenter';
import program from './reader/thread?program';

/** Less than this is read sooner than a thread starts. */
const BYTES_PER_THREAD = 2 ** 21;
/** More would wait for the disk. */
const MOST_THREADS = 16;

/** By the key of their stream. */
export type Segments = Map<string, Segment[]>;

interface Watcher {
  signal: AbortSignal;
  onProgress(share: number, soFar: Segments[]): void;
}

async function inThread(part: Part, report: (progress: Progress) => void, signal: AbortSignal): Promise<PartEnd> {
  signal.throwIfAborted();
  const thread = new Worker(program, { eval: true, workerData: part, execArgv: [] });
  let stop = (): void => undefined;
  try {
    return await new Promise((resolve, reject) => {
      signal.addEventListener('abort', (stop = () => reject(signal.reason as Error)));
      thread.on('message', (message: Progress | PartEnd) => ('next' in message ? resolve(message) : report(message)));
      thread.on('error', reject);
    });
  } finally {
    signal.removeEventListener('abort', stop);
    await thread.terminate();
  }
}

async function lineStarts({ path, end }: Plan, start: number, count: number): Promise<number[]> {
  const starts = [start];
  for (let part = 1; part < count; part += 1) {
    const near = start + Math.floor(((end - start) * part) / count);
    const lineEnd = (await readBytes(path, near, LONGEST_LINE)).findIndex(endsLine);
    if (lineEnd >= 0) starts.push(near + lineEnd + 1);
  }
  return starts;
}

/** Gives each core an equal stretch of the file. */
export async function readInParts(
  plan: Plan,
  start: number,
  folder: string,
  watcher: Watcher,
  mostParts = needsRepairs(plan) ? 1 : Math.min(MOST_THREADS, availableParallelism()),
): Promise<(PartEnd & { segments: Segments })[]> {
  const threads = Math.floor((plan.end - start) / BYTES_PER_THREAD);
  const starts = await lineStarts(plan, start, Math.min(threads, mostParts));
  const soFar = starts.map((): Segments => new Map());
  let done = 0;
  const reading = soFar.map(async (segments, index) => {
    const part = {
      plan,
      start: starts[index] ?? start,
      stop: starts[index + 1] ?? plan.end,
      folder,
      file: `part-${index}`,
    };
    const report = (progress: Progress): void => {
      for (const [key, more] of progress.segments) segments.set(key, [...(segments.get(key) ?? []), ...more]);
      watcher.onProgress((done += progress.bytes) / (plan.end - start), soFar);
    };
    return { ...(threads > 0 ? await inThread(part, report, watcher.signal) : readPart(part, report)), segments };
  });
  // No thread may still write when a failure removes the folder.
  await Promise.allSettled(reading);
  const parts = await Promise.all(reading);
  const splitsCell = parts.some(({ next }, index) => next > (starts[index + 1] ?? plan.end));
  return splitsCell ? readInParts(plan, start, folder, watcher, 1) : parts;
}
