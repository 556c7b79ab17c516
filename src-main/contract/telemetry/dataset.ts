import type { State } from '../jobs';
import type { Point } from './telemetry';

/** A folder in the layout of the MIT Supercloud Dataset, as a whole. */
export interface Dataset {
  /** Absolute. */
  folder: string;
  /** The name of the scheduler log. Without one, the jobs are those that have files. */
  log: string | null;
  jobs: number;
  /** Those that requested a GPU. */
  gpuJobs: number;
  gpuAllocatedJobs: number;
  jobsWithCpuFiles: number;
  jobsWithGpuFiles: number;
  users: number;
  firstSubmittedAt: number | null;
  lastSubmittedAt: number | null;
  states: Record<State, number>;
  labels: { label: string; jobs: number }[];
  hasNodeData: boolean;
  /** Rows of the log that could not be read. */
  skippedRows: number;
  warnings: string[];
}

/** One row of the scheduler log, decoded. */
export interface DatasetJob {
  id: string;
  arrayId: string | null;
  arrayIndex: string | null;
  user: string | null;
  state: State;
  /** Slurm's own words for the state and its flags, such as `PENDING+REQUEUED`. */
  schedulerState: string | null;
  exitCode: number | null;
  signal: number | null;
  partition: string | null;
  type: string | null;
  constraints: string | null;
  label: string | null;
  submittedAt: number | null;
  startedAt: number | null;
  endedAt: number | null;
  waitSeconds: number | null;
  elapsedSeconds: number | null;
  timeLimitSeconds: number | null;
  nodes: string[];
  /** These three are what it was given, or what it asked for if it never started. */
  nodeCount: number | null;
  cpus: number | null;
  gpus: number;
  gpusRequested: number;
  memoryBytesPerNode: number | null;
  /** Set where memory was requested that way. */
  memoryBytesPerCpu: number | null;
  /** TRES by name, with memory in MiB. */
  requested: Record<string, number>;
  allocated: Record<string, number>;
  hasCpuFiles: boolean;
  gpuFiles: number;
}

export const DATASET_SORTS = [
  'id',
  'state',
  'user',
  'label',
  'partition',
  'submittedAt',
  'waitSeconds',
  'elapsedSeconds',
  'nodeCount',
  'cpus',
  'gpus',
  'memoryBytesPerNode',
  'files',
] as const;
export type DatasetSort = (typeof DATASET_SORTS)[number];

/** The lower edge of each bar of a `Spread`, in seconds. They double, so that the bars are even on a log axis. */
export const SPREAD_EDGES = [0, 1, 2, 4, 8, 15, 30, 60, 120, 240, 480, 900, 1800].concat(
  [1, 2, 4, 8, 16, 32, 64, 128].map((hours) => hours * 3600),
);

/** How a duration is distributed over the jobs that have one. */
export interface Spread {
  counts: number[];
  median: number | null;
  p95: number | null;
}

export interface DatasetFigures {
  jobs: number;
  /** Over the filter without its state, so that the other outcomes stay in view. */
  states: Record<State, number>;
  wait: Spread;
  run: Spread;
}

export interface DatasetNode {
  name: string;
  jobs: number;
  gpuJobs: number;
  /** These three come from the node data, once that is indexed. */
  samples: number | null;
  meanLoad: number | null;
  peakLoad: number | null;
}

/** The dataset does not state the units of free memory and latency, so none is claimed. */
export const NODE_METRICS = {
  load: 'Load average',
  freeMemory: 'Free memory',
  users: 'Users',
  processes: 'Processes',
  fileSystemLatency: 'File system latency',
  lustreCalls: 'Lustre RPCs',
} as const;
export type NodeMetricName = keyof typeof NODE_METRICS;
export const NODE_METRIC_NAMES = Object.keys(NODE_METRICS) as NodeMetricName[];

export interface NodeData {
  node: string;
  /** Of the range that was asked for. Points count from `startedAt`. */
  samples: number;
  startedAt: number | null;
  durationSeconds: number;
  metrics: Partial<Record<NodeMetricName, { min: number; max: number; mean: number; points?: Point[] }>>;
  /** Rows of the whole file that could not be read. */
  skippedRows: number;
}
