import { childPath, type FileEntry, type Folder } from '$contract/files';
import { toProblem, type Problem } from '$contract/common';
import { api } from '../../state/core';
import { Selection } from '../../ui/selection.svelte';

/** The folder that a file browser shows. One that cannot be opened leaves the previous one in view. */
export class FolderView {
  folder = $state.raw<Folder | null>(null);
  problem = $state.raw<Problem | null>(null);
  loading = $state(false);
  filter = $state('');
  readonly selection = new Selection();
  readonly selected: (FileEntry & { path: string })[] = $derived.by(() => {
    const { folder, selection } = this;
    if (!folder || selection.keys.size === 0) return [];
    return folder.entries
      .filter(({ name }) => selection.keys.has(name))
      .map((entry) => ({ ...entry, path: childPath(folder.path, entry.name) }));
  });
  private requests = 0;

  constructor(readonly cluster: string) {}

  /** Gives whether it could be opened. */
  async open(path: string, typed = false): Promise<boolean> {
    const request = ++this.requests;
    this.loading = true;
    const outcome = await api.listFolder({ cluster: this.cluster, path, typed }).catch(toProblem);
    if (request !== this.requests) return true;
    this.loading = false;
    this.problem = 'entries' in outcome ? null : outcome;
    if (!('entries' in outcome)) return false;
    if (outcome.path !== this.folder?.path) {
      this.selection.set([]);
      this.filter = '';
    }
    this.folder = outcome;
    if (outcome.file !== undefined) this.select(outcome.file);
    return true;
  }

  select(name: string): void {
    this.filter = '';
    this.selection.only(name);
  }

  refresh(): Promise<boolean> {
    return this.open(this.folder?.path ?? '~', !this.folder);
  }
}
