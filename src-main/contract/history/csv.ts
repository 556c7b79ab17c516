import { entryOf, type HistoryEntry } from './history';
import type { Week } from './weeks';
import type { Job } from '../jobs';
import { withoutEscapes } from '../common';
import { resultCsv, type ResultCell } from '../sweeps';

type Columns<Row> = Record<string, (row: Row) => ResultCell>;

const instant = (seconds: number | null): string | null =>
  seconds === null ? null : new Date(seconds * 1000).toISOString().replace('.000', '');
const rounded = (hours: number): number => Number(hours.toFixed(4));

/** `2026-12-21`, in this computer's time zone. */
export const dayOf = (seconds: number): string => new Date(seconds * 1000).toLocaleDateString('sv');

const JOB_COLUMNS: Columns<HistoryEntry> = {
  id: ({ job }) => job.id,
  name: ({ job }) => job.runName ?? job.name,
  state: ({ job }) => job.state,
  exitCode: ({ job }) => job.exitCode,
  signal: ({ job }) => job.signal,
  partition: ({ job }) => job.partition,
  account: ({ job }) => job.account,
  submitted: ({ job }) => instant(job.submittedAt),
  started: ({ job }) => instant(job.startedAt),
  ended: ({ job }) => instant(job.endedAt),
  attempts: ({ attempts }) => attempts,
  totalSeconds: ({ totalSeconds }) => totalSeconds,
  timeLimitSeconds: ({ job }) => job.timeLimitSeconds,
  cpus: ({ job }) => job.cpus,
  gpus: ({ job }) => job.gpus,
  gpuModels: ({ job }) => job.gpuModels.join(' '),
  memoryBytes: ({ job }) => job.memoryBytes,
  coreHours: ({ coreHours }) => rounded(coreHours),
  gpuHours: ({ gpuHours }) => rounded(gpuHours),
  nodes: ({ job }) => job.nodes.join(' '),
  arrayId: ({ job }) => job.arrayId,
  arrayIndex: ({ job }) => job.arrayIndex,
  resubmitOf: ({ job }) => job.resubmitOf,
  command: ({ job }) => job.command,
};

const WEEK_COLUMNS: Columns<Week> = {
  week: ({ start }) => dayOf(start),
  attempts: ({ attempts }) => attempts,
  coreHours: ({ coreHours }) => rounded(coreHours),
  gpuHours: ({ gpuHours }) => rounded(gpuHours),
};

function csvOf<Row>(columns: Columns<Row>, rows: Row[]): string {
  // Escapes go first, or dropping them for a terminal could uncover a formula.
  const plain = (cell: ResultCell): ResultCell => (typeof cell === 'string' ? withoutEscapes(cell) : cell);
  const readers = Object.values(columns);
  return resultCsv({
    columns: Object.keys(columns).map((name) => ({ name, role: 'fact', numeric: false })),
    rows: rows.map((row) => readers.map((read) => plain(read(row)))),
  });
}

/** A row per job or task. */
export const jobsCsv = (jobs: readonly Job[]): string =>
  csvOf(
    JOB_COLUMNS,
    jobs.map((job) => entryOf(job)),
  );

export const weeksCsv = (weeks: Week[]): string => csvOf(WEEK_COLUMNS, weeks);
