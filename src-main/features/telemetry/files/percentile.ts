/** Values, each standing for `counts` samples, or for one. */
export interface Spread {
  values: Float64Array;
  counts: Uint32Array | null;
}

/** A bin is a float's sign, exponent and first eight bits, so it is 0.4 % wide, and whole numbers up to 512 have their own. */
const DROPPED_BITS = 15;
const asFloat = new Float32Array(1);
const asBits = new Uint32Array(asFloat.buffer);
const binCounts = new Uint32Array(2 ** (32 - DROPPED_BITS));
const binHighest = new Float64Array(binCounts.length);

/** The same samples as a histogram, each bin under its highest real value. */
export function binned(spreads: Spread[]): Spread & { counts: Uint32Array } {
  const used: number[] = [];
  for (const { values, counts } of spreads) {
    for (let at = 0; at < values.length; at += 1) {
      const value = values[at] ?? 0;
      asFloat[0] = value;
      const bin = (asBits[0] ?? 0) >>> DROPPED_BITS;
      const before = binCounts[bin] ?? 0;
      if (before === 0) used.push(bin);
      if (before === 0 || value > (binHighest[bin] ?? 0)) binHighest[bin] = value;
      binCounts[bin] = before + (counts === null ? 1 : (counts[at] ?? 0));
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
