import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../clusters/cluster';
import type { Ask } from '../../../platform/connection/sign-in';
import type { Emit } from '../../../contract/api/calls';
import { failure, fieldError, inputError } from '../../../contract/common';
import { describeIndices, deservesRetry, MAX_RUNS, numberIn } from '../../../contract/sweeps';
import type { Change, LocalFile, Run, SweepDefinition } from '../../../contract/sweeps';
import { expand, isRange, parameterNames, type Combination } from '../plan/expand';
import { definitionOn, planAt, type Stages } from '../plan/plan-on-cluster';
import { allRuns, type SweepPlan } from '../plan/planner';
import { lineOnRunCount } from '../plan/search-space';
import { listSnapshot } from '../plan/snapshot';
import { originOf } from '../plan/snapshot-origin';
import { filesFolder, revisionFolder } from '../../../schedulers/runner/layout';
import type { Journal } from '../store/journal';
import { revisionEntryScript } from '../store/journal-files';
import { manifestOf } from '../store/manifest';
import { unlessStopped } from '../store/search-state';
import { gatherSecrets } from '../store/secrets';
import { haveChanged } from '../store/sources';
import { removeStaged, stage } from '../store/sweep-folder';
import { searchAdditions, type Losses } from './search-runs';
import { latestOrigin, runAt, type SweepRecord } from '../store/sweep-record';

export interface AutomaticRetry {
  /** The one that it is to replace. */
  revision: string;
  overrides: Record<string, string>;
  /** Whether it counts against `retry.max`. */
  counts: boolean;
}

export interface Revision extends Omit<Change, 'sweep'> {
  token: string;
  /** By default the sweep's own. */
  definition?: unknown;
  /** What TPE chooses its next runs by. */
  losses?: Losses;
  /** Set where a search or a retry goes on by itself, and so must neither ask nor overrule anybody. */
  isAutomatic?: boolean;
  /** By run, for those of `retry`. */
  retries?: ReadonlyMap<number, AutomaticRetry>;
}

function runsToRetry(sweep: SweepRecord, indices: number[]): Run[] {
  return indices.map((index) => {
    const run = runAt(sweep, index);
    if (run.ended || run.state === 'unsent' || run.awaits) return run;
    throw inputError(`Run ${index} is ${run.state}, and only a run that has ended can go again.`);
  });
}

type KeyOf = (combination: Combination) => string;

/** Values are the same only in the same spelling, since `3.10` may be a version. A range spells numbers in its own way. */
function keysFor(...definitions: SweepDefinition[]): KeyOf {
  const isCounted = (name: string): boolean => definitions.some((definition) => isRange(definition, name));
  return ({ parameters, repeat }) => {
    const values = Object.entries(parameters).sort(([a], [b]) => (a < b ? -1 : 1));
    return [repeat, ...values.map(([name, text]) => (isCounted(name) ? (numberIn(text) ?? text) : text))].join('\0');
  };
}

const namesSameFiles = (sweep: SweepRecord, files: LocalFile[]): boolean =>
  JSON.stringify(files) === JSON.stringify(sweep.definition.files);

/** Other files than the sweep's are sent anyway, and those that are not on this computer cannot be. */
export async function hasOutdatedSnapshot(sweep: SweepRecord, files: LocalFile[]): Promise<boolean> {
  if (files.length === 0 || !namesSameFiles(sweep, files)) return false;
  return haveChanged(files, latestOrigin(sweep), sweep.createdAt).catch(() => false);
}

/** The combinations that the sweep lacks, numbered on from its last run. One that is listed twice counts twice. */
function additionsTo(runs: Run[], combinations: Combination[], keyOf: KeyOf): Combination[] {
  const unmatched = new Map<string, number>();
  for (const key of runs.map(keyOf)) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  const added = combinations.filter((combination) => {
    const left = unmatched.get(keyOf(combination)) ?? 0;
    unmatched.set(keyOf(combination), left - 1);
    return left <= 0;
  });
  if (runs.length + added.length <= MAX_RUNS)
    return added.map((combination, index) => ({ ...combination, index: runs.length + index }));
  const [count, limit] = [runs.length + added.length, MAX_RUNS].map((number) => number.toLocaleString('en'));
  throw inputError(`The sweep would have ${count} runs, and the limit is ${limit}.`, { field: 'parameters' });
}

