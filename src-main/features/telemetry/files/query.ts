import { makeTelemetry } from '../../../contract/telemetry';
import type { Metric, Telemetry, TelemetryQuery, TelemetryStream } from '../../../contract/telemetry';
import { isGpuMetric } from './columns';
import { digest, type Digest } from './digest';
import { roundedSeconds, toPoints } from './outline';
import type { Overview, Segment } from './overview';
import { percentile95 } from './percentile';
import { SampleRows } from './sample-rows';
import { readBlocks } from './sample-store';
import { byName } from './stream-names';

/** Up to `always` samples are read one by one, and up to `most` if the overview is too coarse for the points asked for. */
const READ_SINGLY = { always: 100_000, most: 2_000_000 };
/** A time that was rounded for a point still finds its sample. */
const SLACK_SECONDS = 1e-6;

/** What a range needs of one stream. */
interface Part {
  stream: Overview['streams'][number];
  from: number;
  to: number;
  touched: Segment[];
  /** Those of them whose samples must be read. */
  opened: Set<Segment>;
  rows: SampleRows;
}

const total = <T>(items: T[], amount: (item: T) => number): number =>
  items.reduce((sum, item) => sum + amount(item), 0);
const originOf = ({ segments }: Part['stream']): number => segments[0]?.from ?? 0;

function plan(overview: Overview, { range, points = 0 }: TelemetryQuery): Part[] {
  const parts = overview.streams.map((stream) => {
    const shift = overview.clock === 'epoch' ? 0 : originOf(stream);
    const [from, to] = [
      (range?.from ?? -Infinity) + shift - SLACK_SECONDS,
      (range?.to ?? Infinity) + shift + SLACK_SECONDS,
    ];
    const touched = stream.segments.filter((segment) => segment.to >= from && segment.from <= to);
    return { stream, from, to, touched, samples: total(touched, ({ samples }) => samples) };
  });
  const samples = total(parts, (part) => part.samples);
  return parts.map((part) => {
    const isCoarse = part.samples / overview.stride < points / 4 && samples <= READ_SINGLY.most;
    const opensAll = samples <= READ_SINGLY.always || isCoarse || (part.touched.length === 1 && part.samples <= points);
    const opened = new Set(part.touched.filter(({ from, to }) => opensAll || from < part.from || to > part.to));
    return { ...part, opened, rows: new SampleRows(overview.metrics.length + 1) };
  });
}

/** An opened segment's line starts at the last row of the one before. */
function blocksOf({ stream: { segments }, opened, rows }: Part) {
  const isWanted = (segment: Segment | undefined): boolean => segment !== undefined && opened.has(segment);
  return segments.flatMap((segment, at) =>
    isWanted(segment) || isWanted(segments[at + 1])
      ? { block: segment.block, target: rows, lastOnly: !isWanted(segment) }
      : [],
  );
}

/** For each touched segment, the digest of each metric over its samples in the range. */
function digestsOf(part: Part, limit: number | undefined): Digest[][] {
  const { rows, from, to, stream, touched } = part;
  const inRange = rows.firstWhere((time) => time > to) - rows.firstWhere((time) => time >= from);
  const stride = Math.max(1, Math.floor(inRange / (4 * (limit ?? 1))));
  return touched.map((segment) => {
    if (!part.opened.has(segment)) return segment.digests;
    const isFirst = segment === stream.segments[0];
    const start = rows.firstWhere((time) => time >= from && (isFirst || time > segment.from));
    const end = Math.max(
      start,
      rows.firstWhere((time) => time > Math.min(to, segment.to)),
    );
    const pauses = segment.pauseEnds.map((pauseEnd) => rows.firstWhere((time) => time >= pauseEnd));
    const run = { rows, start, end, isLinked: rows.timeAt(start - 1) >= from, pauses, stride };
    return segment.digests.map((_, at) => digest(run, at + 1));
  });
}

