import { inputError } from '../../contract/common';
import type { Option } from '../requests';
import { fullName, LONG_NAMES } from './option-names';

/** By their long names. */
export type Options = Map<string, Option['value']>;

export const spellOption = ({ name, value }: Option): string => (value === null ? `--${name}` : `--${name}=${value}`);

const REFUSED: Record<string, string> = {
  array: 'A sweep makes its own array. Submit the script as it is, or open it in the window and turn it into a sweep.',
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

/** Reads the words of sbatch's options. `where` says where they stand, for messages. */
export function optionsIn(tokens: string[], field: string, where: string): Option[] {
  const options: Option[] = [];
  for (const token of tokens) {
    const [, long, longValue] = /^--([\w-]+)(?:=([^]*))?$/.exec(token) ?? [];
    const [, short = '', shortValue] = /^-([A-Za-z])([^]+)?$/.exec(token) ?? [];
    const name = long === undefined ? LONG_NAMES[short] : fullName(long);
    const last = options.at(-1);
    if (name !== undefined) options.push({ name, value: longValue ?? shortValue ?? null });
    else if (last?.value === null) last.value = token;
    else throw inputError(`${where} has "${token}", which is not an sbatch option.`, { field });
  }
  return options;
}

export const splitOptions = (line: string, field: string, where: string): Option[] =>
  optionsIn(tokensOf(line), field, where);

/** Throws for an option with one of these names. It may name the cluster that it goes to anyway. */
export function refuse(
  { name, value }: Option,
  names: string[],
  field: string,
  where: string,
  cluster: string | null,
): void {
  if (!names.includes(name) || (name === 'clusters' && value?.toLowerCase() === cluster)) return;
  throw inputError(`${where} has --${name}, which ${name === 'array' ? 'a sweep' : 'Jobdeck'} cannot use.`, {
    field,
    hint: REFUSED[name],
  });
}

/** Those of some options that a sweep is sent with. */
export function forSweep(options: Option[], field: string, where: string, cluster: string | null): Option[] {
  for (const option of options) refuse(option, Object.keys(REFUSED), field, where, cluster);
  return options.filter(({ name }) => name !== 'clusters').map(({ name, value }) => ({ name, value }));
}

/** The indices of a script's `#SBATCH` lines. As for sbatch, those after the first command do not count. */
export function directiveLines(lines: string[]): { counted: number[]; late: number[] } {
  const firstCommand = lines.findIndex((line) => /^\s*[^\s#]/.test(line));
  const indices = lines.flatMap((line, index) => (/^#SBATCH[\s-]/.test(line) ? index : []));
  const isLate = (index: number): boolean => firstCommand >= 0 && index > firstCommand;
  return { counted: indices.filter((index) => !isLate(index)), late: indices.filter(isLate) };
}

export const lineName = (index: number): string => `Line ${index + 1} of the script`;
const NEXT_PART = /^#SBATCH\s+(hetjob|packjob)\b/i;

/** A script's options, each with its line and its part of a heterogeneous job. */
export function directivesIn(script: string): {
  options: (Option & { lineIndex: number; part: number })[];
  parts: number;
  warnings: string[];
} {
  const lines = script.split('\n');
  const { counted, late } = directiveLines(lines);
  let part = 0;
  const options = counted.flatMap((index) => {
    const line = lines[index] ?? '';
    if (NEXT_PART.test(line)) part += 1;
    const found = NEXT_PART.test(line) ? [] : splitOptions(line.slice('#SBATCH'.length), 'script', lineName(index));
    return found.map((option) => ({ ...option, lineIndex: index, part }));
  });
  const warnings = late.map((index) => `${lineName(index)} is ignored: #SBATCH counts only before the first command.`);
  return { options, parts: part + 1, warnings };
}

export function requireOnePart(script: string): void {
  const lines = script.split('\n');
  const index = directiveLines(lines).counted.find((at) => NEXT_PART.test(lines[at] ?? ''));
  if (index === undefined) return;
  throw inputError(`${lineName(index)} makes a heterogeneous job, which cannot be a run of a sweep.`, {
    field: 'script',
    hint: 'Submit the script as it is.',
  });
}

export function readDirectives(script: string, cluster: string | null): { options: Option[]; warnings: string[] } {
  requireOnePart(script);
  const { options, warnings } = directivesIn(script);
  return {
    options: options.flatMap((option) => forSweep([option], 'script', lineName(option.lineIndex), cluster)),
    warnings,
  };
}
