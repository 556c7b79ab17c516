import { InvalidArgumentError } from 'commander';
import { parseSpan } from '../../contract/units';

export const CLUSTER_OPTION = ['-c, --cluster <name>', 'a saved cluster, or "local"'] as const;

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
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
