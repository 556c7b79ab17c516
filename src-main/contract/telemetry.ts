import type { Problem } from './problem';

/** Seconds since the stream's first sample, and the value then. A null value marks a gap. */
export type Point = [seconds: number, value: number | null];

export interface Metric {
  min: number;
  max: number;
  mean: number;
  points?: Point[];
}

export interface TelemetryStream {
  kind: 'cpu' | 'gpu';
  node: string | null;
  step: string | null;
  task: string | null;
  gpu: string | null;
  samples: number;
  startedAt: number;
  durationSeconds: number;
  metrics: Record<string, Metric>;
}

export interface Telemetry {
  streams: TelemetryStream[];
}

export interface SeenTelemetry extends Telemetry {
  readAt: number;
  /** Why the cluster could not be read just now. The streams are then those of `readAt`. */
  problem: Problem | null;
}
