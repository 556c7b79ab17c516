import type { Metric, Point } from '../contract/telemetry';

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

/**
 * Figures over every sample, with thinned points if asked for; null if there is no sample. Samples come unevenly, so
 * with `overTime` each counts for the time since the one before.
 */
export function summarise(points: Point[], overTime: boolean, pointLimit?: number): Metric | null {
  let [min, max, sum, count] = [Infinity, -Infinity, 0, 0];
  for (const [place, [seconds, value]] of points.entries()) {
    if (value === null) continue;
    const weight = overTime ? Math.max(seconds - (points[place - 1]?.[0] ?? seconds - 1), 0.01) : 1;
    min = Math.min(min, value);
    max = Math.max(max, value);
    sum += value * weight;
    count += weight;
  }
  if (count === 0) return null;
  const metric = { min, max, mean: Math.min(max, Math.max(min, sum / count)) };
  if (pointLimit === undefined) return metric;
  // A gap is something between two samples.
  const first = points.findIndex(([, value]) => value !== null);
  let last = points.length;
  while (points[last - 1]?.[1] === null) last -= 1;
  return { ...metric, points: thin(points.slice(first, last), pointLimit) };
}
