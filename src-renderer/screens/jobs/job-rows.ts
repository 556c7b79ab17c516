import { countStates, foldArrays, latestAttempts } from '$contract/arrays';
import type { SchedulerInfo } from '$contract/clusters';
import type { Job, State } from '$contract/jobs';
import { formatInstant, formatNames, formatSpan } from '../../ui/format';
import { sortRows, widthFor, type Column, type Sort } from '../../ui/table';
import { jobFilter } from './job-filter';

export interface JobRow {
  /** An array can have the same id as its first task, so its row has a key of its own. */
  key: string;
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
  { key: 'user', label: 'User', width: 0, value: ({ job }) => job.user },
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
  id: (job) => `${job.id.includes('_') ? '' : '  '}  ${job.id}`,
  user: (job) => job.user ?? '',
  partition: (job) => job.partition ?? '',
  nodes: (job) => formatNames(job.nodes),
  gpus: gpusOf,
  elapsed: (job) => `${formatSpan(job.elapsedSeconds)} / ${formatSpan(job.timeLimitSeconds)}`,
};
const JOBS_MEASURED = 2000;

export const PROPERTY = 'property:';
export const propertyText = (job: Job, name: string): string => job.properties[name]?.join(' | ') ?? '';

/** The columns that mean something on this cluster, with the properties that the user has added. */
export function columnsFor(
  jobs: Job[],
  info: SchedulerInfo | null,
  properties: string[],
  withUsers: boolean,
): Column<JobRow>[] {
  const measured = jobs.slice(-JOBS_MEASURED);
  const applies = ({ key }: Column<JobRow>): boolean =>
    key === 'partition' || key === 'gpus'
      ? (info?.capabilities.resources.includes(key) ?? true)
      : key !== 'user' || withUsers;
  const own = COLUMNS.filter(applies).map((column) => {
    const [textOf, label] = [FITTED[column.key], (column.key === 'partition' && info?.words.partition) || column.label];
    return textOf ? { ...column, label, width: widthFor(label, measured.map(textOf)) } : column;
  });
  const added = properties.map((name) => ({
    key: PROPERTY + name,
    label: name,
    width: widthFor(
      `${name}  `,
      measured.map((job) => propertyText(job, name)),
    ),
    grow: 0.4,
    value: ({ job }: JobRow) => propertyText(job, name),
  }));
  return [...own.slice(0, -1), ...added, ...own.slice(-1)];
}

/** A row per job or array among the jobs that pass the filters, oldest first. */
export function foldedRows(jobs: Job[], group: Group, filter: string): JobRow[] {
  const matches = jobFilter(filter);
  const kept = jobs.filter((job) => GROUPS[group].has(job) && (matches?.(job) ?? true));
  return foldArrays(kept)
    .map(({ job, tasks }): JobRow => {
      // An array of one needs no unfolding.
      if (tasks.length < 2)
        return { key: (tasks[0] ?? job).id, job: tasks[0] ?? job, tasks: [], counts: null, isTask: false };
      return { key: `array ${job.arrayId ?? ''}`, job, tasks, counts: countStates(tasks), isTask: false };
    })
    .sort((a, b) => orderOf(a.job) - orderOf(b.job));
}

/** Sorts the rows, and puts the tasks of each unfolded array below it. */
export function visibleRows(rows: JobRow[], sort: Sort, unfolded: ReadonlySet<string>, columns = COLUMNS): JobRow[] {
  return sortRows(rows, columns, sort).flatMap((row) => {
    if (!unfolded.has(row.key)) return row;
    const tasks = row.tasks
      .map((job) => ({ key: job.id, job, tasks: [], counts: null, isTask: true }))
      .sort((a, b) => orderOf(a.job) - orderOf(b.job));
    return [row, ...(sort.key === 'id' ? tasks : sortRows(tasks, columns, sort))];
  });
}

/** The jobs and tasks that these rows stand for, each once. */
export function jobsOf(rows: JobRow[]): Job[] {
  return [...new Set(rows.flatMap(({ job, tasks }) => (tasks.length > 0 ? latestAttempts(tasks) : job)))];
}

/** The scheduler's reason, or else how the job ended. */
export function reasonOf({
  reason,
  exitCode,
  signal,
  state,
  attempts,
  predictedStartAt,
}: Pick<Job, 'reason' | 'exitCode' | 'attempts'> & {
  signal?: number | null;
  predictedStartAt?: number | null;
  state: string;
}): string {
  if (predictedStartAt) return [reason, `Starts about ${formatInstant(predictedStartAt)}`].filter(Boolean).join('. ');
  if (state === 'pending' && attempts > 0) return `Requeued${reason ? `, ${reason}` : ''}`;
  if (state === 'failed' && signal) return `Killed by signal ${signal}`;
  return state === 'failed' && exitCode ? `Exit code ${exitCode}` : (reason ?? '');
}