/** The samples next to the range. A pause before the range's first sample is in its outline already. */
function edgesOf({ rows, from, to, touched }: Part, column: number) {
  const sample = (row: number): number[] => {
    const value = row < rows.length ? (rows.cells[row * rows.width + column] ?? NaN) : NaN;
    return Number.isFinite(value) ? [rows.timeAt(row), value] : [];
  };
  const next = rows.firstWhere((time) => time > to);
  const followsPause = next < rows.length && touched.at(-1)?.pauseEnds.includes(rows.timeAt(next));
  const gap = followsPause ? [(rows.timeAt(next - 1) + rows.timeAt(next)) / 2, NaN] : [];
  return { before: sample(rows.firstWhere((time) => time >= from) - 1), after: [...gap, ...sample(next)] };
}

function figuresOf(digests: Digest[]): Metric | null {
  const count = total(digests, (each) => each.count);
  if (count === 0) return null;
  const min = digests.reduce((least, each) => Math.min(least, each.min), Infinity);
  const max = digests.reduce((most, each) => Math.max(most, each.max), -Infinity);
  const mean = Math.min(max, Math.max(min, total(digests, ({ sum }) => sum) / count));
  return { min, max, mean, p95: percentile95(digests.map(({ spread }) => spread)) };
}

/** A stream of each kind that the file has columns for. */
function streamsOf(part: Part, overview: Overview, limit: number | undefined): TelemetryStream[] {
  const { name, segments } = part.stream;
  const origin = originOf(part.stream);
  const bySegment = digestsOf(part, limit);
  const streams = new Map<TelemetryStream['kind'], TelemetryStream>();
  overview.metrics.forEach((metric, at) => {
    const kind = isGpuMetric(metric) ? 'gpu' : 'cpu';
    // Slurm's profile has GPU columns, all zero, for a job with none.
    if (kind === 'gpu' && name.step !== null && !usesGpu(part, overview)) return;
    const stream = streams.get(kind) ?? {
      kind,
      ...name,
      gpu: kind === 'gpu' ? name.gpu : null,
      samples: total(segments, ({ samples }) => samples),
      startedAt: overview.clock === 'epoch' ? origin : null,
      durationSeconds: roundedSeconds((segments.at(-1)?.to ?? 0) - origin),
      metrics: {},
      unavailable: [],
      energyJoules: null,
    };
    streams.set(kind, stream);
    if (segments.every(({ digests }) => digests[at]?.count === 0)) stream.unavailable.push(metric);
    const digests = bySegment.flatMap((each) => each[at] ?? []);
    const figures = figuresOf(digests);
    if (!figures) return;
    if (limit !== undefined)
      figures.points = toPoints(
        digests.map(({ outline }) => outline),
        edgesOf(part, at + 1),
        limit,
        origin,
      );
    stream.metrics[metric] = figures;
    if (metric === 'powerWatts' && overview.clock !== null) stream.energyJoules = total(digests, ({ area }) => area);
  });
  return [...streams.values()];
}

function usesGpu({ stream }: Part, { metrics }: Overview): boolean {
  return stream.segments.some(({ digests }) =>
    metrics.some((metric, at) => isGpuMetric(metric) && (digests[at]?.max ?? 0) > 0),
  );
}

/** Answers from the overview, and reads from `path` only the samples that it cannot stand for. */
export async function querySamples(overview: Overview, path: string, query: TelemetryQuery): Promise<Telemetry> {
  const parts = plan(overview, query);
  await readBlocks(path, parts.flatMap(blocksOf));
  // A script may repeat the CPU's figures on the row of each GPU.
  const streams = new Map(
    parts
      .flatMap((part) => streamsOf(part, overview, query.points))
      .map((stream) => [JSON.stringify([stream.kind, stream.node, stream.step, stream.task, stream.gpu]), stream]),
  );
  return makeTelemetry({
    streams: [...streams.values()].sort(byName),
    skippedRows: overview.skippedRows,
    notes: [...overview.notes],
  });
}