function requireSameNames(before: SweepDefinition, after: SweepDefinition): void {
  const [known, given] = [parameterNames(before), parameterNames(after)];
  if (isDeepStrictEqual([...known].sort(), [...given].sort())) return;
  throw fieldError(
    'parameters',
    `must keep the sweep's names: ${known.join(', ') || 'it has none'}.`,
    'For other parameters, clone the sweep.',
  );
}

/** A change of the user's adds a run even if the queue is full, since it takes a run to record it. */
function drawnFor(
  { runs }: SweepRecord,
  definition: SweepDefinition,
  { losses, isAutomatic }: Revision,
): Combination[] {
  return searchAdditions(definition, runs, losses ?? new Map(), isAutomatic ? 0 : 1);
}

/** Plans the runs that a change sends: those to retry, new ones, and after a correction also those that are unsent. */
export async function planRevision(
  cluster: Cluster,
  sweep: SweepRecord,
  revision: Revision,
  stages: Stages,
): Promise<SweepPlan & { obsolete: number[] }> {
  const definition = { ...definitionOn(cluster, revision.definition ?? sweep.definition), name: sweep.definition.name };
  // Its runs' checkpoints are there.
  if (sweep.definition.workdir === '{files_dir}') definition.workdir ??= '{files_dir}';
  const keyOf = keysFor(sweep.definition, definition);
  if (!definition.batch !== !sweep.definition.batch)
    throw inputError('A batch script and a parameter sweep cannot be changed into each other here.', {
      hint: 'Clone it.',
    });
  if (!definition.batch) requireSameNames(sweep.definition, definition);
  const isSame = (key: 'script' | 'resources'): boolean => isDeepStrictEqual(definition[key], sweep.definition[key]);
  const hasNewFiles = definition.files.length > 0 && (revision.freshFiles || !namesSameFiles(sweep, definition.files));
  // A failure has left a mark that would stop the unsent runs too, unless they are planned anew.
  const replansUnsent =
    hasNewFiles || definition.stopOnFailure || JSON.stringify(definition) !== JSON.stringify(sweep.definition);
  const again = new Set(runsToRetry(sweep, revision.retry));
  const [before, after] = [sweep.definition, definition].map(
    ({ resources }) => new Map(Object.entries(resources).map(([name, value]) => [name, String(value)])),
  );
  const withResources = (run: Run): Combination => {
    const automatic = revision.retries?.get(run.index);
    const kept = Object.entries(run.overrides ?? {}).filter(([name]) => before?.get(name) === after?.get(name));
    const overrides = {
      ...Object.fromEntries(kept),
      ...(again.has(run) && revision.overrides),
      ...automatic?.overrides,
    };
    const retries = automatic ? (run.retries ?? 0) + Number(automatic.counts) : run.ended ? undefined : run.retries;
    return { ...run, retries, overrides: Object.keys(overrides).length > 0 ? overrides : undefined };
  };
  const withdrawn: number[] = [];
  const obsolete: number[] = [];
  const { search } = definition;
  const drawn = again.size === 0 || search?.method === 'random' ? drawnFor(sweep, definition, revision) : [];
  const choose = (combinations: Combination[]): Combination[] => {
    const earlier = (search ?? sweep.definition.search) ? [] : expand(sweep.definition).combinations;
    const [had, has] = [earlier, combinations].map((some) => new Set(some.map(keyOf)));
    for (const run of again)
      if (run.ended && had?.has(keyOf(run)) && !has?.has(keyOf(run)) && again.delete(run)) withdrawn.push(run.index);
    // A failed run whose values are put back goes again, as a new value would.
    for (const run of sweep.runs) {
      if (!has?.has(keyOf(run))) {
        if (run.isObsolete ?? had?.has(keyOf(run))) obsolete.push(run.index);
      } else if (run.isObsolete && deservesRetry({ ...run, isObsolete: undefined })) again.add(run);
    }
    const chosen = [
      ...sweep.runs.filter((run) => again.has(run) || (replansUnsent && run.state === 'unsent')).map(withResources),
      ...(search ? drawn : additionsTo(sweep.runs, combinations, keyOf)),
    ];
    const line = lineOnRunCount(definition);
    if (line > 0 && chosen.some(({ index }) => index >= sweep.runs.length))
      throw inputError(`Line ${line} of the script goes by the number of runs, which more runs would change.`, {
        field: 'script',
      });
    if (chosen.length === 0) throw inputError('There is nothing to submit: no run needs a retry, and no value is new.');
    return chosen;
  };
  const files = hasNewFiles ? filesFolder(revisionFolder(sweep.directory, revision.token)) : sweep.filesFolder;
  const plan = await planAt(cluster, definition, stages, {
    earlierIds: sweep.definition.after?.ids,
    location: { ...sweep, filesFolder: files },
    choose,
    isAccepted: isSame('script') && isSame('resources'),
  });
  const warning = `Not submitted again, since the sweep no longer has their values: runs ${describeIndices(withdrawn)}.`;
  return { ...plan, obsolete, warnings: withdrawn.length > 0 ? [warning, ...plan.warnings] : plan.warnings };
}

