import { NO_CLASS, type JobClass } from '../../../contract/preemption';
import { isAbsoluteWord, quote, quotePath } from '../../../platform/connection/quote';
import { failure, inputError } from '../../../contract/common';
import type { Cost, PlannedRun, Resources, SweepDefinition } from '../../../contract/sweeps';
import { prologueFile, type Prologue } from '../../../schedulers/runner/job-files';
import { checkoutFolder, runFolder } from '../../../schedulers/runner/layout';
import type { RunRequest, RunResources } from '../../../schedulers/submission';
import type { Scheduler } from '../../../schedulers/scheduler';
import type { SiteRules } from '../../../schedulers/dialect';
import { Batcher, jobsAtOnce, waveSize, type Batch } from './batches';
import { containerCommand } from './container';
import { packedJob, type PackedJob } from './packing';
import { requirePredecessors } from './stages';
import { withOverrides } from './definition';
import type { Combination } from './expand';
import { definitionWarnings, unusedParameters } from './plan-warnings';
import { firstRuns } from './search-space';
import { resourceReader } from './resources';
import { scriptWriter } from './run-script';
import { Scope, type Filler, type SweepLocation } from './scope';

const MAX_WARNINGS = 20;
/** A plain change of folder, which is safe to make once more outside the script. */
const OWN_CD = /^cd +("[^"`\\()\n]+"|'[^'\n]+'|[\w/~.$@+{}-]+) *(\|\||&&|;|$)/m;

export interface PreparedRun extends PlannedRun {
  name: string;
  repeat: number;
  overrides: Combination['overrides'];
  retries?: number | undefined;
  partition: string | null;
  /** The folder that it starts in, as a shell word; null for its own. */
  workdir: string | null;
  /** The content of its `prologue.sh`, if it needs one. */
  prologue: string;
}

export interface SweepPlan extends SweepLocation {
  definition: SweepDefinition;
  runCount: number;
  searchRuns?: number | undefined;
  factors: number[];
  batches: Batch[];
  cost: Cost;
  warnings: string[];
  /** For a batch script: what it asks for by itself. */
  meaning?: Resources;
  /** Scripts are written out on demand, so that a preview of 100,000 runs costs one. */
  run(index: number): PreparedRun;
  /** The same without what only sending needs. */
  shown(index: number): PlannedRun;
  preemptionClass(index: number): JobClass;
  /** What a run asks for, and the most that the site would give it. */
  limits(index: number): Record<'asked' | 'most', { seconds?: number | null; memory?: number }>;
}

export interface PlanContext {
  scheduler: Pick<Scheduler, 'info' | 'batch'>;
  rules: SiteRules;
  location: SweepLocation;
  /** Set for a definition that was submitted before, which no later rule may refuse. */
  isAccepted?: boolean;
  /** Chooses the runs to plan, given the definition's own. */
  choose?: (combinations: Combination[]) => Combination[];
}

export function withUnixLines(definition: SweepDefinition): SweepDefinition {
  const convert = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  return {
    ...definition,
    script: convert(definition.script),
    ...(definition.setup ? { setup: convert(definition.setup) } : {}),
  };
}

/** Works out every run of a sweep and how it will be sent. It touches nothing. */
export function planSweep(
  given: SweepDefinition,
  { scheduler, rules, location, choose, isAccepted }: PlanContext,
): SweepPlan {
  const definition = withUnixLines(given);
  const expansion = firstRuns(definition);
  const combinations = choose?.(expansion.combinations) ?? expansion.combinations;
  const scope = new Scope(definition, location);
  requirePredecessors(definition, location.stages ?? [], combinations);
  const { batch: dialect } = scheduler;
  const runCount = expansion.searchRuns ?? expansion.combinations.length;
  const isArray = runCount > 1 || combinations.some(({ index }) => index > 0);
  const writeScript = scriptWriter(
    definition,
    scope,
    isArray && dialect.commands !== undefined,
    containerCommand(definition, scope, location),
  );
  const readers = new Map([['', resourceReader(definition.resources, scope)]]);
  const resourcesOf = (run: Combination) => {
    const key = run.overrides ? JSON.stringify(run.overrides) : '';
    let read = readers.get(key);
    if (!read) readers.set(key, (read = resourceReader(withOverrides(definition, run.overrides), scope)));
    return read(run);
  };
  const makeRequest = rules.requests(definition.script, definition.onPreempt);
  const givenWorkdir = definition.workdir?.trim() ? scope.path(definition.workdir.trim(), 'workdir') : null;
  const hasFiles = definition.files.length > 0;
  const checkoutOf = ({ index }: Combination): string => quote(checkoutFolder(runFolder(location.directory, index)));
  const ownFolder = OWN_CD.exec(`${definition.setup ?? ''}\n${definition.script}`)?.[1];
  const fillOwnFolder = ownFolder ? scope.shell(ownFolder, 'script') : null;
  if (definition.results.file) scope.path(definition.results.file, 'results.file');

  const directiveFillers = new Map<string, Filler>();
  const requestOf = (run: Combination, more?: RunResources): RunRequest =>
    makeRequest(more ? { ...resourcesOf(run), ...more } : resourcesOf(run), (text) => {
      let fill = directiveFillers.get(text);
      if (!fill) directiveFillers.set(text, (fill = scope.text(text, 'script')));
      return fill(run);
    });

  const pack = rules.refusesPacks ? undefined : definition.pack;
  const packedJobs = new WeakMap<string[], PackedJob>();
  const jobOf = (run: Combination, request: RunRequest): Omit<PackedJob, 'pack'> & Partial<PackedJob> => {
    if (!pack) return request;
    const wanted = { ...pack, runs: Math.min(pack.runs, combinations.length) };
    const job =
      packedJobs.get(request.options) ??
      packedJob(definition, wanted, request, { dialect, rules, requestWith: (more) => requestOf(run, more) });
    packedJobs.set(request.options, job);
    return job;
  };
  const nameOf = (run: Combination, request: RunRequest): string => request.name ?? scope.valueOf('job_name', run);
  const workdirOf = (run: Combination, request: RunRequest): string => {
    const word = givenWorkdir?.(run) ?? (request.workdir ? quotePath(request.workdir) : '');
    if (word === '') return hasFiles ? checkoutOf(run) : quote(runFolder(location.directory, run.index));
    // A relative folder is taken from home, as it is after logging in.
    return isAbsoluteWord(word) ? word : `"$HOME"/${word}`;
  };
  const ownTask = definition.env[dialect.taskVariable ?? ''];
  const fillTask = ownTask === undefined ? null : scope.text(ownTask, 'env');
  const logPathWord = (pattern: string, run: Combination, request: RunRequest): string =>
    dialect.logPathWord(pattern, nameOf(run, request), fillTask?.(run) ?? (isArray ? String(run.index) : null));
  const isCheckedOut = (run: Combination, request: RunRequest): boolean =>
    hasFiles && workdirOf(run, request) === checkoutOf(run);
  const logsOf = (run: Combination, request: RunRequest): Prologue['logs'] =>
    Object.fromEntries(
      Object.entries(request.logs).map(([stream, pattern]) => {
        const word = logPathWord(pattern, run, request);
        const isRelative = !/^'?\//.test(word);
        const isInOwnFolder = isRelative && !givenWorkdir && !request.workdir && !pattern.includes('../');
        const isOwn =
          isInOwnFolder ||
          pattern.startsWith(`${runFolder(location.directory, run.index)}/`) ||
          (!pack && dialect.isOwnLog(pattern));
        return [stream, { word: isRelative ? `${workdirOf(run, request)}/${word}` : word, isOwn }];
      }),
    );

  const warnings = new Set(expansion.warnings);
  const batcher = new Batcher(
    rules,
    dialect.throttles
      ? Infinity
      : waveSize(Math.ceil(combinations.length / (pack?.runs ?? 1)), jobsAtOnce(definition.maxConcurrent, pack)),
  );
  for (const run of combinations) {
    const request = requestOf(run);
    const job = jobOf(run, request);
    batcher.add(run.index, job.pack ? { ...request, options: job.options } : request, job.pack);
    for (const warning of job.warnings) warnings.add(warning);
  }
  if (definition.pack && !pack)
    warnings.add('A pool with workers gives each run a job of its own, so "pack" has no effect here.');

  /** What the scheduler would tell a job of this name in this folder, where that is not what the wrapper tells it. */
  const variablesOf = (run: Combination, request: RunRequest, workdir: string): Record<string, string> => {
    const isMoved = request.workdir !== undefined && !givenWorkdir;
    const isElsewhere = workdir !== quote(runFolder(location.directory, run.index));
    return dialect.runVariables({
      name: request.name === undefined ? undefined : quote(request.name),
      submitFolder: isMoved ? '"$HOME"' : isElsewhere ? '"$PWD"' : undefined,
      workdir: isElsewhere ? '"$PWD"' : undefined,
    });
  };
  const write = (at: number) => {
    const run = combinations[at];
    if (!run) throw failure(`The sweep has no run ${at}.`);
    const request = requestOf(run);
    const workdir = workdirOf(run, request);
    const shown = {
      index: run.index,
      parameters: run.parameters,
      script: writeScript(run, workdir, variablesOf(run, request, workdir), request.demand.gpus > 0),
      options: jobOf(run, request).options,
    };
    return { run, request, workdir, shown };
  };
  const searchRuns = choose ? undefined : expansion.searchRuns;
  if (!isAccepted) dialect.checkSweep?.(definition, unusedParameters(definition, scope));
  const general = [
    ...scope.parser.warnings,
    ...definitionWarnings(definition, scope, runCount, scheduler),
    ...batcher.warnings(),
  ];
  return {
    directory: location.directory,
    filesFolder: location.filesFolder,
    createdAt: location.createdAt,
    definition,
    runCount: combinations.length,
    factors: expansion.factors,
    batches: batcher.batches,
    searchRuns,
    cost: batcher.costOf((searchRuns ?? combinations.length) / combinations.length),
    warnings: [...general, ...warnings].slice(0, MAX_WARNINGS),
    shown: (at) => write(at).shown,
    preemptionClass: (at) => rules.preemptionClass?.(write(at).request.options) ?? NO_CLASS,
    limits: (at) => {
      const { run, request } = write(at);
      const { demand, options } = request;
      const most = rules.mostFor?.(options) ?? {};
      const perNode = (memory = 0): number => memory / (demand.nodes ?? 1);
      return {
        asked: { seconds: demand.seconds, memory: perNode(demand.memory) },
        most: { ...most, ...(most.memory && { memory: most.memory / (jobOf(run, request).pack?.parallel ?? 1) }) },
      };
    },
    run: (at) => {
      const { run, request, workdir, shown } = write(at);
      const isElsewhere = hasFiles || Boolean(givenWorkdir ?? request.workdir);
      const folders = [...(isElsewhere ? [workdir] : []), ...(fillOwnFolder ? [fillOwnFolder(run)] : [])];
      return {
        ...shown,
        repeat: run.repeat,
        overrides: run.overrides,
        retries: run.retries,
        name: nameOf(run, request),
        partition: request.partition ?? null,
        workdir: isElsewhere ? workdir : null,
        prologue: prologueFile({
          snapshot: isCheckedOut(run, request) ? location.filesFolder : undefined,
          // Those of a run that is being debugged stay as they are.
          logs: definition.interactive === 'debug' ? {} : logsOf(run, request),
          openMode: request.openMode,
          folders,
        }),
      };
    },
  };
}

const MOST_SCRIPT_CHARACTERS = 500e6;

export function allRuns(plan: SweepPlan): PreparedRun[] {
  let characters = 0;
  return Array.from({ length: plan.runCount }, (_, index) => {
    const run = plan.run(index);
    characters += run.script.length;
    if (characters > MOST_SCRIPT_CHARACTERS)
      throw inputError('The scripts of these runs come to more than 500 MB in all.', {
        hint: 'Send long text as a file.',
      });
    return run;
  });
}
