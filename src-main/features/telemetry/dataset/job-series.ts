import pLimit from 'p-limit';
import { makeTelemetry } from '../../../contract/telemetry';
import type { Allocation, DatasetJob, Telemetry, TelemetryQuery, TelemetryStream } from '../../../contract/telemetry';
import { compareNaturally } from '../../../contract/jobs';
import { plural, toProblem } from '../../../contract/common';
import { clockOffset, spanOf, type Span } from './clock-offset';
import type { JobFile } from './file-index';

/** Reads one of the job's files. */
export type ReadFile = (file: JobFile, query: TelemetryQuery) => Promise<Telemetry>;

/** The seconds to add to each kind of file's clock. */
export type Offsets = Record<'cpu' | 'gpu', number | null>;

const FILES_AT_ONCE = 4;

/** `batch` is the job's script. The extern step, `-1` or `-4`, is near idle and goes last. */
const rankOf = ({ step }: TelemetryStream): number => (step === 'batch' ? 0 : /^\d/.test(step ?? '') ? 1 : 2);
const nameOf = ({ step, node, task, gpu }: TelemetryStream): string => [step, node, task, gpu].join(' ');

/** One unreadable file, as a download that broke off leaves, does not hide the others. */
async function readAll(files: JobFile[], read: ReadFile, query: TelemetryQuery): Promise<Telemetry[]> {
  const readOne = async (file: JobFile): Promise<Telemetry> => {
    try {
      const found = await read(file, query);
      return file.kind === 'gpu'
        ? { ...found, streams: found.streams.map((stream) => ({ ...stream, node: file.node })) }
        : found;
    } catch (error) {
      const { kind, message } = toProblem(error);
      if (kind !== 'input') throw error;
      return makeTelemetry({ notes: [message] });
    }
  };
  const limit = pLimit(FILES_AT_ONCE);
  return limit.map(files, readOne).finally(() => limit.clearQueue());
}

const streamsOf = (parts: Telemetry[]): TelemetryStream[] =>
  parts
    .flatMap(({ streams }) => streams)
    .sort((a, b) => rankOf(a) - rankOf(b) || compareNaturally(nameOf(a), nameOf(b)));

/** The CPU files of the wanted kind, or the others if those give nothing. */
async function readCpu(files: JobFile[], wanted: JobFile['kind'], read: ReadFile, query: TelemetryQuery) {
  const first = await readAll(
    files.filter(({ kind }) => kind === wanted),
    read,
    query,
  );
  if (streamsOf(first).length > 0) return { parts: first, isFallback: false };
  const second = await readAll(
    files.filter(({ kind }) => kind !== wanted && kind !== 'gpu'),
    read,
    query,
  );
  return { parts: [...first, ...second], isFallback: streamsOf(second).length > 0 };
}

export async function readSteps(files: JobFile[], read: ReadFile): Promise<TelemetryStream[]> {
  return streamsOf((await readCpu(files, 'summary', read, {})).parts);
}

function allocationOf(job: DatasetJob): Allocation {
  const { cpus, gpus, memoryBytesPerNode, timeLimitSeconds } = job;
  return {
    nodes: job.nodeCount ?? (job.nodes.length || 1),
    cpus,
    gpus,
    memoryBytesPerNode,
    timeLimitSeconds,
    isLive: false,
  };
}

/** From the first start to the last end, over a requeued job's rows too. */
function spanInLog(rows: DatasetJob[]): Span | null {
  const ran = rows.flatMap(({ startedAt, endedAt }) =>
    startedAt === null ? [] : { from: startedAt, to: endedAt ?? Infinity },
  );
  if (ran.length === 0) return null;
  return { from: Math.min(...ran.map(({ from }) => from)), to: Math.max(...ran.map(({ to }) => to)) };
}

function clockNote(name: string, offset: number | null, reference: string): string | null {
  if (offset === null) return `The times of the ${name} samples do not fit ${reference}, and are shown as recorded.`;
  if (offset === 0) return null;
  return `The ${name} clock was ${offset / 3600} hours behind ${reference}, as New York's is behind UTC. Its samples were moved to match.`;
}

/**
 * All of a job's series on one clock. `rows` are its rows of the log, latest first. A range is on that clock, so it needs the
 * `known` offsets of an earlier reading.
 */
export async function readSeries(
  files: JobFile[],
  rows: DatasetJob[],
  read: ReadFile,
  query: TelemetryQuery,
  known?: Offsets,
): Promise<{ telemetry: Telemetry; offsets: Offsets }> {
  const { range } = query;
  const queryFor = (offset?: number | null): TelemetryQuery =>
    range && offset ? { ...query, range: { from: range.from - offset, to: range.to - offset } } : query;
  const gpuFiles = files.filter(({ kind }) => kind === 'gpu');
  const { parts: cpuParts, isFallback } = await readCpu(files, 'timeseries', read, queryFor(known?.cpu));
  const gpuParts = await readAll(gpuFiles, read, queryFor(known?.gpu));
  const [cpu, gpu] = [streamsOf(cpuParts), streamsOf(gpuParts)];

  const logged = spanInLog(rows);
  const offsetOf = (recorded: Span | null, job: Span | null) => (recorded && job ? clockOffset(recorded, job) : 0);
  const offsets = { cpu: offsetOf(spanOf(cpu), logged), gpu: offsetOf(spanOf(gpu), logged ?? spanOf(cpu)) };
  const moved = (stream: TelemetryStream): TelemetryStream => ({
    ...stream,
    startedAt: stream.startedAt === null ? null : stream.startedAt + (offsets[stream.kind] ?? 0),
  });

  const [job] = rows;
  const reference = logged ? 'the scheduler log' : 'the CPU samples';
  const lacking = job?.gpus ? job.nodes.length - gpuFiles.length : 0;
  const parts = [...cpuParts, ...gpuParts];
  const notes = [
    files.length === 0 && 'This folder has no CPU or GPU files of this job.',
    isFallback && 'The CPU series is missing, so the CPU figures are those of its summary.',
    files.length > 0 && files.length === gpuFiles.length && 'This folder has no CPU files of this job.',
    files.length > 0 &&
      lacking > 0 &&
      `This folder lacks the GPU ${lacking > 1 ? 'files' : 'file'} of ${plural(lacking, 'node')} of this job.`,
    clockNote('CPU', offsets.cpu, reference),
    clockNote('GPU', offsets.gpu, reference),
    ...parts.flatMap((part) => part.notes),
  ];
  const telemetry = makeTelemetry({
    streams: [...cpu, ...gpu].map(moved),
    skippedRows: parts.reduce((sum, { skippedRows }) => sum + skippedRows, 0),
    notes: [...new Set(notes.flatMap((note) => note || []))],
    allocation: job?.schedulerState ? allocationOf(job) : null,
  });
  return { telemetry, offsets };
}
