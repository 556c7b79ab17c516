import { groupBy } from '$contract/common';
import { formatMetric, METRIC_NAMES, streamNames } from '$contract/telemetry';
import type { Metric, MetricName, Telemetry, TelemetryStream } from '$contract/telemetry';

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
  /** Its index among the colours, and among the kinds of dashes. */
  colour: number;
  dash: number;
  stream: TelemetryStream;
  /** The index of its job or file among those that are overlaid. */
  source: number;
  /** Where it starts on the axis. */
  offset: number;
}

export interface Panel {
  name: MetricName;
  curves: { line: Line; metric: Metric }[];
  /** Whether the tool gave no values for it, which is not the same as none in view. */
  isUnavailable: boolean;
  /** Those of the span in view, in one line. */
  figures: string;
}

/** Where a source's time begins, in its streams' own clock. */
export function originOf({ streams, allocation }: Telemetry): number {
  const starts = [...streams, allocation].flatMap((part) => part?.startedAt ?? []);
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
      const [name = '', ordinal] = [names[index], counts[entire.kind]++];
      const stream = inView ? (closer.get(identity(entire)) ?? { ...entire, metrics: {}, energyJoules: null }) : entire;
      const offset = entire.startedAt === null ? 0 : entire.startedAt - origin;
      if (!isOverlay)
        return {
          key: identity(entire),
          keyLabel: name,
          label: name,
          colour: ordinal,
          dash: 0,
          stream,
          source: 0,
          offset,
        };
      const full = alone[entire.kind] ? label : `${label} · ${name}`;
      return {
        key: `${number} ${label}`,
        keyLabel: label,
        label: full,
        colour: number,
        dash: ordinal,
        stream,
        source: number,
        offset,
      };
    });
  });
}

/** A chart for each metric that any stream has. They stay while zooming, so that nothing jumps. */
export function panelsOf(wholes: Telemetry[], lines: Line[], span: Span): Panel[] {
  const streams = wholes.flatMap((whole) => whole.streams);
  return METRIC_NAMES.flatMap((name) => {
    const exists = streams.some(({ metrics }) => metrics[name]);
    if (!exists && !streams.some(({ unavailable }) => unavailable.includes(name))) return [];
    const curves = lines.flatMap((line) => {
      const metric = line.stream.metrics[name];
      return metric ? { line, metric } : [];
    });
    const figures = exists ? figuresOf(name, curves, span, wholes.length > 1) : 'not available';
    return { name, curves, isUnavailable: !exists, figures };
  });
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

/** What a job's steps, tasks and nodes use of these adds up. */
const addsUp = (name: MetricName, [first]: Panel['curves']): boolean =>
  first?.line.stream.kind === 'cpu' && name !== 'cpuFrequency';

/** The mean of one job's lines: of their sum where they add up, over the time in which any of them ran. */
function meanOf(name: MetricName, curves: Panel['curves'], span: Span): number {
  const stretches = curves.map(({ line: { offset, stream }, metric: { mean } }) => {
    const [from, to] = [Math.max(offset, span.from), Math.min(offset + stream.durationSeconds, span.to)];
    return { from, to: Math.max(from + 0.001, to), mean };
  });
  let [area, seconds, reached] = [0, 0, -Infinity];
  for (const { from, to, mean } of stretches.sort((a, b) => a.from - b.from)) {
    area += mean * (to - from);
    seconds += addsUp(name, curves) ? Math.max(0, to - Math.max(from, reached)) : to - from;
    reached = Math.max(reached, to);
  }
  return area / seconds;
}

function figuresOf(name: MetricName, curves: Panel['curves'], span: Span, isOverlay: boolean): string {
  const spell = (value: number): string => formatMetric(name, value);
  const [first] = curves;
  if (!first) return 'no samples in view';
  if (isOverlay) {
    const sources = [...groupBy(curves, ({ line }) => line.source).values()];
    return `mean ${sources.map((own) => `${spell(meanOf(name, own, span))} (${own[0].line.keyLabel})`).join(' · ')}`;
  }
  if (curves.length === 1)
    return (['min', 'mean', 'p95', 'max'] as const).map((key) => `${key} ${spell(first.metric[key])}`).join(' · ');
  const highest = spell(curves.reduce((most, { metric }) => Math.max(most, metric.max), -Infinity));
  const mean = spell(meanOf(name, curves, span));
  return addsUp(name, curves)
    ? `mean ${mean} in all · max ${highest} in one line`
    : `mean ${mean} per line · max ${highest}`;
}
