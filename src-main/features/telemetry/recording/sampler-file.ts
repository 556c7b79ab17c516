import { isInRange, METRIC_NAMES } from '../../../contract/telemetry';
import type { MetricName, Point, TelemetryQuery, TelemetryStream } from '../../../contract/telemetry';
import { integrate, summarise, withGaps } from '../series';

/** These are amounts per sample, where the others are levels and rates. */
const AMOUNTS: readonly MetricName[] = ['cpuSeconds', 'pageFaults', 'readBytes', 'writeBytes'];

/** A stream's rows, column by column. NaN is a missing value. */
interface Rows {
  times: number[];
  columns: Map<MetricName, number[]>;
  samples: number;
}

type Origin = Pick<TelemetryStream, 'kind' | 'node' | 'step' | 'task' | 'gpu'>;

const numberIn = (cell = ''): number => (cell !== '' && Number.isFinite(Number(cell)) ? Number(cell) : NaN);

function streamOf(origin: Origin, { times, columns, samples }: Rows, query: TelemetryQuery): TelemetryStream {
  const startedAt = times[0] ?? 0;
  const since = (time: number): number => Math.round((time - startedAt) * 100) / 100;
  const range = query.range && { from: since(query.range.from), to: since(query.range.to) };
  const whole = { ...origin, samples, startedAt, durationSeconds: since(times.at(-1) ?? 0) };
  const stream: TelemetryStream = { ...whole, metrics: {}, unavailable: [], energyJoules: null };
  for (const [name, values] of columns) {
    if (values.every(Number.isNaN)) {
      stream.unavailable.push(name);
      continue;
    }
    const points = withGaps(values.map((value, row): Point => [since(times[row] ?? 0), isNaN(value) ? null : value]));
    const metric = summarise(points, !AMOUNTS.includes(name), { points: query.points, range });
    if (metric) stream.metrics[name] = metric;
    if (name === 'powerWatts') stream.energyJoules = integrate(points, range);
  }
  return stream;
}

/** The samples of one `cpu-NODE.csv`, `gpu-NODE.csv` or `step-STEP.csv`, fed to it as the file grows. */
export class SamplerFile {
  /** How much of the file has been taken in: whole lines only. */
  bytesRead = 0;
  skippedRows = 0;
  private header: string[] = [];
  /** By GPU; the others have only the key ''. */
  private readonly rows = new Map<string, Rows>();
  private readonly origin: Origin;
  private withoutProcesses: string[] | null = null;
  /** A live chart asks more often than samples come. */
  private latest: { key: string; streams: TelemetryStream[] } | null = null;

  constructor(name: string) {
    const [, prefix, label = null] = /^(\w+)-(.*)\.csv$/.exec(name) ?? [];
    const [node, step] = prefix === 'step' ? [null, label] : [label, null];
    this.origin = { kind: prefix === 'gpu' ? 'gpu' : 'cpu', node, step, task: null, gpu: null };
  }

  /** Takes the bytes from `bytesRead` on. A last line that is still being written is left for the next time. */
  append(bytes: Buffer): void {
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    this.bytesRead += whole.length;
    for (const line of whole.toString().split('\n')) {
      const cells = line.trim().split(',');
      if (cells[0] === 'time') {
        if (this.header.length === 0) this.header = cells;
      } else if (cells.length === this.header.length && !isNaN(numberIn(cells[0]))) this.takeUnlessEmpty(cells);
      else if (line.trim() !== '') this.skippedRows += 1;
    }
  }

  /** Those that have a sample. */
  streams(query: TelemetryQuery): TelemetryStream[] {
    const key = JSON.stringify([this.bytesRead, query.points, query.range]);
    if (this.latest?.key !== key) {
      const sampled = [...this.rows].filter(([, rows]) => rows.samples > 0);
      const streams = sampled.map(([gpu, rows]) => streamOf({ ...this.origin, gpu: gpu || null }, rows, query));
      this.latest = { key, streams };
    }
    return this.latest.streams;
  }

  /** A sample that finds no process counts only once another follows it. Otherwise the job had ended. */
  private takeUnlessEmpty(cells: string[]): void {
    const [held, memory] = [this.withoutProcesses, cells[this.header.indexOf('rssBytes')]];
    this.withoutProcesses = memory === '0' && this.rows.get('')?.samples ? cells : null;
    if (held && memory) this.take(held);
    if (!this.withoutProcesses) this.take(cells);
  }

  private take(cells: string[]): void {
    const { header } = this;
    const gpu = cells[header.indexOf('gpu')] ?? '';
    // A row that names no GPU is a gap in them all.
    const targets = this.origin.kind === 'gpu' && gpu === '' ? this.rows.values() : [this.rowsOf(gpu)];
    for (const rows of targets) {
      rows.times.push(Math.max(Number(cells[0]), rows.times.at(-1) ?? 0));
      let hasValue = false;
      for (const [name, values] of rows.columns) {
        const given = numberIn(cells[header.indexOf(name)]);
        const value = isInRange(name, given) ? given : NaN;
        values.push(value);
        hasValue ||= !isNaN(value);
      }
      if (hasValue) rows.samples += 1;
    }
  }

  private rowsOf(gpu: string): Rows {
    const known = this.rows.get(gpu);
    if (known) return known;
    const names = METRIC_NAMES.filter((name) => this.header.includes(name));
    const rows: Rows = { times: [], columns: new Map(names.map((name) => [name, []])), samples: 0 };
    this.rows.set(gpu, rows);
    return rows;
  }
}
