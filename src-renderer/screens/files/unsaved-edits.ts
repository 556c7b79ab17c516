import { SvelteMap } from 'svelte/reactivity';
import type { Move, TextFile } from '$contract/files';

export interface Edit {
  cluster: string;
  path: string;
  /** The file as it was read. With it, an edit can be shown when the file cannot be read again. */
  file: TextFile;
  text: string;
}

/** They outlast a look at another file or screen, and a lost link. */
export const unsavedEdits = new SvelteMap<string, Edit>();

export const editKey = (cluster: string, path: string): string => `${cluster}:${path}`;

/** Edits follow their files, unless that would displace other edits. */
export function moveEdits(cluster: string, { from, to }: Move): void {
  for (const [key, edit] of [...unsavedEdits]) {
    if (edit.cluster !== cluster || !`${edit.path}/`.startsWith(`${from}/`)) continue;
    const path = to + edit.path.slice(from.length);
    if (unsavedEdits.has(editKey(cluster, path))) continue;
    unsavedEdits.delete(key);
    unsavedEdits.set(editKey(cluster, path), { ...edit, path });
  }
}

window.addEventListener('beforeunload', (event) => {
  if (unsavedEdits.size > 0) event.preventDefault();
});
