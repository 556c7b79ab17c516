import type { Problem } from '$contract/common/problem';
import { capitalise } from './format';

/** What to show under a field if the problem is about it or a part of it, without the field's name in the sweep file. */
export function errorAt(problem: Problem | null, field: string): string | undefined {
  const at = problem?.field ?? '';
  if (!problem || (at !== field && !at.startsWith(`${field}.`))) return undefined;
  const text = problem.message.startsWith(`${at} `)
    ? `${at.slice(field.length + 1) || 'This'}${problem.message.slice(at.length)}`
    : problem.message;
  return [capitalise(text), problem.hint].filter(Boolean).join(' ');
}
