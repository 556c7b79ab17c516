import { inputError } from '../../contract/problem';
import type { Option } from '../requests';
import { fullName, LONG_NAMES } from './option-names';

/** By their long names. */
export type Options = Map<string, Option['value']>;

export const spellOption = ({ name, value }: Option): string => (value === null ? `--${name}` : `--${name}=${value}`);

const REFUSED: Record<string, string> = {
  array:
    'Jobdeck makes the array itself. Remove that option, add a parameter such as task with the range of indices, and write {task} for $SLURM_ARRAY_TASK_ID. Opening the script in the window does that for you.',
  clusters: 'Give that cluster a profile of its own, with "Slurm cluster" set to its name (--slurm-cluster).',
  wait: 'Use "jobdeck sweep wait".',
  wrap: 'Put the command in the script.',
  'test-only': 'Use "jobdeck sweep plan".',
};

/** Splits as sbatch does: quotes group, and a `#` outside them starts a comment. */
function tokensOf(line: string): string[] {
  const tokens = line.match(/#.*|(?:"[^"]*"|'[^']*'|\\.|[^\s#])+/g) ?? [];
  return tokens
    .filter((token) => !token.startsWith('#'))
    .map((token) => token.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3'));
}

/** Reads a line of sbatch options. `place` says where it stands, for messages. */
export function splitOptions(line: string, field: string, place: string): Option[] {
  const options: Option[] = [];
  for (const token of tokensOf(line)) {
    const [, long, longValue] = /^--([\w-]+)(?:=([^]*))?$/.exec(token) ?? [];
    const [, short = '', shortValue] = /^-([A-Za-z])(.+)?$/.exec(token) ?? [];
    const name = long === undefined ? LONG_NAMES[short] : fullName(long);
    const last = options.at(-1);
    if (name !== undefined) options.push({ name, value: longValue ?? shortValue ?? null });
    else if (last?.value === null) last.value = token;
    else throw inputError(`${place} has "${token}", which is not an sbatch option.`, { field });
  }
  return options;
}

/** The same, for options that a sweep is to be sent with. They may name the cluster that it goes to anyway. */
export function parseOptions(line: string, field: string, place: string, cluster: string | null): Option[] {
  const isRedundant = ({ name, value }: Option): boolean => name === 'clusters' && value?.toLowerCase() === cluster;
  const options = splitOptions(line, field, place).filter((option) => !isRedundant(option));
  const refused = options.find(({ name }) => Object.hasOwn(REFUSED, name));
  if (refused)
    throw inputError(`${place} has --${refused.name}, which a sweep cannot use.`, {
      field,
      hint: REFUSED[refused.name],
    });
  return options;
}

/** The places of a script's `#SBATCH` lines. As for sbatch, those after the first command do not count. */
export function directiveLines(lines: string[]): { counted: number[]; late: number[] } {
  const firstCommand = lines.findIndex((line) => /^\s*[^\s#]/.test(line));
  const places = lines.flatMap((line, place) => (/^#SBATCH\s/.test(line) ? place : []));
  const isLate = (place: number): boolean => firstCommand >= 0 && place > firstCommand;
  return { counted: places.filter((place) => !isLate(place)), late: places.filter(isLate) };
}

export const lineName = (place: number): string => `Line ${place + 1} of the script`;

export function readDirectives(script: string, cluster: string | null): { options: Option[]; warnings: string[] } {
  const lines = script.split('\n');
  const { counted, late } = directiveLines(lines);
  return {
    options: counted.flatMap((place) =>
      parseOptions(lines[place]?.slice('#SBATCH'.length) ?? '', 'script', lineName(place), cluster),
    ),
    warnings: late.map((place) => `${lineName(place)} is ignored: #SBATCH counts only before the first command.`),
  };
}
