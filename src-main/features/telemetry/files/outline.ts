import type { Point } from '../../../contract/telemetry';

/** From this limit on, two of the points are spent on the line's ends. */
const LEAST_FOR_ENDS = 5;

function joined(parts: Float64Array[]): Float64Array {
  const whole = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((start, part) => (whole.set(part, start), start + part.length), 0);
  return whole;
}

/**
 * At most `limit` points of outlines that follow one another: the lowest, the highest and a gap of each equal span of
 * time. `before` and `after` are the samples just outside the range, with any gap that parts them from it.
 */
export function toPoints(
  outlines: Float64Array[],
  edges: { before: number[]; after: number[] },
  limit: number,
  origin: number,
): Point[] {
  const whole = joined([new Float64Array(edges.before), ...outlines, new Float64Array(edges.after)]);
  const timeAt = (at: number): number => whole[2 * at] ?? NaN;
  const valueAt = (at: number): number => whole[2 * at + 1] ?? NaN;
  const isGap = (at: number): boolean => Number.isNaN(valueAt(at));
  let [first, last] = [0, whole.length / 2 - 1];

  const choose = (): number[] => {
    // A gap is something between two samples.
    while (first < last && isGap(first)) first += 1;
    while (last > first && isGap(last)) last -= 1;
    if (last - first < limit) return Array.from({ length: last - first + 1 }, (_, step) => first + step);
    const ends = limit >= LEAST_FOR_ENDS ? [first, last] : [];
    // A sample outside the range must not hide a peak inside it.
    const [outerGaps, inner] = [
      [] as number[],
      {
        from: Math.max(first, edges.before.length / 2),
        to: Math.min(last, whole.length / 2 - 1 - edges.after.length / 2),
      },
    ];
    if (ends.length > 0)
      for (const at of [inner.from - 1, inner.to + 1]) if (at > first && at < last && isGap(at)) outerGaps.push(at);
    const kept = limit - ends.length - outerGaps.length >= 2 ? [...ends, ...outerGaps] : [];
    const remaining = limit - kept.length;
    let gaps = 0;
    for (let at = inner.from; at <= inner.to && remaining > 2; at += 1) if (isGap(at)) gaps += 1;
    const spans = Math.max(Math.floor(remaining / 3), Math.floor((remaining - gaps) / 2));
    const [start, width] = [timeAt(inner.from), (timeAt(inner.to) - timeAt(inner.from)) / spans];
    for (let span = 1, at = inner.from; span <= spans; span += 1) {
      const end = span === spans ? Infinity : start + span * width;
      let [low, high, gap] = [-1, -1, -1];
      for (; at <= inner.to && timeAt(at) < end; at += 1) {
        const value = valueAt(at);
        if (Number.isNaN(value)) gap = gaps > 0 ? at : -1;
        else {
          if (low < 0 || value < valueAt(low)) low = at;
          if (high < 0 || value >= valueAt(high)) high = at;
        }
      }
      kept.push(low, high, gap);
    }
    return [...new Set(kept)].filter((at) => at >= 0).sort((a, b) => a - b);
  };
  return choose()
    .filter((at, index, all) => !isGap(at) || (index > 0 && index < all.length - 1 && !isGap(all[index - 1] ?? 0)))
    .map((at) => [roundedSeconds(timeAt(at) - origin), isGap(at) ? null : valueAt(at)]);
}

/** A difference of epoch times has noise from the seventh decimal on. */
export const roundedSeconds = (seconds: number): number => Math.round(seconds * 1e6) / 1e6;
