import { makeTelemetry } from '../../../contract/telemetry';
import type { Metric, MetricName, Telemetry, TelemetryQuery, TelemetryStream } from '../../../contract/telemetry';
import { isGpuMetric } from './columns';
import { roundedSeconds, toPoints } from './outline';
import type { Overview } from './overview';
import { digest, outlineOf, type Digest } from './reader/digest';
import { percentile95 } from './reader/percentile';
import { SampleRows } from './reader/sample-rows';
import { BlockReader } from './reader/sample-store';
import type { Segment } from './reader/segmenter';
import { byName } from './stream-names';

/** Up to `exactly` samples have an exact percentile. Up to `drawn` are read if the overview is too coarse for the points. */
const READ_SINGLY = { exactly: 100_000, drawn: 2_000_000 };
/** A time that was rounded for a point still finds its sample. */
const SLACK_SECONDS = 1e-6;

/** What a range needs of one stream. */
interface Part {
  stream: Overview['streams'][number];
  from: number;
  to: number;
  touched: Segment[];
  isExact: boolean;
  isCoarse: boolean;
}

/** What a range holds of one stream. */
interface Found {
  /** For each segment, the digest of each metric over its samples in the range. */
  digests: Digest[][];
  /** For each metric, the samples next to the range, with any gap that parts them from it. */
  edges: { before: number[]; after: number[] }[];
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
  return parts.map((part) => ({
    ...part,
    isExact: samples <= READ_SINGLY.exactly || (part.touched.length === 1 && part.samples <= points),
    isCoarse: part.samples / overview.stride < points / 4 && samples <= READ_SINGLY.drawn,
  }));
}

/** About how many of a segment's samples are in the range. */
function samplesIn({ from, to }: Part, segment: Segment): number {
  const share = (Math.min(to, segment.to) - Math.max(from, segment.from)) / (segment.to - segment.from);
  return segment.samples * (Number.isFinite(share) ? share : 1);
}

async function find(part: Part, metrics: MetricName[], limit: number | undefined, reader: BlockReader): Promise<Found> {
  const { from, to, touched, isExact, isCoarse } = part;
  const found: Found = { digests: [], edges: metrics.map(() => ({ before: [], after: [] })) };
  const inRange = total(touched, (segment) => samplesIn(part, segment));
  for (const segment of touched) {
    const isCut = segment.from < from || segment.to > to;
    if (!isCut && !isExact && !isCoarse) {
      found.digests.push(segment.digests);
      continue;
    }
    const rows = await reader.read(segment.block);
    const { pauses } = segment;
    const [first, next] = [rows.firstWhere((time) => time >= from), rows.firstWhere((time) => time > to)];
    const start = Math.max(first, rows.length - segment.samples);
    const end = Math.max(start, next);
    // The estimate may be far off where the segment has a pause.
    const all = inRange - samplesIn(part, segment) + end - start;
    const stride = Math.max(1, Math.floor(all / (4 * (limit ?? 1))));
    const run = { rows, start, end, isLinked: start > first, pauses, stride };
    const digests = metrics.map((metric, at) =>
      isCut || isExact
        ? digest(run, at + 1, metric, isExact)
        : { ...(segment.digests[at] as Digest), ...outlineOf(run, at + 1) },
    );
    found.digests.push(digests);
    // A pause before the range's first sample is in its outline already.
    const gap = pauses.includes(next) ? [(rows.timeAt(next - 1) + rows.timeAt(next)) / 2, NaN] : [];
    for (const [at, edges] of found.edges.entries()) {
      const values = rows.column(at + 1);
      const sample = (row: number): number[] =>
        Number.isFinite(values[row]) ? [rows.timeAt(row), values[row] as number] : [];
      if (first > 0) edges.before = sample(first - 1);
      if (next < rows.length) edges.after = [...gap, ...sample(next)];
    }
  }
  return found;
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
function streamsOf(
  part: Pick<Part, 'stream'>,
  found: Found,
  overview: Overview,
  limit: number | undefined,
): TelemetryStream[] {
  const { name, segments } = part.stream;
  const origin = originOf(part.stream);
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
    const digests = found.digests.flatMap((each) => each[at] ?? []);
    const figures = figuresOf(digests);
    if (!figures) return;
    if (limit !== undefined)
      figures.points = toPoints(
        digests.map(({ outline }) => outline),
        found.edges[at] ?? { before: [], after: [] },
        limit,
        origin,
      );
    stream.metrics[metric] = figures;
    if (metric === 'powerWatts' && overview.clock !== null) stream.energyJoules = total(digests, ({ area }) => area);
  });
  return [...streams.values()];
}

function usesGpu({ stream }: Pick<Part, 'stream'>, { metrics }: Overview): boolean {
  return stream.segments.some(({ digests }) =>
    metrics.some((metric, at) => isGpuMetric(metric) && (digests[at]?.max ?? 0) > 0),
  );
}

function telemetryOf(found: TelemetryStream[], { skippedRows, notes }: Overview): Telemetry {
  // A script may repeat the CPU's figures on the row of each GPU.
  const streams = new Map(
    found.map((stream) => [JSON.stringify([stream.kind, stream.node, stream.step, stream.task, stream.gpu]), stream]),
  );
  return makeTelemetry({ streams: [...streams.values()].sort(byName), skippedRows, notes: [...notes] });
}

/** From the overview alone. */
export function outlineAll(overview: Overview, points: number): Telemetry {
  const streams = overview.streams.flatMap((stream) =>
    streamsOf({ stream }, { digests: stream.segments.map(({ digests }) => digests), edges: [] }, overview, points),
  );
  return telemetryOf(streams, overview);
}

/** Answers from the overview, and reads from `folder` only the samples that it cannot stand for. */
export async function querySamples(overview: Overview, folder: string, query: TelemetryQuery): Promise<Telemetry> {
  const reader = new BlockReader(folder, new SampleRows(overview.metrics.length + 1));
  const streams: TelemetryStream[] = [];
  for (const part of plan(overview, query))
    streams.push(...streamsOf(part, await find(part, overview.metrics, query.points, reader), overview, query.points));
  return telemetryOf(streams, overview);
}
