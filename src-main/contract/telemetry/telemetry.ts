import { z } from 'zod';
import type { Problem } from '../common';

/** Every metric, in the order of its chart. */
export const METRICS = {
  cpuPercent: { label: 'CPU', unit: 'percent' },
  rssBytes: { label: 'Memory', unit: 'bytes' },
  gpuPercent: { label: 'GPU utilisation', unit: 'percent' },
  gpuMemoryUsedBytes: { label: 'GPU memory used', unit: 'bytes' },
  powerWatts: { label: 'GPU power', unit: 'W' },
  gpuCelsius: { label: 'GPU temperature', unit: '°C' },
  gpuMemoryBusyPercent: { label: 'GPU memory busy', unit: 'percent' },
  gpuMemoryFreeBytes: { label: 'GPU memory free', unit: 'bytes' },
  gpuMemoryCelsius: { label: 'GPU memory temperature', unit: '°C' },
  readBytes: { label: 'Read per sample', unit: 'bytes' },
  writeBytes: { label: 'Written per sample', unit: 'bytes' },
  cpuSeconds: { label: 'CPU time per sample', unit: 's' },
  cpuFrequency: { label: 'CPU frequency', unit: 'MHz' },
  virtualBytes: { label: 'Virtual size', unit: 'bytes' },
  pageFaults: { label: 'Page faults', unit: '' },
} as const;
export type MetricName = keyof typeof METRICS;
export const METRIC_NAMES = Object.keys(METRICS) as MetricName[];

/** The least and the most that each unit can have. Tools print counters, and 65535 for a missing value, in the same columns. */
export function rangeOf(name: MetricName): [least: number, most: number] {
  const { unit } = METRICS[name];
  if (unit === 'percent') return [0, name === 'cpuPercent' ? 1e7 : 100];
  if (unit === '°C') return [-60, 200];
  return [0, unit === 'W' ? 20_000 : Infinity];
}

export function isInRange(name: MetricName, value: number): boolean {
  const [least, most] = rangeOf(name);
  return value >= least && value <= most;
}

/** Seconds since the stream's first sample, and the value then. A null value marks a gap. */
export type Point = [seconds: number, value: number | null];

/** Figures over every sample in the range that was asked for. */
export interface Metric {
  min: number;
  max: number;
  mean: number;
  p95: number;
  /**
   * Real samples, in order: all of them if they fit, and else the lowest and the highest of each stretch. With a range,
   * the nearest one on either side of it comes too, so that a line reaches the edges.
   */
  points?: Point[];
}

/** The samples of one GPU, or of the processes of one node, step or task. */
export interface TelemetryStream {
  kind: 'cpu' | 'gpu';
  node: string | null;
  step: string | null;
  task: string | null;
  gpu: string | null;
  /** These three describe the whole stream, whatever the range. Without a clock, `startedAt` is null and counts as 0. */
  samples: number;
  startedAt: number | null;
  durationSeconds: number;
  /** Those that have a value in the range. */
  metrics: Partial<Record<MetricName, Metric>>;
  /** Those that it has a column for and never a value, as utilisation under MIG. */
  unavailable: MetricName[];
  /** Its power summed over the range, gaps left out. */
  energyJoules: number | null;
}

/** What a job was given. */
export interface Allocation {
  nodes: number;
  cpus: number | null;
  gpus: number;
  memoryBytesPerNode: number | null;
  timeLimitSeconds: number | null;
  /** By the samples' clock, where that is the scheduler's. A recording may have begun later. */
  startedAt?: number | null;
  /** Whether the job still runs. */
  isLive: boolean;
}

export interface Telemetry {
  streams: TelemetryStream[];
  /** Rows of a file that could not be read. */
  skippedRows: number;
  /** What the user should know about where the samples come from, and what they leave out. */
  notes: string[];
  allocation: Allocation | null;
  /** What accounting has, for a job with no curves. */
  totals: [name: string, value: string][];
  /** Whether "Start recording" applies. */
  canRecord: boolean;
  /** What happened to the job, in the streams' own clock. */
  marks: { at: number; label: string }[];
}

export interface SeenTelemetry extends Telemetry {
  readAt: number;
  /** Why the cluster could not be read just now. The streams are then those of `readAt`. */
  problem: Problem | null;
}

export interface TelemetryQuery {
  /** At most this many per metric and stream; none if left out. */
  points?: number | undefined;
  /** In the streams' own clock: `startedAt` plus seconds. */
  range?: { from: number; to: number } | undefined;
}

export const makeTelemetry = (given: Partial<Telemetry>): Telemetry => ({
  streams: [],
  skippedRows: 0,
  notes: [],
  allocation: null,
  totals: [],
  canRecord: false,
  marks: [],
  ...given,
});

/** What a column of a file without a header can be named, as `nvidia-smi --query-gpu` calls it. `-` skips one. */
export const COLUMN_NAMES = {
  '-': 'Skip it',
  timestamp: 'Time',
  index: 'GPU number',
  'utilization.gpu': 'GPU utilisation, %',
  'utilization.memory': 'GPU memory busy, %',
  'memory.used': 'GPU memory used, MiB',
  'memory.free': 'GPU memory free, MiB',
  'temperature.gpu': 'GPU temperature, °C',
  'temperature.memory': 'GPU memory temperature, °C',
  'power.draw': 'Power, W',
} as const;

/** The first rows of a file without a header, and what its columns seem to be. */
export interface ColumnPreview {
  rows: string[][];
  guesses: (keyof typeof COLUMN_NAMES)[];
}

/** `columns` names those of a file without a header. Without it, such a file fails with the field `columns`. */
export const telemetryFile = z.object({
  cluster: z.string(),
  path: z.string().trim().min(1, 'is required'),
  columns: z.array(z.string()).optional(),
});
export type TelemetryFile = z.output<typeof telemetryFile>;
