import { titleOf, type ClusterList, type ClusterSummary, type SchedulerChoice } from '$contract/clusters';
import type { Problem } from '$contract/common';
import { clusterTitles } from './cluster-titles';
import { api, onEvent } from './core';
import { JobBoardState } from './job-board.svelte';

export interface ClusterView extends ClusterSummary {
  /** The name to show. */
  title: string;
  board: JobBoardState;
  /** Whether it has been online since the window opened. */
  wasOnline: boolean;
}

export const mayPreempt = ({ detected }: ClusterSummary): boolean => detected?.capabilities.preempts ?? false;

const machineOf = ({ id, ssh, scheduler }: ClusterSummary): string => JSON.stringify([id, ssh, scheduler]);

class ClusterState {
  all = $state.raw<ClusterView[]>([]);
  /** Why the saved profiles cannot be read. */
  problem = $state.raw<Problem | null>(null);
  canRunLocally = $state(true);
  schedulers = $state.raw<SchedulerChoice[]>([]);

  async load(): Promise<void> {
    onEvent('clusters', ({ list }) => this.take(list));
    onEvent('jobs', ({ update }) => this.find(update.cluster)?.board.apply(update));
    void api.listSchedulers({}).then((schedulers) => (this.schedulers = schedulers));
    this.take(await api.listClusters({}));
  }

  isJobId(text: string): boolean {
    return this.schedulers.some(({ jobId }) => new RegExp(jobId).test(text));
  }

  find(id: string | undefined): ClusterView | undefined {
    return this.all.find((cluster) => cluster.id === id);
  }

  /** A failure shows in the cluster's link status. */
  signIn(cluster: string): void {
    api.connect({ cluster }).catch(() => undefined);
  }

  private take({ clusters, problem, canRunLocally }: ClusterList): void {
    this.canRunLocally = canRunLocally;
    this.problem = problem;
    this.all = clusters.map((cluster) => ({
      ...cluster,
      title: titleOf(cluster),
      wasOnline: cluster.link.state === 'online' || (this.find(cluster.id)?.wasOnline ?? false),
      board: this.all.find((known) => machineOf(known) === machineOf(cluster))?.board ?? new JobBoardState(cluster.id),
    }));
    for (const { id, title } of this.all) clusterTitles.set(id, title);
  }
}

export const clusters = new ClusterState();
