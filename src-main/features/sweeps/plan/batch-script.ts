// Plans a batch script that goes to the scheduler as it is: a run for each task of its array.
import { NO_CLASS } from '../../../contract/preemption';
import { posix } from 'node:path';
import type { Cluster } from '../../clusters/cluster';
import { resolveFolder } from '../../../platform/connection/files';
import { quote, words } from '../../../platform/connection/quote';
import { decodeText } from '../../../contract/decode-text';
import { fieldError, inputError } from '../../../contract/common';
import { MAX_RUNS, type BatchScript, type SweepDefinition } from '../../../contract/sweeps';
import { prologueFile } from '../../../schedulers/runner/job-files';
import type { ScriptRequest } from '../../../schedulers/batch-scripts';
import type { RunResources } from '../../../schedulers/submission';
import type { SiteRules } from '../../../schedulers/dialect';
import type { Batch } from './batches';
import { parseDefinition, withOverrides } from './definition';
import { expand, type Combination } from './expand';
import type { PlanContext, PreparedRun, SweepPlan } from './planner';
import { resourceReader } from './resources';
import { hereDocument } from './run-script';
import { Scope } from './scope';

type Located = BatchScript & { from: string };

const MOST_BYTES = 4 * 2 ** 20;
/** These are the wrapper's work, or fill in a text. */
const FOR_SWEEPS = [
  'constants',
  'zip',
  'exclude',
  'repeats',
  'setup',
  'env',
  'secrets',
  'files',
  'workdir',
  'after',
  'maxConcurrent',
  'stopOnFailure',
  'onPreempt',
] as const;

function requireNoSweepKeys(definition: SweepDefinition): void {
  const blank = parseDefinition({ name: '-', script: '-' });
  const key = FOR_SWEEPS.find((name) => JSON.stringify(definition[name]) !== JSON.stringify(blank[name]));
  if (key)
    throw fieldError(
      key,
      'is for parameter sweeps, and a batch script goes as it is.',
      'Turn the script into a sweep.',
    );
}

async function readRemote({ link }: Cluster, path: string, test = '-r'): Promise<Buffer | null> {
  const script = `[ ${test} ${quote(path)} ] && head -c ${MOST_BYTES} <${quote(path)}`;
  const { exitCode, stdout } = await link.run({ label: `Reading ${path}`, script, bulk: true });
  return exitCode === 0 ? stdout : null;
}

async function locate(cluster: Cluster, batch: BatchScript): Promise<Located> {
  const typed = batch.from?.trim() || (batch.path ? posix.dirname(batch.path) : '~');
  const from = await resolveFolder(cluster.link, typed);
  if (await cluster.hasFolder(quote(from))) return { ...batch, from };
  throw fieldError('batch.from', `must be a folder on ${cluster.title}, and ${from} is none.`);
}

/** The script's own file, if that is what would be sent anyway. sbatch refuses Windows line ends, and OAR a file that it cannot execute. */
async function ownFile(cluster: Cluster, { path }: Located, script: string, mustExecute: boolean) {
  if (path === undefined) return { path: null, warnings: [] };
  const bytes = await readRemote(cluster, path, mustExecute ? '-x' : '-r');
  const isSame =
    bytes?.toString('latin1', 0, 2) === script.slice(0, 2) && !bytes.includes('\r\n') && decodeText(bytes) === script;
  const why = bytes === null ? 'cannot be used' : 'differs from the script that is sent';
  return isSame
    ? { path, warnings: [] }
    : { path: null, warnings: [`${path} ${why}, so the job runs a copy in the sweep's folder.`] };
}

