import { SvelteMap } from 'svelte/reactivity';
import type { TextFile } from '$contract/files';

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

window.addEventListener('beforeunload', (event) => {
  if (unsavedEdits.size > 0) event.preventDefault();
});
