import type { SchedulerInfo } from '$contract/clusters';
import { rankOf } from '$contract/history';
import type { Job } from '$contract/jobs';
import { formatBytes } from '$contract/common';
import { formatInstant, formatNames, formatSpan } from '../../ui/format';
import { countsCellText } from '../../ui/states';
import { widthFor, type Column } from '../../ui/table';
import type { JobRow } from './job-rows';
import { gpusOf, reasonOf } from './job-words';
import { propertyLabel, propertyText } from './property-words';

export interface JobColumn extends Column<JobRow> {
  /** A column with a text is as wide as its longest, which leaves the rest to names and reasons. */
  text?: (job: Job) => string;
}

function fitted(
  key: string,
  label: string,
  text: (job: Job) => string,
  value: (job: Job) => string | number | null = text,
  more: Partial<JobColumn> = {},
): JobColumn {
  return { key, label, width: 0, text, value: ({ job }) => value(job), ...more };
}

const amount = (key: string, label: string, value: (job: Job) => number | null, format: (value: number) => string) =>
  fitted(key, label, (job) => (value(job) ? format(value(job) ?? 0) : ''), value, { align: 'right' });

/** In a small window, these give way to the time and the reason. */
const SHRINKS = { least: 76 };

/** With room for the marks beside them. */
const nameText = ({ job, counts }: JobRow): string => `${job.runName ?? job.name}${counts ? `   ×${job.tasks}` : ''}`;
const reasonText = ({ job }: JobRow): string => (job.isStuck ? `!  Cannot start: ${job.reason ?? ''}` : reasonOf(job));

export const JOB_COLUMNS: JobColumn[] = [
  fitted('id', 'ID', ({ id }) => `${id.includes('_') ? '' : '  '}  ${id}`, rankOf),
  {
    key: 'name',
    label: 'Name',
    width: 140,
    grow: 1.5,
    value: ({ job }) => job.runName ?? job.name,
    cellText: nameText,
  },
  fitted('user', 'User', (job) => job.user ?? ''),
  {
    key: 'state',
    label: 'State',
    width: 128,
    grow: 1.1,
    value: ({ job }) => job.state,
    uncutText: ({ counts }) => countsCellText(counts),
  },
  fitted('partition', 'Partition', (job) => job.partition ?? '', undefined, SHRINKS),
  fitted('account', 'Account', (job) => job.account ?? ''),
  fitted(
    'nodes',
    'Nodes',
    (job) => formatNames(job.nodes),
    (job) => job.nodes[0] ?? null,
    SHRINKS,
  ),
  amount('cpus', 'CPUs', (job) => job.cpus, String),
  amount('memory', 'Memory', (job) => job.memoryBytes, formatBytes),
  fitted('gpus', 'GPUs', gpusOf, (job) => job.gpus || null, SHRINKS),
  amount('submitted', 'Submitted', (job) => job.submittedAt, formatInstant),
  amount('started', 'Started', (job) => job.startedAt, formatInstant),
  fitted(
    'elapsed',
    'Elapsed / limit',
    (job) => `${formatSpan(job.elapsedSeconds)} / ${formatSpan(job.timeLimitSeconds)}`,
    (job) => job.elapsedSeconds,
    { align: 'right' },
  ),
  { key: 'reason', label: 'Reason', width: 96, grow: 1, value: ({ job }) => job.reason, cellText: reasonText },
];
/** The user's column comes by itself when other users' jobs are shown. */
export const USUAL_COLUMNS = ['id', 'name', 'state', 'partition', 'nodes', 'gpus', 'elapsed', 'reason'];
const JOBS_MEASURED = 500;

/** The columns that mean something on this cluster, in its words. */
export function offeredColumns(info: SchedulerInfo | null): JobColumn[] {
  return JOB_COLUMNS.flatMap((column) => {
    const resource = (['partition', 'account', 'gpus', 'memory'] as const).find((name) => name === column.key);
    if (!resource || !info) return column;
    const word = resource === 'partition' || resource === 'account' ? info.words[resource] : undefined;
    return info.capabilities.resources.includes(resource) ? { ...column, label: word ?? column.label } : [];
  });
}

/** The chosen columns, with the added properties before the reason. */
export function columnsFor(
  jobs: Job[],
  info: SchedulerInfo | null,
  chosen: string[],
  properties: string[],
): JobColumn[] {
  const measured = [...jobs.slice(0, JOBS_MEASURED), ...jobs.slice(-JOBS_MEASURED)];
  // With added properties the table scrolls anyway, so nothing is cut for space.
  const own = offeredColumns(info)
    .filter(({ key }) => chosen.includes(key))
    .map((column) => (properties.length > 0 ? { ...column, least: undefined } : column));
  const added = properties.map((name) =>
    fitted(
      `property:${name}`,
      propertyLabel(name),
      (job) => propertyText(job, name),
      (job) => job.properties[name]?.join(' | ') ?? '',
      { grow: 0.4 },
    ),
  );
  return [...own.filter(({ key }) => key !== 'reason'), ...added, ...own.filter(({ key }) => key === 'reason')].map(
    (column) => (column.text ? { ...column, width: widthFor(`${column.label} `, measured.map(column.text)) } : column),
  );
}
