import { isFailure } from '../../../contract/jobs';
import type { Run, SweepDefinition } from '../../../contract/sweeps';
import type { Combination } from '../plan/expand';
import { spaceOf } from '../plan/search-space';
import { drawRuns, type Tried } from '../search/sampler';
import { budgetOf } from '../search/space';

/** By run, its objective with lower as better, if it has printed one. */
export type Losses = ReadonlyMap<number, number>;

/** A lost node, a preemption or a cancel says nothing about the parameters. */
function lossOf({ index, state, ended }: Run, losses: Losses): Tried['loss'] {
  if (!ended) return 'open';
  if (state === 'completed') return losses.get(index) ?? 'bad';
  return state === 'pruned' || (isFailure(state) && state !== 'node-failed' && state !== 'preempted')
    ? 'bad'
    : 'unknown';
}

/** The runs that a search adds now. TPE fills its free places, and takes at least `least`. */
export function searchAdditions(
  definition: SweepDefinition,
  runs: Run[],
  losses: Losses,
  least: number,
): Combination[] {
  const { search } = definition;
  if (!search) return [];
  const space = spaceOf(definition);
  const free = search.method === 'tpe' ? search.parallel - runs.filter(({ ended }) => !ended).length : Infinity;
  const count = Math.min(budgetOf(space, search.runs) - runs.length, Math.max(free, least));
  const tried = runs.map((run) => ({ ...run, loss: lossOf(run, losses) }));
  const drawn = count > 0 ? drawRuns(space, search, tried, count) : [];
  return drawn.map((run, position) => ({ ...run, index: runs.length + position }));
}
