import { baseName, childPath, type Changes } from '$contract/files';
import { failure, inputError, plural } from '$contract/common';
import { toasts } from '../../state/toasts.svelte';
import type { FolderView } from './folder-view.svelte';

const FAILURES_SHOWN = 3;

/** The path for a name that the user has typed. */
export function pathFor(folder: string, name: string): string {
  if (name.includes('/') || /^\.\.?$/.test(name)) throw inputError('A name cannot hold "/", or be "." or "..".');
  return childPath(folder, name);
}

/** Says how it went, and lists the folder again. What failed stays selected. */
export async function showChanges(view: FolderView, verb: string, { done, failed }: Changes): Promise<void> {
  await view.refresh();
  view.selection.set(failed.map(({ path }) => baseName(path)));
  if (failed.length === 0) return toasts.say(`${verb} ${plural(done.length, 'item')}.`);
  const reasons = failed.map(({ path, reason }) => `${baseName(path)}: ${reason}`);
  const message = `${verb} ${done.length} of ${plural(done.length + failed.length, 'item')}.`;
  const output = failed.length > FAILURES_SHOWN ? reasons.join('\n') : undefined;
  toasts.report(failure(`${message} ${reasons.slice(0, FAILURES_SHOWN).join('; ')}`, { output }));
}
