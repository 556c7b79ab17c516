import { countStates, isRunning, isWaiting, latestAttempts, NONE, summarise } from '$contract/jobs';
import type { Job, State } from '$contract/jobs';
import { rankOf } from '$contract/history';
import { sortRows, type Column, type Sort } from '../../ui/table';
import { jobFilter } from './job-filter';

export interface JobRow {
  /** An array can have the same id as its first task, so its row has a key of its own. */
  key: string;
  job: Job;
  /** The tasks of an array, or the parts of a heterogeneous job; empty for anything else. */
  tasks: Job[];
  counts: Record<State, number> | null;
  isTask: boolean;
}

export const GROUPS = {
  all: { label: 'All', has: () => true },
  running: { label: 'Running', has: isRunning },
  waiting: { label: 'Waiting', has: isWaiting },
  ended: { label: 'Ended', has: (job: Job) => job.ended },
} satisfies Record<string, { label: string; has: (job: Job) => boolean }>;
export type Group = keyof typeof GROUPS;

/** The id of the array or the heterogeneous job that a job belongs to. */
export const groupOf = ({ id, arrayId }: Job): string | null =>
  arrayId ?? (id.includes('+') ? id.replace(/\+.*/, '') : null);
export const groupKeyOf = (job: Job): string => `array ${groupOf(job) ?? ''}`;
const plainRow = (job: Job, isTask = false): JobRow => ({ key: job.id, job, tasks: NONE, counts: null, isTask });

/** A group of one needs no unfolding. */
function groupRow(tasks: Job[]): JobRow | undefined {
  const [first] = tasks;
  if (!first || tasks.length === 1) return first && plainRow(first);
  const id = groupOf(first) ?? '';
  return { key: groupKeyOf(first), job: summarise(id, first, tasks), tasks, counts: countStates(tasks), isTask: false };
}

const BY_ID: Column<JobRow>[] = [{ key: 'id', label: '', width: 0, value: ({ job }) => rankOf(job) }];
const oldestFirst = (rows: JobRow[]): JobRow[] => sortRows(rows, BY_ID, { key: 'id', descending: false });

/** A row per job, array or heterogeneous job, oldest first. */
export function foldedRows(jobs: Job[]): JobRow[] {
  const rows: JobRow[] = [];
  const groups = new Map<string, Job[]>();
  for (const job of jobs) {
    const id = groupOf(job);
    if (id === null) rows.push(plainRow(job));
    else if (!groups.get(id)?.push(job)) groups.set(id, [job]);
  }
  return oldestFirst(rows.concat([...groups.values()].flatMap((tasks) => groupRow(tasks) ?? [])));
}

/** The rows that pass the filters, in the same order. Of an array, only the tasks that pass stay in its row. */
export function filteredRows(rows: JobRow[], group: Group, filter: string): JobRow[] {
  const matches = jobFilter(filter);
  if (group === 'all' && !matches) return rows;
  const { has } = GROUPS[group];
  const passes = (job: Job): boolean => has(job) && (matches?.(job) ?? true);
  const kept: JobRow[] = [];
  for (const row of rows) {
    const tasks = row.counts ? row.tasks.filter(passes) : NONE;
    const left = tasks.length < row.tasks.length ? groupRow(tasks) : (row.counts ?? passes(row.job)) && row;
    if (left) kept.push(left);
  }
  return kept;
}

/** Puts the tasks of each unfolded array below it. */
export function withTasks(
  rows: JobRow[],
  unfolded: ReadonlySet<string>,
  columns: Column<JobRow>[],
  sort: Sort,
): JobRow[] {
  if (unfolded.size === 0) return rows;
  return rows.flatMap((row) => {
    if (!row.counts || !unfolded.has(row.key)) return row;
    const tasks = oldestFirst(row.tasks.map((job) => plainRow(job, true)));
    return [row, ...(sort.key === 'id' ? tasks : sortRows(tasks, columns, sort))];
  });
}

/** The jobs and tasks that these rows stand for, each once. */
export function jobsOf(rows: JobRow[]): Job[] {
  return [...new Set(rows.flatMap(({ job, tasks }) => (tasks.length > 0 ? latestAttempts(tasks) : job)))];
}
