// The tree-structured Parzen estimator (Bergstra and others, 2011), with one kernel over all dimensions. It models
// where the best trials lie and where the others do, and proposes points at which the first is the likelier.
import type { Dimension } from './space';

export interface Trial {
  point: number[];
  /** Lower is better. Infinity for one that has failed, was pruned or still runs, which keeps others away from it. */
  loss: number;
}

export type Random = () => number;
type Shape = Pick<Dimension, 'isOrdered' | 'size'>;

const CANDIDATES = 24;
const GOOD = { share: 0.15, most: 25 };
const LEAST_BANDWIDTH = 0.03;

interface Kernel {
  draw(random: Random): number;
  density(position: number): number;
}

const UNIFORM: Kernel = { draw: (random) => random(), density: () => 1 };

/** Within 0.0002 of the normal distribution function. */
const normalBelow = (z: number): number => 1 / (1 + Math.exp(-1.5976 * z - 0.070566 * z ** 3));

function truncatedNormal(mean: number, deviation: number): Kernel {
  const mass = normalBelow((1 - mean) / deviation) - normalBelow(-mean / deviation);
  return {
    draw(random) {
      for (;;) {
        const z = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
        if (mean + z * deviation >= 0 && mean + z * deviation < 1) return mean + z * deviation;
      }
    },
    density: (position) =>
      Math.exp(-(((position - mean) / deviation) ** 2) / 2) / (deviation * Math.sqrt(2 * Math.PI) * mass),
  };
}

/** With the chance `stray` it takes any choice, and otherwise its own. */
const categorical = (own: number, size: number, stray: number): Kernel => ({
  draw: (random) => (random() < stray ? random() : own),
  density: (position) => stray + (position === own ? (1 - stray) * size : 0),
});

/** Each is as wide as the larger gap to its neighbours, so they narrow where the trials gather. */
function kernelsAt(positions: number[], { isOrdered, size }: Shape): Kernel[] {
  if (!isOrdered) return positions.map((own) => categorical(own, size, size / (size + positions.length)));
  const order = positions.map((position, index) => ({ position, index })).sort((a, b) => a.position - b.position);
  const least = Math.max(LEAST_BANDWIDTH, 1 / (positions.length + 1) ** 2, 0.4 / size);
  const kernels: Kernel[] = [];
  order.forEach(({ position, index }, rank) => {
    const gaps = [order[rank - 1], order[rank + 1]].map((other) => Math.abs((other?.position ?? position) - position));
    kernels[index] = truncatedNormal(position, Math.max(least, ...gaps));
  });
  return kernels;
}

/** A kernel at each trial, and one over the whole space that has their mean weight. */
function mixture(shapes: Shape[], trials: Trial[], weightAt: (rank: number) => number) {
  const columns = shapes.map((shape, axis) =>
    kernelsAt(
      trials.map(({ point }) => point[axis] ?? 0),
      shape,
    ),
  );
  const sum = trials.reduce((total, _, rank) => total + weightAt(rank), 0);
  const parts = [...trials, null].map((trial, rank) => ({
    weight: (trial ? (weightAt(rank) * trials.length) / sum : 1) / (trials.length + 1),
    kernels: columns.map((column) => column[rank] ?? UNIFORM),
  }));
  return {
    draw(random: Random): number[] {
      let left = random();
      const part = parts.find(({ weight }) => (left -= weight) < 0) ?? parts[0];
      return part?.kernels.map((kernel) => kernel.draw(random)) ?? [];
    },
    density: (point: number[]): number =>
      parts.reduce(
        (total, { weight, kernels }) =>
          total + kernels.reduce((product, kernel, axis) => product * kernel.density(point[axis] ?? 0), weight),
        0,
      ),
  };
}

/** Points worth trying, the most promising first. At least one trial must have a finite loss. */
export function propose(shapes: Shape[], trials: Trial[], random: Random): number[][] {
  const ranked = trials.filter(({ loss }) => loss < Infinity).sort((a, b) => a.loss - b.loss);
  const best = ranked.slice(0, Math.min(GOOD.most, Math.ceil(GOOD.share * ranked.length)));
  const others = trials.filter((trial) => !best.includes(trial));
  const [good, bad] = [mixture(shapes, best, (rank) => best.length - rank), mixture(shapes, others, () => 1)];
  const snap = (position: number, axis: number): number => {
    const { size = Infinity } = shapes[axis] ?? {};
    return size < Infinity ? (Math.floor(position * size) + 0.5) / size : position;
  };
  return Array.from({ length: CANDIDATES }, () => good.draw(random).map(snap))
    .map((point) => ({ point, ratio: good.density(point) / bad.density(point) }))
    .sort((a, b) => b.ratio - a.ratio)
    .map(({ point }) => point);
}