/** Stages a revision beside the sweep, and then makes it count with one entry in the journal. */
export async function commitRevision(
  cluster: Cluster,
  journal: Journal,
  wanted: Revision,
  { emit, ask, stages }: { emit: Emit; ask: Ask; stages: Stages },
): Promise<void> {
  const { token, retries } = wanted;
  const requireClear = async (): Promise<void> => {
    if (await journal.settle()) return;
    throw failure('The last submission of this sweep is not confirmed yet.', { hint: 'Try again in a few minutes.' });
  };
  await journal.read('Reading the submissions');
  await requireClear();
  const { sweep } = journal;
  if (sweep.revisions.includes(token)) return;
  // Another process may have retried some already.
  const revision = {
    ...wanted,
    retry: wanted.retry.filter((index) => !retries || retries.get(index)?.revision === sweep.runs[index]?.revision),
  };
  if (retries?.size && revision.retry.length === 0) return;
  if (revision.isAutomatic && !retries && drawnFor(sweep, sweep.definition, revision).length === 0) return;
  const plan = await planRevision(cluster, sweep, revision, stages);
  const runs = allRuns(plan);
  const snapshot = plan.filesFolder === sweep.filesFolder ? null : await listSnapshot(plan.definition.files);
  const origin = snapshot ? await originOf(plan.definition.files, snapshot) : latestOrigin(sweep);
  const secrets = await gatherSecrets(
    revision.isAutomatic ? [] : plan.definition.secrets,
    ask,
    sweep.definition.secrets,
  );
  const folder = revisionFolder(sweep.directory, token);
  await removeStaged(cluster.link, folder);
  await stage(
    cluster.link,
    {
      manifest: { ...manifestOf(sweep.id, plan, runs, origin), obsolete: plan.obsolete },
      runs,
      snapshot,
      secrets,
      token,
      isRevision: true,
      earlierFiles: sweep.filesFolder,
    },
    emit,
  );

  while (!journal.sweep.revisions.includes(token)) {
    const now = journal.sweep;
    if (
      now.revisions.length > sweep.revisions.length ||
      runs.some(({ index }) => now.runs[index]?.jobId !== sweep.runs[index]?.jobId)
    ) {
      await removeStaged(cluster.link, folder);
      if (revision.isAutomatic) return;
      throw failure('Another Jobdeck has just changed this sweep, so this change was not made.', {
        hint: 'Look at the sweep, and try again if need be.',
      });
    }
    const [claim, number] = [revisionEntryScript(journal.nextFolder, token), now.nextEntry];
    await journal.read('Changing the sweep', revision.isAutomatic ? unlessStopped(now, claim) : claim);
    if (revision.isAutomatic && journal.sweep.nextEntry === number && !journal.doubt)
      return removeStaged(cluster.link, folder);
    await requireClear();
  }
}
