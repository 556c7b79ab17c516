import { countStates, foldArrays } from '$contract/arrays';
import type { Job, State } from '$contract/jobs';
import { formatNames, formatSpan } from '../../ui/format';
import { STATE_LOOKS } from '../../ui/states';
import { matcher, sortRows, widthFor, type Column, type Sort } from '../../ui/table';

export interface JobRow {
  job: Job;
  /** The tasks of an array; empty for anything else. */
  tasks: Job[];
  counts: Record<State, number> | null;
  isTask: boolean;
}

export const GROUPS = {
  all: { label: 'All', has: () => true },
  running: { label: 'Running', has: (job: Job) => !job.ended && job.state !== 'pending' && job.state !== 'held' },
  waiting: { label: 'Waiting', has: (job: Job) => job.state === 'pending' || job.state === 'held' },
  ended: { label: 'Ended', has: (job: Job) => job.ended },
} satisfies Record<string, { label: string; has: (job: Job) => boolean }>;
export type Group = keyof typeof GROUPS;

/** As a number, since comparing 50,000 ids as text is slow. */
const orderOf = ({ id, arrayIndex }: Job): number =>
  parseInt(id, 10) + Number(arrayIndex ?? /\+(\d+)/.exec(id)?.[1] ?? 0) / 2 ** 23;

const COLUMNS: Column<JobRow>[] = [
  { key: 'id', label: 'ID', width: 0, value: ({ job }) => orderOf(job) },
  { key: 'name', label: 'Name', width: 140, grow: 1.5, value: ({ job }) => job.runName ?? job.name },
  { key: 'state', label: 'State', width: 128, grow: 1.1, value: ({ job }) => job.state },
  { key: 'partition', label: 'Partition', width: 0, value: ({ job }) => job.partition },
  { key: 'nodes', label: 'Nodes', width: 0, grow: 0.3, value: ({ job }) => job.nodes[0] ?? null },
  { key: 'gpus', label: 'GPUs', width: 0, value: ({ job }) => job.gpus || null },
  { key: 'elapsed', label: 'Elapsed / limit', width: 0, align: 'right', value: ({ job }) => job.elapsedSeconds },
  { key: 'reason', label: 'Reason', width: 96, grow: 1, value: ({ job }) => job.reason },
];

export const gpusOf = (job: Job): string =>
  job.gpus > 0 ? [job.gpus, job.gpuModels.join(', ')].filter(Boolean).join(' × ') : '';

/** These columns are as wide as their longest text, which leaves the rest to names and reasons. */
const FITTED: Record<string, (job: Job) => string> = {
  id: (job) => `  ${job.id}`,
  partition: (job) => job.partition ?? '',
  nodes: (job) => formatNames(job.nodes),
  gpus: gpusOf,
  elapsed: (job) => `${formatSpan(job.elapsedSeconds)} / ${formatSpan(job.timeLimitSeconds)}`,
};
const JOBS_MEASURED = 2000;

/** The columns that mean something on a cluster with these resources. */
export function columnsFor(jobs: Job[], resources: readonly string[] | undefined): Column<JobRow>[] {
  const measured = jobs.slice(-JOBS_MEASURED);
  return COLUMNS.filter(({ key }) => !['partition', 'gpus'].includes(key) || (resources?.includes(key) ?? true)).map(
    (column) => {
      const textOf = FITTED[column.key];
      return textOf ? { ...column, width: widthFor(column.label, measured.map(textOf)) } : column;
    },
  );
}

const searchText = (job: Job): string =>
  [
    job.id,
    job.name,
    job.runName,
    STATE_LOOKS[job.state].label,
    job.state,
    job.partition,
    job.reason,
    ...job.nodes,
    ...job.gpuModels,
  ].join(' ');

/** A row per job or array among the jobs that pass the filters, oldest first. */
export function foldedRows(jobs: Job[], group: Group, filter: string): JobRow[] {
  const matches = matcher(filter);
  const kept = jobs.filter((job) => GROUPS[group].has(job) && (matches?.(searchText(job)) ?? true));
  return foldArrays(kept)
    .map(({ job, tasks }): JobRow => {
      // An array of one needs no unfolding.
      if (tasks.length < 2) return { job: tasks[0] ?? job, tasks: [], counts: null, isTask: false };
      return { job, tasks, counts: countStates(tasks), isTask: false };
    })
    .sort((a, b) => orderOf(a.job) - orderOf(b.job));
}

/** Sorts the rows, and puts the tasks of each unfolded array below it. */
export function visibleRows(rows: JobRow[], sort: Sort, unfolded: ReadonlySet<string>): JobRow[] {
  return sortRows(rows, COLUMNS, sort).flatMap((row) => {
    if (!unfolded.has(row.job.id)) return row;
    const tasks = row.tasks
      .map((job) => ({ job, tasks: [], counts: null, isTask: true }))
      .sort((a, b) => orderOf(a.job) - orderOf(b.job));
    return [row, ...(sort.key === 'id' ? tasks : sortRows(tasks, COLUMNS, sort))];
  });
}

/** The jobs and tasks that these rows stand for, each once. */
export function jobsOf(rows: JobRow[]): Job[] {
  return [...new Set(rows.flatMap(({ job, tasks }) => (tasks.length > 0 ? tasks : job)))];
}

/** The scheduler's reason, or else how the job ended. */
export function reasonOf({
  reason,
  exitCode,
  signal,
  state,
  attempts,
}: Pick<Job, 'reason' | 'exitCode' | 'attempts'> & { signal?: number | null; state: string }): string {
  if (state === 'pending' && attempts > 0) return `Requeued${reason ? `, ${reason}` : ''}`;
  if (state === 'failed' && signal) return `Killed by signal ${signal}`;
  return state === 'failed' && exitCode ? `Exit code ${exitCode}` : (reason ?? '');
}
