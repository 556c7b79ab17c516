import { quote, quotePath } from '../connection/quote';
import type { Site } from '../contract/clusters';
import type { LogStream } from '../contract/jobs';
import { failure } from '../contract/problem';
import type { SweepDefinition } from '../contract/sweep-definition';
import { RESOURCE_NAMES } from '../contract/sweep-names';
import type { PlannedRun, Ticket } from '../contract/sweeps';
import { redirectFile } from '../runner/job-files';
import { runFolder } from '../runner/layout';
import type { RunRequest, Scheduler } from '../schedulers/scheduler';
import { slug } from '../storage/slug';
import { expand, type Combination } from './expand';
import { resourceReader } from './resources';
import { scriptWriter } from './run-script';
import { Scope, type Filler } from './scope';

const MAX_WARNINGS = 20;

/** Runs that go out as one array. */
export interface Batch {
  options: string[];
  runs: number[];
}

export interface PreparedRun extends PlannedRun {
  name: string;
  repeat: number;
  partition: string | null;
  /** The folder that it starts in, as a shell word; null for its own. */
  workdir: string | null;
  /** The content of its `redirect.sh`, if its script names logs of its own. */
  redirect: string;
}

export interface SweepPlan {
  id: string;
  ticket: Ticket;
  folder: string;
  definition: SweepDefinition;
  runCount: number;
  batches: Batch[];
  warnings: string[];
  /** Scripts are written out on demand, so that a preview of 100,000 runs costs one. */
  run(index: number): PreparedRun;
}

export interface PlanContext {
  scheduler: Pick<Scheduler, 'info' | 'batch'>;
  site: Site;
  root: string;
  ticket: Ticket;
}

export function sweepId(name: string, ticket: Ticket): string {
  return `${slug(name, 'sweep')}-${ticket.token}`;
}

/** Groups runs by what they ask for, in arrays no larger than the site allows. */
function batchesOf(requests: Iterable<[Combination, RunRequest]>, maxArraySize: number): Batch[] {
  if (maxArraySize < 1) throw failure('This cluster has job arrays switched off, and Jobdeck submits through them.');
  const batches: Batch[] = [];
  const open = new Map<string, Batch>();
  for (const [run, { options }] of requests) {
    const key = options.join('\0');
    let batch = open.get(key);
    if (!batch || batch.runs.length === maxArraySize) {
      batch = { options, runs: [] };
      open.set(key, batch);
      batches.push(batch);
    }
    batch.runs.push(run.index);
  }
  return batches;
}

function definitionWarnings(definition: SweepDefinition, scope: Scope, { info }: PlanContext['scheduler']): string[] {
  const ignored = RESOURCE_NAMES.filter(
    (key) => definition.resources[key] && !info.capabilities.resources.includes(key),
  );
  const unused = Object.keys(definition.parameters).filter((name) => !scope.parser.used.has(name));
  const pasted = definition.script.split('\n').findIndex((line) => line.includes('\u00a0')) + 1;
  return [
    ...(pasted > 0 ? [`Line ${pasted} of the script has a no-break space, which does not part words in a shell.`] : []),
    ...(ignored.length > 0 ? [`These resources have no meaning here and are ignored: ${ignored.join(', ')}.`] : []),
    ...unused.map((name) => `The parameter ${name} is never used. Write {${name}} where its value should go.`),
  ];
}

/** Works out every run of a sweep and how it will be sent. It touches nothing. */
export function planSweep(given: SweepDefinition, { scheduler, site, root, ticket }: PlanContext): SweepPlan {
  const unixLines = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const definition = {
    ...given,
    script: unixLines(given.script),
    ...(given.setup ? { setup: unixLines(given.setup) } : {}),
  };
  const id = sweepId(definition.name, ticket);
  const folder = `${root.replace(/\/$/, '')}/${id}`;
  const { combinations, warnings: expansionWarnings } = expand(definition);
  const scope = new Scope(definition, folder, ticket.createdAt);
  const { batch: dialect } = scheduler;
  const writeScript = scriptWriter(definition, scope, dialect.startFolderVariable);
  const resourcesOf = resourceReader(definition.resources, scope);
  const makeRequest = dialect.requests(definition.script, site);
  const givenWorkdir = definition.workdir?.trim() ? scope.path(definition.workdir.trim(), 'workdir') : null;

  const directiveFillers = new Map<string, Filler>();
  const requestOf = (run: Combination): RunRequest =>
    makeRequest(resourcesOf(run), (text) => {
      const fill = directiveFillers.get(text) ?? scope.text(text, 'script');
      directiveFillers.set(text, fill);
      return fill(run);
    });

  const nameOf = (run: Combination, request: RunRequest): string => request.name ?? scope.valueOf('job_name', run);
  const workdirOf = (run: Combination, request: RunRequest): string => {
    const word = givenWorkdir?.(run) ?? quotePath(request.workdir ?? '');
    if (word === '') return quote(runFolder(folder, run.index));
    // A relative folder is taken from home, as it is after logging in.
    return /^('?\/|"\$)/.test(word) ? word : `"$HOME"/${word}`;
  };
  const logWords = (run: Combination, request: RunRequest): Partial<Record<LogStream, string>> =>
    Object.fromEntries(
      Object.entries(request.logs).map(([stream, pattern]) => {
        const base = pattern.startsWith('/') ? '' : `${workdirOf(run, request)}/`;
        return [stream, base + dialect.logPathWord(pattern, nameOf(run, request))];
      }),
    );

  const warnings = new Set(expansionWarnings);
  const logOwners = new Map<string, number>();
  function* requests(): Generator<[Combination, RunRequest]> {
    for (const run of combinations) {
      const request = requestOf(run);
      for (const warning of request.warnings) warnings.add(warning);
      for (const [stream, word] of Object.entries(logWords(run, request))) {
        const pattern = request.logs[stream as LogStream] ?? '';
        if (dialect.differsByTask(pattern) || pattern === '/dev/null') continue;
        if ((logOwners.get(word) ?? run.index) !== run.index)
          warnings.add(`Several runs would write to the log ${pattern}.`);
        logOwners.set(word, run.index);
      }
      yield [run, request];
    }
  }
  const batches = batchesOf(requests(), site.maxArraySize);

  return {
    id,
    ticket,
    folder,
    definition,
    runCount: combinations.length,
    batches,
    warnings: [...scope.parser.warnings, ...definitionWarnings(definition, scope, scheduler), ...warnings].slice(
      0,
      MAX_WARNINGS,
    ),
    run: (index) => {
      const run = combinations[index];
      if (!run) throw failure(`The sweep has no run ${index}.`);
      const request = requestOf(run);
      return {
        ...run,
        name: nameOf(run, request),
        script: writeScript(run, workdirOf(run, request)),
        options: request.options,
        partition: request.partition ?? null,
        workdir: givenWorkdir || request.workdir ? workdirOf(run, request) : null,
        redirect: redirectFile(logWords(run, request)),
      };
    },
  };
}
