import { METRIC_NAMES, type Metric, type MetricName, type Telemetry, type TelemetryStream } from '$contract/telemetry';
import type { TelemetrySource } from '$contract/telemetry-calls';
import { formatMetric, streamNames } from '$contract/telemetry-words';

export interface Shown {
  label: string;
  source: TelemetrySource;
  /** Whether more samples may come. */
  live?: boolean;
}

/** Seconds since the start of each source, so that overlaid jobs begin together. */
export interface Span {
  from: number;
  to: number;
}

/** One stream in the charts. */
export interface Line {
  /** What switches it on and off. In an overlay, the lines of a source share it. */
  key: string;
  keyLabel: string;
  label: string;
  /** Its place among the colours, and among the kinds of dashes. */
  colour: number;
  dash: number;
  stream: TelemetryStream;
  /** Where it starts on the axis. */
  offset: number;
}

export interface Panel {
  name: MetricName;
  curves: { line: Line; metric: Metric }[];
  /** Whether the tool gave no values for it, which is not the same as none in view. */
  isUnavailable: boolean;
}

/** Where a source's time begins, in its streams' own clock. */
export function originOf({ streams }: Telemetry): number {
  const starts = streams.flatMap(({ startedAt }) => startedAt ?? []);
  return starts.length > 0 ? starts.reduce((a, b) => Math.min(a, b)) : 0;
}

const identity = ({ kind, node, step, task, gpu }: TelemetryStream): string =>
  JSON.stringify([kind, node, step, task, gpu]);

/** The streams of each source, whole, or as they are in `inView` where that has been read. */
export function linesOf(sources: { label: string; whole: Telemetry; inView: Telemetry | null }[]): Line[] {
  const isOverlay = sources.length > 1;
  return sources.flatMap(({ label, whole, inView }, number) => {
    const [names, origin, counts] = [streamNames(whole.streams), originOf(whole), { cpu: 0, gpu: 0 }];
    const closer = new Map(inView?.streams.map((stream) => [identity(stream), stream]));
    const isAlone = (kind: string): boolean => whole.streams.filter((stream) => stream.kind === kind).length === 1;
    const alone = { cpu: isAlone('cpu'), gpu: isAlone('gpu') };
    return whole.streams.map((entire, index): Line => {
      const [name = '', place] = [names[index], counts[entire.kind]++];
      const stream = inView ? (closer.get(identity(entire)) ?? { ...entire, metrics: {}, energyJoules: null }) : entire;
      const offset = entire.startedAt === null ? 0 : entire.startedAt - origin;
      if (!isOverlay)
        return { key: identity(entire), keyLabel: name, label: name, colour: place, dash: 0, stream, offset };
      const full = alone[entire.kind] ? label : `${label} · ${name}`;
      return { key: `${number} ${label}`, keyLabel: label, label: full, colour: number, dash: place, stream, offset };
    });
  });
}

/** A chart for each metric that any stream has. They stay while zooming, so that nothing jumps. */
export function panelsOf(wholes: Telemetry[], lines: Line[]): Panel[] {
  const streams = wholes.flatMap((whole) => whole.streams);
  return METRIC_NAMES.flatMap((name) => {
    const exists = streams.some(({ metrics }) => metrics[name]);
    if (!exists && !streams.some(({ unavailable }) => unavailable.includes(name))) return [];
    const curves = lines.flatMap((line) => {
      const metric = line.stream.metrics[name];
      return metric ? { line, metric } : [];
    });
    return { name, curves, isUnavailable: !exists };
  });
}

/** The figures of a chart's lines together. Of their 95th percentiles only the highest can be told. */
export function combined({ curves }: Panel): Metric | null {
  const [first, ...others] = curves;
  if (!first) return null;
  const weightOf = ({ line }: typeof first): number => line.stream.samples || 1;
  const total = { ...first.metric, mean: first.metric.mean * weightOf(first), weight: weightOf(first) };
  for (const curve of others) {
    total.min = Math.min(total.min, curve.metric.min);
    total.max = Math.max(total.max, curve.metric.max);
    total.p95 = Math.max(total.p95, curve.metric.p95);
    total.mean += curve.metric.mean * weightOf(curve);
    total.weight += weightOf(curve);
  }
  return { min: total.min, max: total.max, p95: total.p95, mean: total.mean / total.weight };
}

/** The value of the sample nearest to a time; null in a gap, and before or after the line. */
export function valueAt({ line, metric }: Panel['curves'][number], seconds: number, slack: number): number | null {
  const [points = [], at] = [metric.points, seconds - line.offset];
  const next = points.findIndex(([time]) => time >= at);
  const [before, after] = next < 0 ? [points.at(-1), undefined] : [points[next - 1], points[next]];
  const nearest = !before || (after && after[0] - at < at - before[0]) ? after : before;
  const isOnLine = typeof before?.[1] === 'number' && typeof after?.[1] === 'number';
  return nearest && (isOnLine || Math.abs(nearest[0] - at) <= slack) ? nearest[1] : null;
}

/** A chart's figures in one line. */
export function figuresOf(panel: Panel): string {
  const figures = combined(panel);
  if (!figures) return panel.isUnavailable ? 'not available' : 'no samples in view';
  const names = { min: 'min', mean: 'mean', p95: panel.curves.length > 1 ? 'p95 up to' : 'p95', max: 'max' };
  return (['min', 'mean', 'p95', 'max'] as const)
    .map((key) => `${names[key]} ${formatMetric(panel.name, figures[key])}`)
    .join(' · ');
}
