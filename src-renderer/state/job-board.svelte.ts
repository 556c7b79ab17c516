import type { BoardStatus, JobBoardUpdate } from '$contract/api';
import { isWaiting, type Job } from '$contract/jobs';
import { unpackJobs, type PackedJobs } from '$contract/packed-jobs';
import { toProblem } from '$contract/problem';
import { api } from './core';
import { jobNews } from './news';
import { isFresh, notify } from './notifications';
import { sweeps } from './sweeps.svelte';

/** The window's copy of one cluster's jobs, kept up to date from what changed. */
export class JobBoardState {
  jobs = $state.raw<Job[]>([]);
  status = $state.raw<BoardStatus>({ revision: -1, updatedAt: null, refreshing: true, problem: null });
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- only `jobs` is watched
  private readonly byId = new Map<string, Job>();
  private loading = false;

  constructor(private readonly cluster: string) {
    void this.load();
  }

  apply({ changed: packed, removed, ...status }: JobBoardUpdate<PackedJobs>): void {
    if (this.loading || status.revision <= this.status.revision) return;
    if (status.revision > this.status.revision + 1) return void this.load();
    const [before, changed] = [this.jobs, unpackJobs(packed)];
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it lives for one update
    const moved = new Set(changed.filter((job) => !isWaiting(job)).map((job) => job.arrayId ?? job.id));
    const ofMoved = (jobs: Job[]): Job[] => jobs.filter((job) => moved.has(job.arrayId ?? job.id));
    const tellsNews = moved.size > 0 && isFresh(this.status.updatedAt);
    this.status = status;
    for (const id of removed) this.byId.delete(id);
    for (const job of changed) this.byId.set(job.id, job);
    if (changed.length + removed.length > 0) this.jobs = [...this.byId.values()];
    if (tellsNews)
      notify(jobNews(ofMoved(before), ofMoved(this.jobs), sweeps.idsOn(this.cluster)), {
        cluster: this.cluster,
        screen: 'jobs',
      });
  }

  private async load(): Promise<void> {
    this.loading = true;
    try {
      const { jobs, ...status } = await api.watchJobs({ cluster: this.cluster });
      this.byId.clear();
      this.jobs = unpackJobs(jobs);
      for (const job of this.jobs) this.byId.set(job.id, job);
      this.status = status;
    } catch (error) {
      this.status = { ...this.status, refreshing: false, problem: toProblem(error) };
    }
    this.loading = false;
  }
}
