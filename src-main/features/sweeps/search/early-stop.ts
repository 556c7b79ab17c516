import type { EarlyStop } from '../../../contract/sweeps';

/** With fewer, a median says little. */
const LEAST_OTHERS = 3;

export interface Curve {
  state: 'running' | 'completed' | 'pruned';
  /** The objective by step, with lower as better. */
  points: (readonly [step: number, loss: number])[];
}

/** A run's best value up to this step was worse than the median of so many others. */
export interface Verdict {
  step: number;
  best: number;
  median: number;
  others: number;
}

function median(sorted: number[], without: number): number {
  const at = (rank: number): number => sorted[rank < without ? rank : rank + 1] ?? NaN;
  const middle = (sorted.length - 2) / 2;
  return (at(Math.floor(middle)) + at(Math.ceil(middle))) / 2;
}

/**
 * Finds the running curves that are to be stopped. The median rule judges a run at its latest step, against all that
 * have got there or were pruned. Successive halving judges it at `after`, twice that and so on, against only those that
 * have got there, so each time half of the rest go.
 */
export function hopelessAmong<Given extends Curve>(curves: Given[], { method, after }: EarlyStop): Map<Given, Verdict> {
  const lastSteps = new Map(curves.map((curve) => [curve, curve.points.at(-1)?.[0] ?? -Infinity]));
  const reach = (curve: Given): number => lastSteps.get(curve) ?? -Infinity;
  const bestUpTo = ({ points }: Curve, step: number): number =>
    points.reduce((best, [at, loss]) => (at <= step ? Math.min(best, loss) : best), Infinity);
  const fields = new Map<number, number[]>();
  const fieldAt = (step: number): number[] => {
    const rivals = (): Given[] =>
      curves.filter((curve) => reach(curve) >= step || (method === 'median' && curve.state === 'pruned'));
    const field =
      fields.get(step) ??
      rivals()
        .map((curve) => bestUpTo(curve, step))
        .filter(Number.isFinite)
        .sort((a, b) => a - b);
    fields.set(step, field);
    return field;
  };
  // A run that has got as far as those that completed has nothing left to save.
  const end = curves.reduce((most, curve) => (curve.state === 'completed' ? Math.max(most, reach(curve)) : most), 0);
  const first = Math.max(after, 1);
  const verdicts = new Map<Given, Verdict>();
  for (const curve of curves.filter(({ state }) => state === 'running')) {
    if (reach(curve) < (method === 'median' ? after : first) || (end > 0 && reach(curve) === end)) continue;
    const step = method === 'median' ? reach(curve) : first * 2 ** Math.floor(Math.log2(reach(curve) / first));
    const [field, best] = [fieldAt(step), bestUpTo(curve, step)];
    if (field.length <= LEAST_OTHERS || best === Infinity) continue;
    const verdict = { step, best, median: median(field, field.indexOf(best)), others: field.length - 1 };
    if (best > verdict.median) verdicts.set(curve, verdict);
  }
  return verdicts;
}
