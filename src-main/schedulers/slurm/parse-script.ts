import type { Resources } from '../../contract/sweeps/definition';
import { formatDuration, parseDuration } from '../../contract/common/units';
import type { Option } from '../requests';
import type { LiftedScript } from '../scheduler';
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
function take({ name, value }: Option, lifted: LiftedScript): boolean {
  const { resources } = lifted;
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
    Object.assign(lifted, { tasks: expandRanges(indices), maxConcurrent: Number(throttle) || undefined });
  else if (name === 'chdir') lifted.workdir = value;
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
  const lifted: LiftedScript = { script: '', resources: {} };
  const { resources } = lifted;
  for (const [name, value] of options) if (name !== 'array') take({ name, value }, lifted);
  for (const [name, key, unit] of OTHER_UNITS)
    if (options.has(name)) resources[key] = `${options.get(name) ?? ''}${unit}`;
  const seconds = parseDuration(resources.time ?? '');
  return { ...resources, ...(seconds && Number.isFinite(seconds) ? { time: formatDuration(seconds) } : {}) };
}

export function lift(script: string): LiftedScript {
  requireOnePart(script);
  const lifted: LiftedScript = { script, resources: {} };
  const lines: (string | null)[] = script.split('\n');
  const keepsGres = countsGpusOtherwise(script);
  for (const place of directiveLines(script.split('\n')).counted) {
    const options = splitOptions(lines[place]?.slice('#SBATCH'.length) ?? '', 'script', lineName(place));
    const name = options.find((option) => option.name === 'job-name')?.value;
    if (name && !name.includes('{')) lifted.name = name;
    const kept = options.filter((option) => (keepsGres && option.name === 'gres') || !take(option, lifted));
    if (kept.length < options.length) lines[place] = kept.length > 0 ? `#SBATCH ${kept.map(spell).join(' ')}` : null;
  }
  const { tasks } = lifted;
  const [first = '', second] = tasks ?? [];
  const steps = new Set(tasks?.slice(1).map((task, place) => Number(task) - Number(tasks[place])));
  const env = tasks && {
    SLURM_ARRAY_TASK_ID: '{task}',
    SLURM_ARRAY_TASK_COUNT: String(tasks.length),
    SLURM_ARRAY_TASK_MIN: first,
    SLURM_ARRAY_TASK_MAX: tasks.at(-1) ?? first,
    SLURM_ARRAY_TASK_STEP: String(steps.size === 1 ? Number(second) - Number(first) : 1),
  };
  return { ...lifted, ...(env && { env }), script: lines.filter((line) => line !== null).join('\n') };
}
