import { isJobId } from '../../schedulers/registry';
import { InvalidArgumentError } from 'commander';
import { parseSpan } from '../../contract/common';

export function oneCluster(name: string, earlier?: string): string {
  if (earlier !== undefined) throw new InvalidArgumentError(`The cluster is already given as "${earlier}".`);
  return name;
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export function portNumber(text: string): number {
  if (wholeNumber(text) > 65535) throw new InvalidArgumentError('A port is at most 65535.');
  return Number(text);
}

export function resourceSetting(text: string, earlier?: Record<string, string>): Record<string, string> {
  const [, name, value = ''] = /^(\w+)=(.*)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write a resource and its value, as in cpus=8.');
  return { ...earlier, [name]: value };
}

export function span(text: string): number {
  const seconds = parseSpan(text);
  if (!seconds) throw new InvalidArgumentError('Write a span such as 30m, 12h or 7d.');
  return seconds;
}

/** Takes `a b` and `a,b` alike, as schedulers' own commands do. */
export function listed(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').filter(Boolean)];
}

const MAX_TASKS_NAMED = 100_000;

/** Takes `80`, `80_2`, lists of them, and `80_[1-5,9%2]` as a queue shows waiting tasks. */
export function jobIds(text: string, earlier: string[] = []): string[] {
  const ids = (text.match(/(?:[^,[]|\[[^\]]*\])+/g) ?? []).flatMap((item) => {
    const [, array = '', ranges] = /^(\d+)_\[([\d,-]+)(?:%\d+)?\]$/.exec(item) ?? [];
    if (ranges === undefined) return item;
    return ranges.split(',').flatMap((range) => {
      const [first = 0, last = first] = range.split('-').map(Number);
      return Array.from(
        { length: Math.min(last - first + 1, MAX_TASKS_NAMED) },
        (_, step) => `${array}_${first + step}`,
      );
    });
  });
  if (ids.length === 0 || !ids.every(isJobId))
    throw new InvalidArgumentError('It must be a job id, such as 812 or 812_3.');
  return [...earlier, ...ids];
}

/** Takes `0-3,7`. */
function runIndices(text: string, earlier: number[] = []): number[] {
  const ranges = text.split(',').map((range) => /^\s*(\d{1,6})(?:-(\d{1,6}))?\s*$/.exec(range));
  const indices = ranges.flatMap((range) => {
    const [first, last] = [Number(range?.[1]), Number(range?.[2] ?? range?.[1])];
    if (!(first <= last)) throw new InvalidArgumentError('Write the numbers of runs, as in 0-3,7.');
    return Array.from({ length: last - first + 1 }, (_, step) => first + step);
  });
  return [...new Set([...earlier, ...indices])];
}

export const RUNS_OPTION = ['--runs <numbers>', 'only these runs, such as 0-3,7', runIndices] as const;
