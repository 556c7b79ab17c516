import type { Problem } from '$contract/problem';
import type { SweepSummary } from '$contract/sweeps';
import { api, onEvent } from './core';

class SweepState {
  private all = $state.raw<SweepSummary[]>([]);
  /** Stored sweeps that cannot be read. */
  problems = $state.raw<Problem[]>([]);

  async load(): Promise<void> {
    const others = (id: string): SweepSummary[] => this.all.filter((sweep) => sweep.id !== id);
    onEvent('sweep', ({ sweep }) => (this.all = [...others(sweep.id), sweep]));
    onEvent('sweep-removed', ({ id }) => (this.all = others(id)));
    ({ sweeps: this.all, problems: this.problems } = await api.listSweeps({}));
  }

  /** Newest first. */
  on(cluster: string): SweepSummary[] {
    return this.all
      .filter((sweep) => sweep.cluster === cluster)
      .sort((a, b) => b.createdAt - a.createdAt || a.id.localeCompare(b.id));
  }
}

export const sweeps = new SweepState();
