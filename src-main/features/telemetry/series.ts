import type { Metric, Point, TelemetryQuery } from '../../contract/telemetry';

/** A step this many times longer than those beside it, and at least this long, is a gap. */
const GAP = { factor: 4, seconds: 10 };

/** At most `limit` points. Each stretch keeps its lowest and highest sample, so that no peak is lost, and its gaps. */
export function thin(points: Point[], limit: number): Point[] {
  if (points.length <= limit) return points;
  const keepsGaps = limit >= 3 && points.some(([, value]) => value === null);
  const buckets = Math.floor(limit / (keepsGaps ? 3 : 2));
  const kept: Point[] = [];
  for (let bucket = 0; bucket < buckets; bucket += 1) {
    const edge = (index: number): number => Math.floor((index * points.length) / buckets);
    let low: Point | undefined, high: Point | undefined, gap: Point | undefined;
    for (const point of points.slice(edge(bucket), edge(bucket + 1))) {
      const [, value] = point;
      if (value === null) gap ??= point;
      else {
        if (value < (low?.[1] ?? Infinity)) low = point;
        if (value > (high?.[1] ?? -Infinity)) high = point;
      }
    }
    const chosen = [...new Set([low, high, keepsGaps ? gap : undefined])].filter((point) => point !== undefined);
    kept.push(...chosen.sort((a, b) => a[0] - b[0]));
  }
  return kept;
}

/** Adds a gap wherever the samples stop for a while, as when a job is suspended. */
export function withGaps(points: Point[]): Point[] {
  const stepTo = (index: number): number => (points[index]?.[0] ?? NaN) - (points[index - 1]?.[0] ?? NaN) || 0;
  const marked: Point[] = [];
  for (const [index, point] of points.entries()) {
    const usual = Math.max(stepTo(index - 1), stepTo(index + 1));
    const isLong = usual > 0 && stepTo(index) > Math.max(GAP.factor * usual, GAP.seconds);
    if (isLong && point[1] !== null) marked.push([point[0] - usual, null]);
    marked.push(point);
  }
  return marked;
}

/** The places of the first point in a range, and of the first after it. */
function indicesIn(points: Point[], range: TelemetryQuery['range']): [start: number, end: number] {
  if (!range) return [0, points.length];
  const start = points.findLastIndex(([seconds]) => seconds < range.from) + 1;
  return [start, Math.max(start, points.findLastIndex(([seconds]) => seconds <= range.to) + 1)];
}

/** The points from `start` to `end` and, where there is room, the neighbours that no gap parts from them. */
function drawn(points: Point[], start: number, end: number, limit: number): Point[] {
  const beside = (index: number): Point[] => (limit >= 4 && points[index] ? [points[index]] : []);
  const [before, after] = [beside(start - 1), beside(end)];
  const all = [...before, ...thin(points.slice(start, end), limit - before.length - after.length), ...after];
  // A gap is something between two samples.
  const isSample = ([, value]: Point): boolean => value !== null;
  return all.slice(all.findIndex(isSample), all.findLastIndex(isSample) + 1);
}

/**
 * Figures over every sample in the range, which is in the points' own seconds; null if there is none. Samples come
 * unevenly, so with `overTime` each counts in the mean for the time since the one before.
 */
export function summarise(points: Point[], overTime: boolean, query: TelemetryQuery): Metric | null {
  const [start, end] = indicesIn(points, query.range);
  const values: number[] = [];
  let [sum, weights] = [0, 0];
  for (let index = start; index < end; index += 1) {
    const [seconds, value] = points[index] ?? [0, null];
    if (value === null) continue;
    const weight = overTime ? Math.max(seconds - (points[index - 1]?.[0] ?? seconds - 1), 0.01) : 1;
    values.push(value);
    sum += value * weight;
    weights += weight;
  }
  if (values.length === 0) return null;
  const sorted = Float64Array.from(values).sort();
  const at = (share: number): number => sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? 0;
  const [min, max] = [at(0), at(1)];
  const metric = { min, max, mean: Math.min(max, Math.max(min, sum / weights)), p95: at(0.95) };
  return query.points === undefined ? metric : { ...metric, points: drawn(points, start, end, query.points) };
}

/** The area under the line within the range. Gaps add nothing. */
export function integrate(points: Point[], range: TelemetryQuery['range']): number {
  let area = 0;
  for (const [index, [to, value]] of points.entries()) {
    const [from, before] = points[index - 1] ?? [to, null];
    const seconds = Math.min(to, range?.to ?? to) - Math.max(from, range?.from ?? from);
    if (value !== null && before !== null && seconds > 0) area += (seconds * (value + before)) / 2;
  }
  return area;
}
