import type { DatasetJob, DatasetSort } from '$contract/telemetry';
import { formatBytes } from '$contract/common';
import { formatSpan } from '../../ui/format';
import type { Column } from '../../ui/table';
import { formatUtc } from './words';

/** The core sorts the jobs, so `value` is the text of the cell. */
export const JOB_COLUMNS: (Column<DatasetJob> & { key: DatasetSort })[] = [
  { key: 'id', label: 'Job', width: 136, value: (job) => job.id },
  { key: 'state', label: 'State', width: 128, grow: 1, value: (job) => job.state },
  { key: 'files', label: 'Telemetry', width: 96, value: (job) => job.gpuFiles },
  { key: 'label', label: 'Label', width: 90, least: 64, grow: 2, value: (job) => job.label },
  { key: 'user', label: 'User', width: 130, value: (job) => job.user },
  { key: 'partition', label: 'Partition', width: 84, grow: 1, value: (job) => job.partition },
  { key: 'submittedAt', label: 'Submitted, UTC', width: 152, value: (job) => formatUtc(job.submittedAt) },
  { key: 'waitSeconds', label: 'Wait', width: 92, align: 'right', value: (job) => formatSpan(job.waitSeconds) },
  { key: 'elapsedSeconds', label: 'Run', width: 98, align: 'right', value: (job) => formatSpan(job.elapsedSeconds) },
  { key: 'nodeCount', label: 'Nodes', width: 68, align: 'right', value: (job) => job.nodeCount },
  { key: 'cpus', label: 'CPUs', width: 62, align: 'right', value: (job) => job.cpus },
  { key: 'gpus', label: 'GPUs', width: 62, align: 'right', value: (job) => job.gpus || null },
  {
    key: 'memoryBytesPerNode',
    label: 'Memory/node',
    width: 110,
    align: 'right',
    value: ({ memoryBytesPerNode: bytes }) => (bytes === null ? null : formatBytes(bytes)),
  },
];
