import type { Place, Terminal } from '$contract/interactive';
import { api, onEvent } from './core';
import { toasts } from './toasts.svelte';

/** The tabs of the terminal panel. The core holds the shells, so they outlast a change of screen, and a reload. */
class TerminalState {
  all = $state.raw<Terminal[]>([]);
  chosen = $state<string | null>(null);
  isShown = $state(true);

  get current(): Terminal | undefined {
    return this.all.find(({ id }) => id === this.chosen) ?? this.all.at(-1);
  }

  async load(): Promise<void> {
    onEvent('terminals', ({ terminals }) => {
      this.all = terminals;
      for (const { id, exitCode } of terminals) if (exitCode === 0) this.close(id);
    });
    this.all = await api.listTerminals({});
  }

  open(place: Place, options: { replaces?: string; signsInAgain?: boolean } = {}): void {
    api.openTerminal({ place, ...options }).then(({ id }) => this.show(id), toasts.report);
  }

  show(id: string): void {
    [this.chosen, this.isShown] = [id, true];
  }

  close(id: string): void {
    // Another window may have closed it.
    api.closeTerminal({ id }).catch(() => undefined);
  }
}

export const terminals = new TerminalState();
