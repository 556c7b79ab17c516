import type { Resources } from '../../contract/sweep-definition';
import { withTaskParameter, type Option } from '../requests';
import type { LiftedScript } from '../scheduler';
import { directiveLines, lineName, splitOptions } from './directives';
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
/** Both spellings, and Python's doubled braces. */
const TASK_VARIABLE = /\$(SLURM_ARRAY_TASK_ID\b|\{SLURM_ARRAY_TASK_ID\}|\{\{SLURM_ARRAY_TASK_ID\}\})/g;

const ARRAY_FACT = /\$(?:SLURM_ARRAY_TASK_(COUNT|MIN|MAX)\b|\{\{?SLURM_ARRAY_TASK_(COUNT|MIN|MAX)\}\}?)/g;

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

const directivesIn = (script: string): Option[] => {
  const lines = script.split('\n');
  return directiveLines(lines).counted.flatMap((place) =>
    splitOptions(lines[place]?.slice('#SBATCH'.length) ?? '', 'script', lineName(place)),
  );
};

/** Whether a script asks for GPUs by an option that has no field. The field would then stand for that option. */
export const countsGpusOtherwise = (script: string): boolean =>
  directivesIn(script).some(({ name }) => GPU_OPTIONS.includes(name));

export function asksForOneTask(script: string, { tasks, tasksPerNode, extra = [] }: Resources): boolean {
  const options = [...directivesIn(script), ...splitOptions(extra.join(' '), 'resources.extra', 'resources.extra')];
  const isSeveral = ({ name, value }: Option): boolean =>
    name === 'ntasks' || name === 'ntasks-per-node' ? value !== '1' : name.startsWith('ntasks-per-');
  return [tasks, tasksPerNode].every((count) => !count || count === '1') && !options.some(isSeveral);
}

export function lift(script: string): LiftedScript {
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
  const kept = lines.filter((line) => line !== null);
  if (!lifted.tasks) return { ...lifted, script: kept.join('\n') };

  const withTask = kept.map((line) => (line.startsWith('#SBATCH') ? line.replaceAll('%a', '{task}') : line));
  const { tasks } = lifted;
  const facts = { COUNT: tasks.length, MIN: tasks[0], MAX: tasks.at(-1) };
  const withFacts = withTask.map((line) =>
    line.replace(ARRAY_FACT, (_, plain?: keyof typeof facts, braced?: keyof typeof facts) =>
      String(facts[plain ?? braced ?? 'COUNT']),
    ),
  );
  return { ...lifted, script: withTaskParameter(withFacts, TASK_VARIABLE, 'SLURM_ARRAY_TASK_ID') };
}
