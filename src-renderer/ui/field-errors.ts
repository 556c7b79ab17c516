import { renameField, type Problem } from '$contract/common';
import { capitalise } from './format';

/** What to show under a field if the problem is about it or a part of it. */
export function errorAt(problem: Problem | null, field: string): string | undefined {
  const at = problem?.field ?? '';
  if (!problem || (at !== field && !at.startsWith(`${field}.`))) return undefined;
  const text = at === field ? renameField(problem, 'This') : problem.message;
  return [capitalise(text), problem.hint].filter(Boolean).join(' ');
}
