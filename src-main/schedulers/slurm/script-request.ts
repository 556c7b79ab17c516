// Reads what a batch script and its command line ask for, and changes none of it.
import { posix } from 'node:path';
import type { Site } from '../../contract/clusters';
import { fieldError, inputError } from '../../contract/common';
import { MAX_RUNS } from '../../contract/sweeps';
import type { ScriptJob, ScriptReader } from '../batch-scripts';
import type { Option } from '../requests';
import { demandOf } from './demand';
import { directivesIn, lineName, optionsIn, refuse, spellOption, type Options } from './directives';
import type { Environment } from './environment';
import { meaningOf } from './parse-script';
import { limitWarnings, partitionOf, type Limits } from './limits';
import { defaultLog, namesJob, namesTask } from './log-paths';
import { applyResources, MEMORY_OPTIONS, setOption } from './request';
import { expandRanges } from './values';

const MIB = 2 ** 20;
/** Jobdeck could not follow what these submit. */
const REFUSED = ['clusters', 'wait', 'wrap', 'test-only'];

/** The indices in `1-5,9%2`, in order. */
export function tasksIn(spec: string): string[] {
  const list = spec.replace(/%\d*$/, '').replace(/^\[(.*)\]$/, '$1');
  const ranges = list.split(',').map((range) => /^(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d*))?)?$/.exec(range) ?? []);
  const counts = ranges.map(([, first, last = first, step = '1']) => (Number(last) - Number(first)) / Number(step) + 1);
  if (!counts.every((count) => count >= 1))
    throw inputError(`"${spec}" is no list of array indices, such as 1-5,9.`, { field: 'script' });
  if (counts.reduce((sum, count) => sum + Math.floor(count), 0) > MAX_RUNS)
    throw inputError(`The array ${spec} has more than ${MAX_RUNS.toLocaleString('en')} tasks.`, { field: 'script' });
  return [...new Set(expandRanges(list).map(Number))].sort((a, b) => a - b).map(String);
}

export function merged(...lists: Iterable<Option>[]): Options {
  const options: Options = new Map();
  for (const list of lists) for (const { name, value } of list) setOption(options, name, value);
  return options;
}

export function logsOf(options: Options, isArray: boolean): ScriptJob['logs'] {
  const given = (name: string): string | undefined => options.get(name)?.replace(/^none$/i, '/dev/null');
  const stdout = given('output') ?? defaultLog(isArray);
  return { stdout, stderr: given('error') ?? stdout };
}

function logOwnerOf({ stdout }: ScriptJob['logs'], taskCount: number, appends: boolean): ScriptJob['logOwner'] {
  if (taskCount > 1 && !namesTask(stdout)) return 'shared';
  return namesJob(stdout) ? 'job' : appends ? 'shared' : 'task';
}

function requireSendable(script: string): void {
  if (!script.startsWith('#!')) {
    throw inputError('The script does not start with #!, so sbatch would refuse it.', {
      field: 'script',
      hint: 'Make its first line #!/bin/bash.',
    });
  }
  const foreignArray = script.split('\n').findIndex((line) => /^#PBS\s+(.*\s)?-[tJ]\s*\d/.test(line));
  if (foreignArray < 0 || /^#SBATCH.*--ignore-pbs/m.test(script)) return;
  throw inputError(`${lineName(foreignArray)} asks for an array in the words of PBS.`, {
    field: 'script',
    hint: 'Write it as #SBATCH --array.',
  });
}

export function scriptReader(site: Site, limits: Limits, { cluster, defaults }: Environment): ScriptReader {
  return (script, batch, changes) => {
    requireSendable(script);
    const directives = directivesIn(script);
    const typed = optionsIn(batch.options, 'batch.options', 'The command line');
    for (const option of directives.options) refuse(option, REFUSED, 'script', lineName(option.lineIndex), cluster);
    for (const option of typed) refuse(option, REFUSED, 'batch.options', 'The command line', cluster);

    // For sbatch, the login's variables count over the directives, and the command line over both.
    const fromLogin = [...defaults].map(([name, value]) => ({ name, value }));
    const own = merged(
      directives.options.filter(({ part }) => part === 0),
      fromLogin,
      typed,
    );
    const options = new Map(own);
    const warnings = applyResources(options, changes, site, cluster);
    if (changes.memory !== undefined && (own.has('mem-per-cpu') || own.has('mem-per-gpu'))) {
      // sbatch refuses --mem beside the script's own option, so that is the one to change.
      const [name, { perNode }] = [
        own.has('mem-per-cpu') ? 'mem-per-cpu' : 'mem-per-gpu',
        demandOf(options, undefined),
      ];
      setOption(
        options,
        name,
        `${Math.ceil(changes.memory / MIB / ((name === 'mem-per-cpu' ? perNode.cpus : perNode.gpus) || 1))}M`,
      );
    }
    const dropped = [...own.keys()].find((name) => !options.has(name) && !MEMORY_OPTIONS.includes(name));
    if (dropped !== undefined)
      throw fieldError('script', `has --${dropped}, which no option can take back.`, 'Remove it from the script.');
    const changed = [...options].filter(([name, value]) => own.get(name) !== value);

    const array = options.get('array');
    const tasks = array ? tasksIn(array) : null;
    const logs = logsOf(options, tasks !== null);
    const demand = demandOf(options, partitionOf(options, limits));
    const workdir = posix.resolve(batch.from, options.get('chdir') ?? '.');
    const input = options.get('input')?.replace(/^none$/i, '/dev/null');
    return {
      options: [...batch.options, ...changed.map(([name, value]) => spellOption({ name, value }))],
      allOptions: [...options].map(([name, value]) => spellOption({ name, value })),
      partition: options.get('partition') ?? undefined,
      demand,
      warnings: [...directives.warnings, ...warnings, ...limitWarnings(options, demand, limits)],
      meaning: meaningOf(own),
      job: {
        name: options.get('job-name') ?? batch.fileName,
        tasks,
        isHeterogeneous: directives.parts > 1,
        from: batch.from,
        workdir,
        logs,
        ...(input && { input: input.startsWith('/') ? input : `${workdir.replaceAll('%', '%%')}/${input}` }),
        logOwner: logOwnerOf(logs, tasks?.length ?? 1, /^a/i.test(options.get('open-mode') ?? '')),
        given: [...options.keys()],
      },
    };
  };
}
