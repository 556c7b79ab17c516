import type { Resources } from '../../contract/sweeps';
import { formatDuration } from '../../contract/common';
import type { Option } from '../requests';
import type { ParsedScript } from '../submission';
import { directiveIn, optionsIn, surplusIn } from './directives';
import { walltimeSeconds } from './job';
import { isHostLevel, levelsOf, parseResourceList } from './resource-list';

/** The resources that say the same as one `-l`; null if the form has no fields for it. */
function resourcesIn(text: string): Resources | null {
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
  const counts = Object.fromEntries(keys.map((key, index) => [key, levels?.[index]?.[1]]));
  return { ...counts, ...(walltime && { time: formatDuration(walltimeSeconds(walltime)) }) };
}

/** Takes an option into the form if a field can say the same. */
function take({ name, value }: Option, parsed: ParsedScript, hasAlternatives: boolean): boolean {
  const { resources } = parsed;
  const plain = ({ '-q': 'partition', '--project': 'account', '-p': 'constraint' } as const)[name];
  const sized = name === '-l' && !hasAlternatives ? resourcesIn(value ?? '') : null;
  if (value === null) return false;
  if (plain) resources[plain] = value;
  else if (sized) Object.assign(resources, sized);
  else if (name === '-t') resources.types = [...(resources.types ?? []), value];
  else if (name === '-d') parsed.workdir = value;
  else if (name === '--array' && /^\d{1,6}$/.test(value))
    parsed.tasks = Array.from({ length: Number(value) }, (_, index) => String(index + 1));
  else return false;
  return true;
}

export const asDirectives = (words: string[]): string[] =>
  optionsIn(words, 'batch.options', ['--array']).map(({ name, value }) => `#OAR ${name} ${value ?? ''}`.trim());

/** What options say, by the form's fields. */
export function meaningOf(options: Option[]): Resources {
  const parsed: ParsedScript = { script: '', resources: {} };
  for (const option of options) if (option.name !== '--array') take(option, parsed, false);
  return parsed.resources;
}

export function parseBatchScript(script: string): ParsedScript {
  const parsed: ParsedScript = { script, resources: {} };
  const lines = script.split('\n').map((line, index) => {
    const option = directiveIn(line, index);
    // A faulty line stays in the script, where the plan points it out.
    return { line, option: option && surplusIn(line, option) === null ? option : null };
  });
  const hasAlternatives =
    lines.filter(({ option }) => option?.name === '-l' && parseResourceList(option.value ?? '').hierarchy).length > 1;
  const name = lines.find(({ option }) => option?.name === '--name')?.option?.value;
  if (name && !name.includes('{')) parsed.name = name;
  const kept = lines.filter(({ option }) => !option || !take(option, parsed, hasAlternatives)).map(({ line }) => line);
  return {
    ...parsed,
    ...(parsed.tasks && { env: { OAR_ARRAY_INDEX: '{task}', OAR_ARRAYINDEX: '{task}' } }),
    script: kept.join('\n'),
  };
}
