// Sends a batch script to oarsub as it is. Its #OAR lines go as options, since -S takes no path with a space in it, and
// would make a changed -l a second choice of resources.
import { posix } from 'node:path';
import { quote, words } from '../../platform/connection/quote';
import { inputError } from '../../contract/common';
import { MAX_RUNS } from '../../contract/sweeps';
import type { ScriptDialect, ScriptReader } from '../batch-scripts';
import type { Option } from '../requests';
import { optionsIn, readDirectives, valuesOf } from './directives';
import { meaningOf } from './parse-script';
import { merge, REPEATABLE } from './request';
import type { Hardware } from './site';

const ARRAY_OPTIONS = ['--array', '--array-param-file'];
const spell = ({ name, value }: Option): string[] => (value === null ? [name] : [name, value]);

function tasksIn(count: string | undefined): string[] | null {
  if (count === undefined) return null;
  if (!/^[1-9]\d*$/.test(count) || Number(count) > MAX_RUNS)
    throw inputError(`--array must be a number from 1 to ${MAX_RUNS.toLocaleString('en')}, not "${count}".`, {
      field: 'script',
    });
  return Array.from({ length: Number(count) }, (_, index) => String(index + 1));
}

export function scriptReader(hardware: Hardware): ScriptReader {
  return (script, batch, changes) => {
    const typed = optionsIn(batch.options, 'batch.options', [...ARRAY_OPTIONS, '-S']).filter(
      ({ name }) => name !== '-S',
    );
    const isReplaced = ({ name }: Option): boolean =>
      typed.some((option) => option.name === name) && (name === '-l' || !REPEATABLE.includes(name));
    const directives = batch.skipsDirectives ? [] : readDirectives(script, ARRAY_OPTIONS);
    const own = [...directives.filter((option) => !isReplaced(option)), ...typed];
    const { given, partition, demand, warnings } = merge(own, changes, hardware);
    const options = (Object.keys(changes).length > 0 ? given : own).flatMap(spell);
    const last = (name: string): string | undefined => valuesOf(options, name).at(-1);
    const [tasks, argumentFile] = [tasksIn(last('--array')), last('--array-param-file')];
    const logs = { stdout: last('-O') ?? 'OAR.%jobid%.stdout', stderr: last('-E') ?? 'OAR.%jobid%.stderr' };
    const isArray = (tasks?.length ?? 0) > 1 || argumentFile !== undefined;
    return {
      ...{ options, allOptions: options, partition, demand, warnings, meaning: meaningOf(own) },
      ...(argumentFile !== undefined && { argumentFile }),
      job: {
        name: last('--name') ?? '',
        tasks,
        isHeterogeneous: false,
        from: batch.from,
        workdir: posix.resolve(batch.from, last('-d') ?? '.'),
        logs,
        logOwner: logs.stdout.includes('%jobid%') ? 'job' : isArray ? 'shared' : 'task',
        given: own.map(({ name }) => name),
      },
    };
  };
}

export const oarScripts: ScriptDialect = {
  sendsParts: false,
  logPaths: ({ fields }, { workdir }) => {
    const pathOf = (file = '/dev/null'): string => posix.resolve(workdir, fields.launchingDirectory ?? '', file);
    return { stdout: pathOf(fields.stdout_file), stderr: pathOf(fields.stderr_file) };
  },
  files({ token, path, job, options, args, tasks, recorder }) {
    // One task goes again as a job of its own, and is told its index.
    const [task] = tasks?.length === job.tasks?.length ? [] : (tasks ?? []);
    const isOfArray = (_: string, index: number): boolean =>
      [index, index - 1].some((at) => ARRAY_OPTIONS.includes(options[at] ?? ''));
    const start =
      recorder &&
      `sh ${quote(recorder)} $$ "$(sed 1q "$OAR_NODEFILE")" ${task?.id ?? (tasks ? '$OAR_ARRAY_INDEX' : "''")}`;
    const before = [
      ...(task ? [`export OAR_ARRAY_INDEX=${task.id} OAR_ARRAYINDEX=${task.id}`] : []),
      ...(start ? [`[ "$(sort -u "$OAR_NODEFILE" | wc -l)" -gt 1 ] || (${start} </dev/null >/dev/null 2>&1 &)`] : []),
    ];
    // The user's own shell reads the command, and OAR adds a task's arguments at its end.
    const command = [
      `: ${token}; exec`,
      ...(before.length > 0 ? [words(['sh', '-c', `${before.join('; ')}; exec "$@"`, 'sh'])] : []),
      words([path, ...args]),
      ...(task?.line ? [task.line] : []),
    ].join(' ');
    const sent = task ? options.filter((word, index) => !isOfArray(word, index)) : options;
    return { intent: `cd ${quote(job.from)} && oarsub ${words([...sent, command])} </dev/null\n` };
  },
};
