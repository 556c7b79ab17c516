import { SvelteMap, SvelteSet } from 'svelte/reactivity';
import { epochSeconds, spellSeconds, toProblem } from '$contract/common';
import { SIGNS_IN_AGAIN, servesPage, type Forward, type InteractiveJob } from '$contract/interactive';
import { api, onEvent } from './core';
import { notify } from './notifications';
import { preferences } from './preferences.svelte';
import { terminals } from './terminals.svelte';
import { toasts } from './toasts.svelte';

const CHECK_MS = 5000;

/** Interactive jobs and forwarded ports, on all clusters. */
class InteractiveState {
  forwards = $state.raw<Forward[]>([]);
  /** Set while the user is asked whether to sign in a second time. */
  question = $state.raw<{ answer: (agrees: boolean) => void } | null>(null);
  private readonly byCluster = new SvelteMap<string, InteractiveJob[]>();
  private readonly opensWhenRunning = new SvelteSet<string>();
  private readonly warned = new SvelteSet<string>();

  async load(clusters: string[]): Promise<void> {
    onEvent('forwards', ({ forwards }) => (this.forwards = forwards));
    onEvent('sweep', ({ sweep }) => sweep.isInteractive && void this.read(sweep.cluster).catch(() => undefined));
    onEvent('sweep-removed', () =>
      this.byCluster.forEach((_, cluster) => void this.read(cluster).catch(() => undefined)),
    );
    setInterval(() => this.warnOfEnds(), CHECK_MS);
    this.forwards = await api.listForwards({});
    await Promise.all(clusters.map((cluster) => this.read(cluster)));
  }

  on(cluster: string): InteractiveJob[] {
    return this.byCluster.get(cluster) ?? [];
  }

  async read(cluster: string, fresh = false): Promise<void> {
    const jobs = await api.listInteractive({ cluster, fresh });
    this.byCluster.set(cluster, jobs);
    for (const { id, state } of jobs)
      if (state === 'running' && this.opensWhenRunning.delete(id)) terminals.open({ cluster, interactive: id });
  }

  /** Shows a job that was just started. Its terminal opens by itself, which a browser would not let a page do. */
  async follow(job: InteractiveJob): Promise<void> {
    if (!servesPage(job)) this.opensWhenRunning.add(job.id);
    preferences.go({ cluster: job.cluster, screen: 'interactive' });
    await this.read(job.cluster);
  }

  /** Where the server has no session left, offers a second sign-in. Gives null if that is declined. */
  async withSession<Value>(work: (signsInAgain: boolean) => Promise<Value>): Promise<Value | null> {
    try {
      return await work(false);
    } catch (error) {
      if (toProblem(error).field !== SIGNS_IN_AGAIN) throw error;
    }
    const agrees = await new Promise<boolean>((answer) => (this.question = { answer }));
    this.question = null;
    return agrees ? work(true) : null;
  }

  private warnOfEnds(): void {
    for (const { id, cluster, name, warnsAt, endsAt } of [...this.byCluster.values()].flat()) {
      if (warnsAt === null || endsAt === null || epochSeconds() < warnsAt || this.warned.has(id)) continue;
      const left = Math.max(0, endsAt - epochSeconds());
      const message = `${name} reaches its time limit in ${spellSeconds(left > 60 ? Math.round(left / 60) * 60 : left)}.`;
      this.warned.add(id);
      toasts.report(new Error(`${message} Save your work.`));
      notify([message], { cluster, screen: 'interactive' });
    }
  }
}

export const interactive = new InteractiveState();
