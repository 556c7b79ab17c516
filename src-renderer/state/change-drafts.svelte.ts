import { SvelteMap } from 'svelte/reactivity';
import type { ChangeDraft } from '$contract/preferences';
import { api, onEvent } from './core';
import { sweeps } from './sweeps.svelte';
import { toasts } from './toasts.svelte';

/** The unsent changes to submitted sweeps. Each is kept until it is sent or discarded, or its sweep is deleted. */
class ChangeDrafts {
  private readonly bySweep = new SvelteMap<string, ChangeDraft>();

  /** Call it once the sweeps are loaded. */
  async load(): Promise<void> {
    onEvent('sweep-removed', ({ id }) => this.discardWithSweep(id));
    for (const saved of await api.listChangeDrafts({})) {
      const { sweep } = saved.change;
      this.bySweep.set(sweep, saved);
      // A sweep whose file cannot be read may come back.
      if (!sweeps.find(sweep) && sweeps.problems.length === 0) this.discardWithSweep(sweep);
    }
  }

  openOn(cluster: string): ChangeDraft | undefined {
    return [...this.bySweep.values()].find(
      ({ isOpen, change }) => isOpen && sweeps.find(change.sweep)?.cluster === cluster,
    );
  }

  /** Takes up earlier edits to that sweep, unless its definition has changed since. */
  open(cluster: string, wanted: Omit<ChangeDraft, 'isOpen'>): void {
    const earlier = this.bySweep.get(wanted.change.sweep);
    this.closeOn(cluster);
    this.put({ ...wanted, draft: earlier?.original === wanted.original ? earlier.draft : wanted.draft, isOpen: true });
  }

  closeOn(cluster: string): void {
    const shown = this.openOn(cluster);
    if (shown) this.put({ ...shown, isOpen: false });
  }

  /** In place, so that the open form stays. A form's last save may come after its change is gone. */
  async save(shown: ChangeDraft, edits: Pick<ChangeDraft, 'change' | 'draft'>): Promise<void> {
    const { sweep } = shown.change;
    if (this.bySweep.get(sweep) === shown) await api.saveChangeDraft({ sweep, draft: Object.assign(shown, edits) });
  }

  discard(sweep: string): void {
    if (this.bySweep.delete(sweep)) api.saveChangeDraft({ sweep, draft: null }).catch(toasts.report);
  }

  private discardWithSweep(sweep: string): void {
    if (this.bySweep.get(sweep)?.isOpen) toasts.say(`${sweep} was deleted, and your unsent change to it discarded.`);
    this.discard(sweep);
  }

  private put(draft: ChangeDraft): void {
    this.bySweep.set(draft.change.sweep, draft);
    api.saveChangeDraft({ sweep: draft.change.sweep, draft }).catch(toasts.report);
  }
}

export const changeDrafts = new ChangeDrafts();
