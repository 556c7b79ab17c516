import { isWaiting, unpackJobs } from '$contract/jobs';
import type { BoardStatus, Job, JobBoardUpdate, PackedJobs } from '$contract/jobs';
import { toProblem } from '$contract/common';
import { api } from './core';
import { graceNews, jobNews, requeueNews } from './news';
import { isFresh, notify } from './notifications';
import { PreemptionState } from './preemption.svelte';
import { sweeps } from './sweeps.svelte';

/** The window's copy of one cluster's jobs, kept up to date from what changed. */
export class JobBoardState {
  jobs = $state.raw<Job[]>([]);
  status = $state.raw<BoardStatus>({
    revision: -1,
    updatedAt: null,
    clusterTime: null,
    user: null,
    refreshing: true,
    problem: null,
  });
  readonly preemption: PreemptionState;
  /** Resolves once the jobs that the core already knows are here. */
  readonly loaded: Promise<void>;
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- only `jobs` is watched
  private readonly byId = new Map<string, Job>();
  private loading = false;

  constructor(private readonly cluster: string) {
    this.preemption = new PreemptionState(cluster);
    this.loaded = this.load();
  }

  apply({ changed: packed, removed, ...status }: JobBoardUpdate<PackedJobs>): void {
    if (this.loading || status.revision <= this.status.revision) return;
    if (status.revision > this.status.revision + 1) return void this.load();
    const [before, changed] = [this.jobs, unpackJobs(packed)];
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it lives for one update
    const moved = new Set(changed.filter((job) => !isWaiting(job)).map((job) => job.arrayId ?? job.id));
    const ofMoved = (jobs: Job[]): Job[] => jobs.filter((job) => moved.has(job.arrayId ?? job.id));
    const tellsNews = moved.size > 0 && isFresh(this.status.updatedAt);
    const warned = changed.filter((job) => job.grace && !this.byId.get(job.id)?.grace);
    const requeues = isFresh(this.status.updatedAt) ? requeueNews(changed, (id) => this.byId.get(id)) : [];
    this.status = status;
    for (const id of removed) this.byId.delete(id);
    for (const job of changed) this.byId.set(job.id, job);
    if (changed.length + removed.length > 0) this.jobs = [...this.byId.values()];
    this.followPreemption();
    const news = [
      ...graceNews(warned, (job) => this.preemption.secondsLeft(job)),
      ...requeues,
      ...(tellsNews ? jobNews(ofMoved(before), ofMoved(this.jobs), sweeps.idsOn(this.cluster)) : []),
    ];
    notify(news, { cluster: this.cluster, screen: 'jobs' });
  }

  /** As of `jobs`. */
  find(id: string | null): Job | undefined {
    return this.jobs.length > 0 ? this.byId.get(id ?? '') : undefined;
  }

  /** The rules are read along with a poll, and only while there is a job that they bear on. */
  private followPreemption(): void {
    const { clusterTime, refreshing, problem, updatedAt } = this.status;
    this.preemption.setClock(clusterTime);
    if (!refreshing && !problem && isFresh(updatedAt) && this.jobs.some((job) => !job.ended))
      this.preemption.loadIfDue();
  }

  private async load(): Promise<void> {
    this.loading = true;
    try {
      const { jobs, ...status } = await api.watchJobs({ cluster: this.cluster });
      this.byId.clear();
      this.jobs = unpackJobs(jobs);
      for (const job of this.jobs) this.byId.set(job.id, job);
      this.status = status;
      this.followPreemption();
    } catch (error) {
      this.status = { ...this.status, refreshing: false, problem: toProblem(error) };
    }
    this.loading = false;
  }
}