/** A row for each task. Once a sweep has them, they stay, since a file of arguments can change. */
async function tasksOf(
  cluster: Cluster,
  { table }: SweepDefinition,
  batch: Located,
  { job, argumentFile }: ScriptRequest,
) {
  let rows: Record<string, string>[] = job.tasks?.map((task) => ({ task })) ?? [];
  if (argumentFile !== undefined && table[0]?.arguments !== undefined) rows = table;
  else if (argumentFile !== undefined) {
    const bytes = await readRemote(cluster, posix.resolve(batch.from, argumentFile));
    if (bytes === null)
      throw fieldError('script', `names the file ${argumentFile}, which cannot be read in ${batch.from}.`);
    const lines = decodeText(bytes)
      .split(/\r?\n/)
      .map((line) => line.replace(/#.*/, '').trim())
      .filter(Boolean);
    if (lines.length === 0 || lines.length > MAX_RUNS)
      throw fieldError(
        'script',
        `names the file ${argumentFile}, which must have 1 to ${MAX_RUNS.toLocaleString('en')} lines.`,
      );
    rows = lines.map((line, index) => ({ task: String(index + 1), arguments: line }));
  }
  const unknown = batch.only?.find((id) => !rows.some(({ task }) => task === id));
  if (unknown !== undefined)
    throw fieldError('batch.only', `names task ${unknown}, which the script's array does not have.`);
  return {
    all: rows.length > 0 ? rows.map(({ task = '' }) => task) : null,
    rows: rows.filter(({ task = '' }) => batch.only?.includes(task) ?? true),
  };
}

/** Plain machines have no scheduler to hand a script to, so the wrapper starts it. */
function withoutScheduler(script: string, batch: Located, changes: RunResources, rules: SiteRules): ScriptRequest {
  const array = script
    .split('\n')
    .findIndex((line) => /^#(SBATCH|OAR|PBS)\s(.*\s)?(-[atJ]\s*\d+[-,]|-a\s*\d|--arr)/.test(line));
  if (array >= 0) {
    const hint = 'Write {task} for its index, and add the parameter task.';
    throw inputError(`Line ${array + 1} of the script asks for an array, which needs a scheduler.`, {
      field: 'script',
      hint,
    });
  }
  if (batch.options.length > 0) throw fieldError('batch.options', 'need a scheduler, and this cluster has none.');
  const request = rules.requests('')(changes, (text) => text);
  const directive = /^#[A-Z]{3,}(?= +-)/m.exec(script)?.[0];
  const { from, fileName: name } = batch;
  return {
    ...request,
    allOptions: request.options,
    warnings: directive ? [`The ${directive} directives in the script have no effect here.`] : [],
    meaning: {},
    job: {
      name,
      tasks: null,
      isHeterogeneous: false,
      from,
      workdir: from,
      logs: { stdout: '', stderr: '' },
      logOwner: 'job',
      given: [],
    },
  };
}

function starter(script: string, { from, fileName, args }: Located, path: string | null): string {
  const file = path === null ? `"$JOBDECK_RUN_DIR"/script/${quote(fileName)}` : quote(path);
  const copy =
    path === null ? `mkdir -p "$JOBDECK_RUN_DIR"/script && ${hereDocument(file, script.replace(/\n?$/, '\n'))}` : '';
  const interpreter = /^#!(.*)/.exec(script)?.[1]?.trim() ?? 'bash';
  return `#!/bin/sh\ncd ${quote(from)} || exit\n${copy}exec ${interpreter} ${file} ${words(args)}\n`;
}

export async function planBatchScript(
  cluster: Cluster,
  given: SweepDefinition & { batch: BatchScript },
  { scheduler, rules, location, choose }: PlanContext,
): Promise<SweepPlan> {
  requireNoSweepKeys(given);
  const { script } = given;
  const { scripts } = scheduler.batch;
  const batch = await locate(cluster, given.batch);
  const scope = new Scope(given, location);
  const requests = new Map<string, ScriptRequest>();
  const requestOf = ({ overrides }: Pick<Combination, 'overrides'>): ScriptRequest => {
    const key = JSON.stringify(overrides ?? {});
    const changes = () =>
      resourceReader(withOverrides(given, overrides), scope)({ index: 0, repeat: 0, parameters: {} });
    const request =
      requests.get(key) ??
      rules.readScript?.(script, batch, changes()) ??
      withoutScheduler(script, batch, changes(), rules);
    requests.set(key, request);
    return request;
  };
  const [{ path, warnings }, { all, rows }] = await Promise.all([
    ownFile(cluster, batch, script, scripts?.sendsParts === false),
    tasksOf(cluster, given, batch, requestOf({})),
  ]);
  const definition = { ...given, batch, table: rows, parameters: {} };
  const { combinations: every } = expand(definition);
  const runs = choose?.(every) ?? every;

  const batches = new Map<unknown, Batch>();
  const isWhole =
    runs.length === (all?.length ?? 1) && runs.every((run) => requestOf(run) === requestOf(runs[0] ?? {}));
  const seconds = { cpus: 0, gpus: 0 };
  for (const run of runs) {
    const request = requestOf(run);
    const key = isWhole || scripts?.sendsParts ? request : run;
    const own = batches.get(key) ?? {
      options: request.options,
      runs: [],
      ...(scripts && { script: { ...request.job, tasks: all, path } }),
    };
    batches.set(key, own);
    own.runs.push(run.index);
    const { cpus, gpus, seconds: limit } = request.demand;
    seconds.cpus += cpus * (limit ?? Infinity);
    if (gpus > 0) seconds.gpus += gpus * (limit ?? Infinity);
  }
  const hours = (amount: number): number | null => (Number.isFinite(amount) ? amount / 3600 : null);
  const isShared = requestOf({}).job.logOwner === 'shared';
  const prepared = (at: number): PreparedRun => {
    const { index, parameters, repeat, overrides } = runs[at] ?? { index: at, parameters: {}, repeat: 0 };
    const { options, partition = null } = requestOf({ overrides });
    return {
      ...{
        index,
        parameters,
        repeat,
        overrides,
        options,
        partition,
        workdir: null,
        name: `${definition.name}-${index}`,
      },
      script: scripts ? script : starter(script, batch, path),
      prologue: scripts ? '' : prologueFile({ folders: [quote(batch.from)] }),
    };
  };
  return {
    ...{ directory: location.directory, filesFolder: location.filesFolder, createdAt: location.createdAt, definition },
    runCount: runs.length,
    factors: [every.length],
    batches: [...batches.values()],
    cost: { coreHours: hours(seconds.cpus), gpuHours: hours(seconds.gpus) },
    warnings: [
      ...batch.unknown,
      ...warnings,
      ...new Set([...requests.values()].flatMap((request) => request.warnings)),
      ...(isShared
        ? [`${requestOf({}).job.logs.stdout} also holds the output of other jobs, so no results are read from it.`]
        : []),
    ],
    meaning: requestOf({}).meaning,
    run: prepared,
    shown: (at) => {
      const { index, parameters, options } = prepared(at);
      return { index, parameters, script, options };
    },
    limits: () => ({ asked: {}, most: {} }),
    preemptionClass: (at) => rules.preemptionClass?.(requestOf(runs[at] ?? {}).allOptions) ?? NO_CLASS,
  };
}
