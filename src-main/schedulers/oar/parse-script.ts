import type { Resources } from '../../contract/sweeps/definition';
import { formatDuration } from '../../contract/common/units';
import type { Option } from '../requests';
import type { LiftedScript } from '../scheduler';
import { directiveIn, optionsIn, surplusIn } from './directives';
import { walltimeSeconds } from './job';
import { isHostLevel, levelsOf, parseResourceList } from './resource-list';

/** The resources that say the same as one `-l`; null if the form has no fields for it. */
export function resourcesIn(text: string): Resources | null {
  const { hierarchy, walltime } = parseResourceList(text);
  const levels = levelsOf(hierarchy);
  const shape = levels?.map(([level]) => (isHostLevel(level) ? 'host' : level)).join('/') ?? '?';
  const keys = {
    '': [],
    host: ['nodes'],
    core: ['tasks'],
    'host/core': ['nodes', 'cpus'],
    'host/gpu': ['nodes', 'gpus'],
  }[shape];
  // A placeholder would be read as minutes there, and is hours here.
  if (!keys || !/^[\d:]*$/.test(walltime ?? '')) return null;
  const counts = Object.fromEntries(keys.map((key, place) => [key, levels?.[place]?.[1]]));
  return { ...counts, ...(walltime && { time: formatDuration(walltimeSeconds(walltime)) }) };
}

/** Takes an option into the form if a field can say the same. */
function take({ name, value }: Option, lifted: LiftedScript, hasAlternatives: boolean): boolean {
  const { resources } = lifted;
  const plain = ({ '-q': 'partition', '--project': 'account', '-p': 'constraint' } as const)[name];
  const sized = name === '-l' && !hasAlternatives ? resourcesIn(value ?? '') : null;
  if (value === null) return false;
  if (plain) resources[plain] = value;
  else if (sized) Object.assign(resources, sized);
  else if (name === '-t') resources.types = [...(resources.types ?? []), value];
  else if (name === '-d') lifted.workdir = value;
  else if (name === '--array' && /^\d{1,6}$/.test(value))
    lifted.tasks = Array.from({ length: Number(value) }, (_, place) => String(place + 1));
  else return false;
  return true;
}

export const asDirectives = (words: string[]): string[] =>
  optionsIn(words, 'batch.options', ['--array']).map(({ name, value }) => `#OAR ${name} ${value ?? ''}`.trim());

/** What options say, by the form's fields. */
export function meaningOf(options: Option[]): Resources {
  const lifted: LiftedScript = { script: '', resources: {} };
  for (const option of options) if (option.name !== '--array') take(option, lifted, false);
  return lifted.resources;
}

export function lift(script: string): LiftedScript {
  const lifted: LiftedScript = { script, resources: {} };
  const lines = script.split('\n').map((line, place) => {
    const option = directiveIn(line, place);
    // A faulty line stays in the script, where the plan points it out.
    return { line, option: option && surplusIn(line, option) === null ? option : null };
  });
  const hasAlternatives =
    lines.filter(({ option }) => option?.name === '-l' && parseResourceList(option.value ?? '').hierarchy).length > 1;
  const name = lines.find(({ option }) => option?.name === '--name')?.option?.value;
  if (name && !name.includes('{')) lifted.name = name;
  const kept = lines.filter(({ option }) => !option || !take(option, lifted, hasAlternatives)).map(({ line }) => line);
  return {
    ...lifted,
    ...(lifted.tasks && { env: { OAR_ARRAY_INDEX: '{task}', OAR_ARRAYINDEX: '{task}' } }),
    script: kept.join('\n'),
  };
}
