// What a sweep does about its runs' results: it stops hopeless runs, and lets a search add more or pause.
import { isFailure } from '../../contract/jobs';
import { groupBy, plural } from '../../contract/common';
import { formatNumber, goalOf, type EarlyStop, type Objective, type Run } from '../../contract/sweeps';
import { curveOf, divergenceOf, movingCounterIn, type Evidence } from './results/objective';
import { parseDefinition } from './plan/definition';
import { averagedNames } from './plan/expand';
import type { Results } from './results/results';
import type { RunValues } from './results/run-values';
import { hopelessAmong, type Curve } from './search/early-stop';
import { resumedAt, runsToCome } from './store/search-state';
import type { SweepRecord } from './store/sweep-record';
import { searchAdditions } from './submit/search-runs';

/** Some parameters may well make a run fail, but not so many from the start. */
const MOST_FAILED_FIRST = 8;
const NAMES_SHOWN = 12;

export const mayPrune = ({ definition, runs }: SweepRecord): boolean =>
  definition.earlyStop !== undefined && runs.some(({ state }) => state === 'running');

export function mayAddRuns(sweep: SweepRecord): boolean {
  const { definition, runs, holdup, searchMark } = sweep;
  const hasRoom = runs.filter(({ ended }) => !ended).length < (definition.search?.parallel ?? 0);
  return hasRoom && holdup === null && searchMark !== 'stopped' && runsToCome(sweep) > 0;
}

function lacking(name: string, values: (RunValues | undefined)[]): string {
  const names = [...new Set(values.flatMap((own) => own?.columns.map((column) => column.name) ?? []))];
  const { last } = values.flatMap((own) => own?.columns ?? []).find((column) => column.name === name) ?? {};
  if (typeof last === 'string') return `"${name}" as "${last}", which is no number`;
  if (names.length === 0) return `no "${name}", nor any other value`;
  const shown = names.slice(0, NAMES_SHOWN).join(', ') + (names.length > NAMES_SHOWN ? ' and more' : '');
  return `no "${name}". They print ${shown}`;
}

/** Why adding runs now would be a waste, or against the user's wish. */
function reasonToPause(sweep: SweepRecord, objective: Objective, { values, losses }: Evidence): string | null {
  const { name } = goalOf(objective);
  const { search, stopOnFailure } = sweep.definition;
  const recent = sweep.runs.slice(resumedAt(sweep)).filter(({ ended }) => ended);
  const [completed, failed] = [
    recent.filter(({ state }) => state === 'completed'),
    recent.filter(({ state }) => isFailure(state)),
  ];
  const hasObjective = values.some(
    (own) => divergenceOf(own, name) ?? own?.columns.some((column) => column.name === name && column.min !== null),
  );
  if (!hasObjective && losses.size === 0 && completed.length > 0)
    return `The runs that have finished print ${lacking(name, values)}`;
  if (failed[0] && stopOnFailure) return `Run ${failed[0].index} has failed`;
  if (failed.length >= MOST_FAILED_FIRST && !sweep.runs.some(({ state }) => state === 'completed'))
    return `${plural(failed.length, 'run')} have failed, and none has completed`;
  // As by scancel, which leaves no mark.
  const wereCancelled = recent.slice(-(search?.parallel ?? 1)).some(({ state }) => state === 'cancelled');
  return wereCancelled && sweep.runs.every(({ ended }) => ended) ? 'Its last runs were cancelled' : null;
}

export function pauseOf(sweep: SweepRecord, objective: Objective, evidence: Evidence): SweepRecord['searchPause'] {
  const reason = reasonToPause(sweep, objective, evidence);
  if (reason !== null) return { reason, isUsedUp: false };
  const isUsedUp = searchAdditions(sweep.definition, sweep.runs, new Map(), 1).length === 0;
  return isUsedUp ? { reason: 'Every configuration has been tried', isUsedUp } : undefined;
}

/** The runs to stop, each with its reason, and a notice if the rule has nothing to go by. */
export function runsToPrune(
  { runs, sources, definition }: SweepRecord,
  objective: Objective,
  rule: EarlyStop,
  { values }: Evidence,
): { reasons: Map<Run, string>; notice: string | undefined } {
  const { name, sign } = goalOf(objective);
  const step = rule.step ?? movingCounterIn(values);
  const curves = runs.flatMap((run): (Curve & { run: Run })[] => {
    const [own, { state }] = [values[run.index], run];
    const points = own && curveOf(own, name, step);
    if (!points || (state !== 'running' && state !== 'completed' && state !== 'pruned')) return [];
    return [{ run, state, points: points.map(([at, value]) => [at, sign * value]) }];
  });
  // Other code, or another seed or fold, may have higher values throughout.
  const averaged = averagedNames(definition, objective.over);
  const fields = groupBy(curves, ({ run }) =>
    JSON.stringify([sources[run.revision]?.digest, averaged.map((own) => run.parameters[own])]),
  );
  const reasons = new Map<Run, string>();
  for (const [{ run }, verdict] of [...fields.values()].flatMap((field) => [...hopelessAmong(field, rule)])) {
    const [best, median] = [verdict.best, verdict.median].map((loss) => formatNumber(sign * loss));
    const rivals = `the median of ${verdict.others} other runs was ${median ?? ''}`;
    reasons.set(run, `By ${step ?? 'report'} ${verdict.step}, its best ${name} was ${best ?? ''}, and ${rivals}`);
  }
  for (const run of runs) {
    if (run.state === 'running' && divergenceOf(values[run.index], name)) reasons.set(run, `Its ${name} became NaN`);
    if (run.wasPruned) reasons.delete(run);
  }
  const isBlind = runs.some(({ state }) => state === 'completed') && curves.every(({ points }) => points.length === 0);
  const missing = curves.length > 0 ? name : (step ?? 'step');
  const notice = isBlind ? `No run can be stopped early, since they print ${lacking(missing, values)}` : undefined;
  return { reasons, notice };
}

/** The results by which TPE chooses the runs of a change, which may have corrected the objective. */
export async function lossesFor(
  results: Results,
  sweep: SweepRecord,
  changed: unknown,
  fetch: boolean,
): Promise<Evidence['losses']> {
  const definition = changed === undefined ? sweep.definition : parseDefinition(changed);
  if (definition.search?.method !== 'tpe') return new Map();
  const { objective } = definition;
  return (await results.evidenceOf({ ...sweep, definition: { ...sweep.definition, objective } }, fetch)).losses;
}
