import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { mersenne } from 'pure-rand/generator/mersenne';
import { groupBy } from '../../../contract/common';
import type { Search } from '../../../contract/sweeps';
import type { Configuration, Space } from './space';
import { propose, type Random, type Trial } from './tpe';

/** TPE draws at random until this many configurations have ended. */
const RANDOM_FIRST = 10;
/** After so many draws in a row that were all tried or excluded, the space counts as used up. */
const MISSES = { least: 10_000, perConfiguration: 20 };

export interface Drawn {
  parameters: Configuration;
  repeat: number;
}

export interface Tried extends Drawn {
  /** The objective, with lower as better. `bad` if it has failed or was pruned, and `open` until it ends. */
  loss: number | 'bad' | 'open' | 'unknown';
}

function randomFrom(seed: number): Random {
  const generator = mersenne(seed);
  return () => uniformFloat64(generator);
}

function trialsOf({ dimensions }: Space, groups: Tried[][]): (Trial & { hasEnded: boolean })[] {
  return groups.flatMap((runs) => {
    const point = dimensions.flatMap((dimension) => dimension.positionOf(runs[0]?.parameters ?? {}) ?? []);
    const losses = runs.flatMap(({ loss }) => (typeof loss === 'number' ? loss : loss === 'bad' ? Infinity : []));
    const hasEnded = losses.length > 0;
    if (point.length < dimensions.length || !(hasEnded || runs.some(({ loss }) => loss === 'open'))) return [];
    return { point, hasEnded, loss: hasEnded ? losses.reduce((sum, loss) => sum + loss) / losses.length : Infinity };
  });
}

/**
 * The next `count` runs of a search, or fewer if its space is used up. It first completes the configurations that lack
 * a seed or a repeat. The same runs and results always give the same answer, and no run comes twice.
 */
export function drawRuns(space: Space, { method, seed }: Search, tried: Tried[], count: number): Drawn[] {
  const { names, dimensions, variants } = space;
  const searched = names.filter((name) => !Object.hasOwn(variants[0]?.parameters ?? {}, name));
  const keyOf = (configuration: Configuration, of = searched): string =>
    of.map((name) => configuration[name]).join('\0');
  const runKeyOf = ({ parameters, repeat }: Drawn): string => `${repeat}\0${keyOf(parameters, names)}`;
  const known = new Set(tried.map(runKeyOf));
  const groups = groupBy(tried, ({ parameters }) => keyOf(parameters));
  const trials = trialsOf(space, [...groups.values()]);
  const taken = new Set(groups.keys());
  const drawn: Drawn[] = [];
  const runsOf = (configuration: Configuration): Drawn[] =>
    variants
      .map(({ parameters, repeat }) => ({
        parameters: Object.fromEntries(names.map((name) => [name, parameters[name] ?? configuration[name] ?? ''])),
        repeat,
      }))
      .filter((run) => !known.has(runKeyOf(run)) && !space.isExcluded(run.parameters));
  for (const [first] of variants.length > 1 ? groups.values() : []) drawn.push(...runsOf(first.parameters));

  const take = (point: number[]): boolean => {
    const entries = dimensions.flatMap((dimension, axis) => Object.entries(dimension.at(point[axis] ?? 0)));
    const configuration = Object.fromEntries(entries);
    const runs = taken.has(keyOf(configuration)) ? [] : runsOf(configuration);
    if (runs.length === 0) return false;
    taken.add(keyOf(configuration));
    if (hasModel) trials.push({ point, loss: Infinity, hasEnded: false });
    drawn.push(...runs);
    return true;
  };
  const hasModel =
    method === 'tpe' &&
    trials.filter(({ hasEnded }) => hasEnded).length >= RANDOM_FIRST &&
    trials.some(({ loss }) => loss < Infinity);
  // The first stream starts anew each time, and passes over what was tried. So more runs extend a random search.
  const [atRandom, forModel] = [randomFrom(seed), randomFrom(Math.imul(seed + 1, 1_000_003) + tried.length)];
  const patience = (): number => MISSES.least + MISSES.perConfiguration * taken.size;
  for (let misses = 0; drawn.length < count && misses < patience();) {
    const isTaken =
      (hasModel && misses === 0 && propose(dimensions, trials, forModel).some(take)) ||
      take(dimensions.map(() => atRandom()));
    misses = isTaken ? 0 : misses + 1;
  }
  return drawn.slice(0, count);
}
