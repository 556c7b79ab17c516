import type { Resources } from '../../contract/sweeps';
import { formatDuration, parseDuration } from '../../contract/common';
import type { Option } from '../requests';
import type { ParsedScript } from '../submission';
import {
  directiveLines,
  directivesIn,
  lineName,
  optionsIn,
  requireOnePart,
  splitOptions,
  type Options,
} from './directives';
import { GPU_OPTIONS } from './option-names';
import { expandRanges } from './values';

const PLAIN_RESOURCES = new Map<string, Exclude<keyof Resources, 'gpuModel' | 'types' | 'extra'>>([
  ['partition', 'partition'],
  ['account', 'account'],
  ['qos', 'qos'],
  ['nodes', 'nodes'],
  ['ntasks', 'tasks'],
  ['ntasks-per-node', 'tasksPerNode'],
  ['cpus-per-task', 'cpus'],
  ['mem', 'memory'],
  ['time', 'time'],
  ['constraint', 'constraint'],
]);
/** Takes an option into the form if a field can say the same. */
function take({ name, value }: Option, parsed: ParsedScript): boolean {
  const { resources } = parsed;
  if (value === null) {
    if (name === 'exclusive') resources.exclusive = 'true';
    return name === 'exclusive';
  }
  const plain = PLAIN_RESOURCES.get(name);
  const [, model, gpus] = name === 'gres' ? (/^gpu:(?:([^:,]+):)?(\d+|\{\w+\})$/.exec(value) ?? []) : [];
  const [, indices, throttle] = name === 'array' ? (/^([\d,:-]+)(?:%(\d+))?$/.exec(value) ?? []) : [];
  // A range of nodes has no field.
  if (plain && !(plain === 'nodes' && /\d-\d/.test(value))) resources[plain] = value;
  else if (gpus) Object.assign(resources, { gpus }, model && { gpuModel: [model] });
  else if (indices)
    Object.assign(parsed, { tasks: expandRanges(indices), maxConcurrent: Number(throttle) || undefined });
  else if (name === 'chdir') parsed.workdir = value;
  else return false;
  return true;
}

const spell = ({ name, value }: Option): string =>
  `--${name}${value === null ? '' : `=${/[\s#]/.test(value) ? `"${value}"` : value}`}`;

/** Whether a script asks for GPUs by an option that has no field. The field would then stand for that option. */
const countsGpusOtherwise = (script: string): boolean =>
  directivesIn(script).options.some(({ name }) => GPU_OPTIONS.includes(name));

export function asksForOneTask(script: string, { tasks, tasksPerNode, extra = [] }: Resources): boolean {
  const options = [
    ...directivesIn(script).options,
    ...splitOptions(extra.join(' '), 'resources.extra', 'resources.extra'),
  ];
  const isSeveral = ({ name, value }: Option): boolean =>
    name === 'ntasks' || name === 'ntasks-per-node' ? value !== '1' : name.startsWith('ntasks-per-');
  return [tasks, tasksPerNode].every((count) => !count || count === '1') && !options.some(isSeveral);
}

export const asDirectives = (words: string[]): string[] =>
  optionsIn(words, 'batch.options', 'The command line').map((option) => `#SBATCH ${spell(option)}`);

/** Options that count what a field does, in another unit. */
const OTHER_UNITS = [
  ['mem-per-cpu', 'memory', ' per CPU'],
  ['mem-per-gpu', 'memory', ' per GPU'],
  ['cpus-per-gpu', 'cpus', ' per GPU'],
  ['gpus', 'gpus', ' in all'],
  ['gpus-per-node', 'gpus', ''],
  ['gpus-per-task', 'gpus', ' per task'],
  ['gpus-per-socket', 'gpus', ' per socket'],
] as const;

/** What options say, as texts for the form's fields. */
export function meaningOf(options: Options): Resources {
  const parsed: ParsedScript = { script: '', resources: {} };
  const { resources } = parsed;
  for (const [name, value] of options) if (name !== 'array') take({ name, value }, parsed);
  for (const [name, key, unit] of OTHER_UNITS)
    if (options.has(name)) resources[key] = `${options.get(name) ?? ''}${unit}`;
  const seconds = parseDuration(resources.time ?? '');
  return { ...resources, ...(seconds && Number.isFinite(seconds) ? { time: formatDuration(seconds) } : {}) };
}

export function parseBatchScript(script: string): ParsedScript {
  requireOnePart(script);
  const parsed: ParsedScript = { script, resources: {} };
  const lines: (string | null)[] = script.split('\n');
  const keepsGres = countsGpusOtherwise(script);
  for (const index of directiveLines(script.split('\n')).counted) {
    const options = splitOptions(lines[index]?.slice('#SBATCH'.length) ?? '', 'script', lineName(index));
    const name = options.find((option) => option.name === 'job-name')?.value;
    if (name && !name.includes('{')) parsed.name = name;
    const kept = options.filter((option) => (keepsGres && option.name === 'gres') || !take(option, parsed));
    if (kept.length < options.length) lines[index] = kept.length > 0 ? `#SBATCH ${kept.map(spell).join(' ')}` : null;
  }
  const { tasks } = parsed;
  const [first = '', second] = tasks ?? [];
  const steps = new Set(tasks?.slice(1).map((task, index) => Number(task) - Number(tasks[index])));
  const env = tasks && {
    SLURM_ARRAY_TASK_ID: '{task}',
    SLURM_ARRAY_TASK_COUNT: String(tasks.length),
    SLURM_ARRAY_TASK_MIN: first,
    SLURM_ARRAY_TASK_MAX: tasks.at(-1) ?? first,
    SLURM_ARRAY_TASK_STEP: String(steps.size === 1 ? Number(second) - Number(first) : 1),
  };
  return { ...parsed, ...(env && { env }), script: lines.filter((line) => line !== null).join('\n') };
}
