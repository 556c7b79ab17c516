import type { SchedulerInfo } from '$contract/clusters';
import { entryOf, lastActiveAt, rankOf, type HistoryEntry } from '$contract/history';
import { countStates, type Job } from '$contract/jobs';
import { countsCellText } from '../../ui/states';
import { sortRows, widthFor, type Column, type Sort } from '../../ui/table';
import { gpusOf } from '../jobs/job-words';

export interface HistoryRow extends HistoryEntry {
  isTask?: true;
}

/** An array can have the same id as its first task, so its row has a key of its own. */
export const arrayKeyOf = (job: Job): string => `array ${job.arrayId ?? ''}`;
export const keyOf = ({ job, tasks }: HistoryRow): string => (tasks.length > 0 ? arrayKeyOf(job) : job.id);

const amount = (key: 'attempts' | 'totalSeconds' | 'coreHours' | 'gpuHours', label: string, width: number) =>
  ({ key, label, width, align: 'right', value: (row) => row[key] }) satisfies Column<HistoryRow>;

const ROWS_MEASURED = 500;

/** The columns that mean something for these jobs. A narrow window keeps its space for the amounts. */
export function columnsFor(
  rows: HistoryRow[],
  info: SchedulerInfo | null,
  hasGpus: boolean,
  isWide: boolean,
): Column<HistoryRow>[] {
  const measured = rows.slice(-ROWS_MEASURED).map(({ job, tasks }) => tasks.at(-1) ?? job);
  const fitted = (key: string, label: string, textOf: (job: Job) => string) => ({
    key,
    label,
    width: widthFor(label, measured.map(textOf)),
  });
  const partition = fitted('partition', info?.words.partition ?? 'Partition', (job) => job.partition ?? '');
  const columns: (Column<HistoryRow> | false)[] = [
    { ...fitted('id', 'ID', ({ id }) => `  ${id}`), value: ({ job }) => rankOf(job) },
    { key: 'name', label: 'Name', width: 96, grow: 1.2, value: ({ job }) => job.runName ?? job.name },
    {
      key: 'state',
      label: 'State',
      width: 124,
      grow: 1.2,
      value: ({ job }) => job.state,
      uncutText: ({ tasks }) => countsCellText(countStates(tasks)),
    },
    isWide && measured.some((job) => job.partition) && { ...partition, value: ({ job }) => job.partition },
    isWide && hasGpus && { ...fitted('gpus', 'GPUs', gpusOf), value: ({ job }) => job.gpus || null },
    // Jobs that ended in the same second, and those that still run, go by id.
    {
      key: 'ended',
      label: 'Ended',
      width: 116,
      value: ({ job }) => Math.min(lastActiveAt(job), 2 ** 32) * 2 ** 20 + (rankOf(job) % 2 ** 20),
    },
    amount('attempts', 'Attempts', 76),
    amount('totalSeconds', 'Total time', 96),
    amount('coreHours', 'Core-hours', 92),
    hasGpus && amount('gpuHours', 'GPU-hours', 92),
  ];
  return columns.filter((column) => column !== false);
}

/** Sorts the rows, and puts the tasks of each unfolded one below it. */
export function visibleRows(
  rows: HistoryRow[],
  columns: Column<HistoryRow>[],
  sort: Sort,
  unfolded: ReadonlySet<string>,
): HistoryRow[] {
  const isByTime = sort.key === 'id' || sort.key === 'ended';
  const sorted = sortRows(rows, columns, sort);
  if (unfolded.size === 0) return sorted;
  return sorted.flatMap((row) => {
    if (row.tasks.length === 0 || !unfolded.has(keyOf(row))) return row;
    const tasks = row.tasks.map((job): HistoryRow => ({ ...entryOf(job), isTask: true }));
    return [row, ...(isByTime ? tasks : sortRows(tasks, columns, sort))];
  });
}
