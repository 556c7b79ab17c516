import type { Metric, Point, TelemetryStream } from '../contract/telemetry';
import { summarise } from './series';

/** These are amounts per sample, where the others are levels and rates. */
const AMOUNTS = ['cpuSeconds', 'pageFaults'];

/** The samples of one CSV file of the sampler, fed to it as the file grows. Columns are found by name. */
export class SamplerFile {
  /** How much of the file has been taken in: whole lines only. */
  bytesRead = 0;
  private columns: string[] | null = null;
  private readonly rows: (number | null)[][] = [];

  constructor(private readonly node: string) {}

  /** Takes the bytes from `bytesRead` on. A last line that is still being written is left for the next time. */
  append(bytes: Buffer): void {
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    this.bytesRead += whole.length;
    for (const line of whole.toString().split('\n')) {
      const cells = line.trim().split(',');
      if (cells[0] === 'time') this.columns ??= cells;
      const row = cells.map((cell) => (cell === '' || !Number.isFinite(Number(cell)) ? null : Number(cell)));
      if (row.length === this.columns?.length && row[0] !== null) this.rows.push(row);
    }
  }

  /** Null until there is a sample. */
  stream(pointLimit?: number): TelemetryStream | null {
    const startedAt = this.rows[0]?.[0] ?? 0;
    const secondsOf = (row: (number | null)[] | undefined): number =>
      Math.round(((row?.[0] ?? 0) - startedAt) * 100) / 100;
    const metrics: Record<string, Metric> = {};
    this.columns?.forEach((name, column) => {
      const metric =
        column > 0 &&
        summarise(
          this.rows.map((row): Point => [secondsOf(row), row[column] ?? null]),
          !AMOUNTS.includes(name),
          pointLimit,
        );
      if (metric) metrics[name] = metric;
    });
    const samples = this.rows.filter((row) => row.some((value, column) => column > 0 && value !== null)).length;
    if (samples === 0) return null;
    const place = { kind: 'cpu', node: this.node, step: null, task: null, gpu: null } as const;
    return { ...place, samples, startedAt, durationSeconds: secondsOf(this.rows.at(-1)), metrics };
  }
}
