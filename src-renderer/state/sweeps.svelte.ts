import type { Problem } from '$contract/common';
import type { SweepSummary } from '$contract/sweeps';
import { api, onEvent } from './core';
import { sweepNews } from './news';
import { isFresh, notify } from './notifications';

class SweepState {
  private all = $state.raw<SweepSummary[]>([]);
  /** Stored sweeps that cannot be read. */
  problems = $state.raw<Problem[]>([]);

  async load(): Promise<void> {
    const others = (id: string): SweepSummary[] => this.all.filter((sweep) => sweep.id !== id);
    onEvent('sweep', ({ sweep }) => {
      const before = this.all.find(({ id }) => id === sweep.id);
      this.all = [...others(sweep.id), sweep];
      if (isFresh(before?.updatedAt) && !sweep.isInteractive)
        notify(sweepNews(before, sweep), { cluster: sweep.cluster, screen: 'sweeps', sweep: sweep.id });
    });
    onEvent('sweep-removed', ({ id }) => (this.all = others(id)));
    ({ sweeps: this.all, problems: this.problems } = await api.listSweeps({}));
  }

  find(id: string): SweepSummary | undefined {
    return this.all.find((sweep) => sweep.id === id);
  }

  idsOn(cluster: string): ReadonlySet<string> {
    return new Set(this.all.filter((sweep) => sweep.cluster === cluster).map(({ id }) => id));
  }

  /** Newest first. */
  on(cluster: string): SweepSummary[] {
    return this.all
      .filter((sweep) => sweep.cluster === cluster && !sweep.isInteractive)
      .sort((a, b) => b.createdAt - a.createdAt || a.id.localeCompare(b.id));
  }
}

export const sweeps = new SweepState();
