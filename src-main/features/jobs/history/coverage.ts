/** A stretch of time for which the scheduler has been asked, in epoch seconds by this computer's clock. */
export type Period = [from: number, to: number];

/** In order, with those that touch made one. */
export function joined(periods: readonly Period[]): Period[] {
  const result: Period[] = [];
  for (const [from, to] of [...periods].sort(([a], [b]) => a - b)) {
    const last = result.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else result.push([from, to]);
  }
  return result;
}

/** What the periods leave out of a span, newest first. The last moment is always among it. */
export function gapsIn(covered: readonly Period[], [from, to]: Period): Period[] {
  const gaps: Period[] = [];
  let reached = from;
  // A period that ends in the future was noted by a clock that was wrong.
  for (const [start, end] of joined(covered.filter(([, end]) => end <= to))) {
    if (start > reached) gaps.push([reached, start]);
    reached = Math.max(reached, end);
  }
  return [...gaps, [reached, to] as Period].reverse();
}
