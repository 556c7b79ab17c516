/** Values, each standing for `counts` samples, or for one. */
export interface Spread {
  values: Float64Array;
  counts: Uint32Array | null;
}

/** A bin is a number's sign, exponent and first eight bits, so it is 0.4 % wide, and whole numbers up to 512 have their own. */
const DROPPED_BITS = 12;
const binCounts = new Uint32Array(2 ** (32 - DROPPED_BITS));
const binHighest = new Float64Array(binCounts.length);

/** The same samples as a histogram, each bin under its highest real value. Missing values are left out. */
export function binned(spreads: Spread[]): Spread & { counts: Uint32Array } {
  const used: number[] = [];
  for (const { values, counts } of spreads) {
    // Every processor that the app runs on has the high half second.
    const halves = new Uint32Array(values.buffer, values.byteOffset, values.length * 2);
    const [tallies, highest] = [binCounts, binHighest];
    for (let at = 0; at < values.length; at += 1) {
      const value = values[at] as number;
      if (Number.isNaN(value)) continue;
      const bin = (halves[2 * at + 1] as number) >>> DROPPED_BITS;
      const before = tallies[bin] as number;
      if (before === 0) used.push(bin);
      if (before === 0 || value > (highest[bin] as number)) highest[bin] = value;
      tallies[bin] = before + (counts === null ? 1 : (counts[at] as number));
    }
  }
  const histogram = { values: new Float64Array(used.length), counts: new Uint32Array(used.length) };
  used.forEach((bin, at) => {
    histogram.values[at] = binHighest[bin] ?? 0;
    histogram.counts[at] = binCounts[bin] ?? 0;
    binCounts[bin] = 0;
  });
  return histogram;
}

/** The 95th percentile by nearest rank: exact for single samples, and else the top of its bin. */
export function percentile95(spreads: Spread[]): number {
  const { values, counts } = binned(spreads);
  const total = counts.reduce((sum, count) => sum + count, 0);
  const bins = Array.from(values, (value, at) => ({ value, count: counts[at] ?? 0 })).sort((a, b) => b.value - a.value);
  let higher = total - Math.ceil((total * 95) / 100);
  const at = bins.findIndex(({ count }) => higher < count || ((higher -= count), false));
  const [top, floor] = [bins[at]?.value ?? NaN, bins[at + 1]?.value ?? -Infinity];
  if (spreads.some((spread) => spread.counts !== null)) return top;
  // Only that bin needs sorting.
  const inside = new Float64Array(bins[at]?.count ?? 0);
  let filled = 0;
  for (const spread of spreads)
    for (const value of spread.values) if (value <= top && value > floor) inside[filled++] = value;
  return inside.sort()[filled - 1 - higher] ?? top;
}
