// A TPE search has no state but its runs, their output, and one mark of the user's in the sweep's folder.
import { quote } from '../../../platform/connection/quote';
import { runForText, type Shell } from '../../../platform/connection/shell';
import { submitsAutomatically, type SearchStatus } from '../../../contract/sweeps';
import { searchMark } from '../../../schedulers/runner/layout';
import { spaceOf } from '../plan/search-space';
import { budgetOf } from '../search/space';
import type { SweepRecord } from './sweep-record';

const isAdaptive = ({ definition }: SweepRecord): boolean => definition.search?.method === 'tpe';

export const readSearchMarkScript = (sweep: SweepRecord): string =>
  isAdaptive(sweep) ? `cat ${quote(searchMark(sweep.directory))} 2>/dev/null || :` : ':';

export const withSearchMark = (sweep: SweepRecord, mark: string): SweepRecord =>
  isAdaptive(sweep) ? { ...sweep, searchMark: mark.trim() } : sweep;

/** A resumed search looks for reasons to pause only among the runs that come after. */
export async function markSearch(
  shell: Shell,
  sweep: SweepRecord,
  how: 'stopped' | 'resumed',
  at = sweep.runs.length,
): Promise<SweepRecord> {
  if (!isAdaptive(sweep)) return sweep;
  const mark = how === 'stopped' ? how : `${how} ${at}`;
  const script = `echo ${mark} >${quote(searchMark(sweep.directory))}`;
  await runForText(shell, { label: 'Recording the state of the search', script });
  return { ...sweep, searchMark: mark, searchPause: undefined };
}

export const unlessStopped = ({ directory }: SweepRecord, script: string): string =>
  `grep -qsx stopped ${quote(searchMark(directory))} || {\n${script}\n}`;

export const resumedAt = ({ searchMark: mark = '' }: SweepRecord): number => Number(/\d+/.exec(mark)?.[0] ?? 0);

export function searchStatusOf(sweep: SweepRecord): SearchStatus | null {
  const { definition, runs, holdup, searchMark: mark, searchPause } = sweep;
  const { search } = definition;
  if (!search) return null;
  const canGrow = isAdaptive(sweep) && searchPause?.isUsedUp !== true;
  const budget = Math.max(runs.length, canGrow ? budgetOf(spaceOf(definition), search.runs) : 0);
  const status = { method: search.method, runs: budget, reason: null };
  if (runs.length === budget) return { ...status, state: runs.every(({ ended }) => ended) ? 'finished' : 'running' };
  if (mark === 'stopped') return { ...status, state: 'stopped' };
  const reason = holdup && !submitsAutomatically(holdup) ? holdup.reason : searchPause?.reason;
  return reason ? { ...status, state: 'paused', reason } : { ...status, state: 'running' };
}

/** How many runs it has yet to add. */
export const runsToCome = (sweep: SweepRecord): number =>
  (searchStatusOf(sweep)?.runs ?? sweep.runs.length) - sweep.runs.length;

/** Whether it adds runs for as long as it is followed. */
export const addsRuns = (sweep: SweepRecord): boolean =>
  isAdaptive(sweep) && searchStatusOf(sweep)?.state === 'running' && runsToCome(sweep) > 0;
