import type { MetricName } from '../../../../contract/telemetry';
import type { Clock } from './clock';
import type { NumberFormat } from './number-cells';

/** In a log with no column for the GPU, how many take turns. */
export interface Rounds {
  size: number;
  /** A longer step starts a round. Null if the times do not tell. */
  pause: number | null;
}

/** All that a thread needs to read any of a file's lines. Columns go by their position. */
export interface Plan {
  path: string;
  /** Where the last row ends. */
  end: number;
  delimiter: string;
  mark: '.' | ',';
  /** A row has at least the usual cells, and no text beyond the most. */
  widths: { usual: number; most: number };
  clock: Clock | null;
  time?: number;
  date?: number;
  /** The columns that tell streams apart, in order. */
  keys: number[];
  metrics: (NumberFormat & { name: MetricName; position: number; range: [least: number, most: number] })[];
  /** What the header and the line of units say above the first metric, in lower case. */
  headings: string[];
  rounds: Rounds | null;
  /** An outline has two points for this many samples. */
  stride: number;
}

/** Between the cells that name a stream. */
export const KEY_SEPARATOR = '\x1f';
export const MOST_STREAMS = 20_000;
