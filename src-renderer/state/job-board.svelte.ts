import type { JobBoard, JobBoardUpdate } from '$contract/api';
import type { Job } from '$contract/jobs';
import { toProblem } from '$contract/problem';
import { api } from './core';
import { jobNews } from './news';
import { isFresh, notify } from './notifications';
import { sweeps } from './sweeps.svelte';

/** The window's copy of one cluster's jobs, kept up to date from what changed. */
export class JobBoardState {
  jobs = $state.raw<Job[]>([]);
  status = $state.raw<Omit<JobBoard, 'jobs'>>({ revision: -1, updatedAt: null, refreshing: true, problem: null });
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- only `jobs` is watched
  private readonly byId = new Map<string, Job>();
  private loading = false;

  constructor(private readonly cluster: string) {
    void this.load();
  }

  apply({ changed, removed, ...status }: JobBoardUpdate): void {
    if (this.loading || status.revision <= this.status.revision) return;
    if (status.revision > this.status.revision + 1) return void this.load();
    const [before, tellsNews] = [this.jobs, changed.length > 0 && isFresh(this.status.updatedAt)];
    this.status = status;
    for (const id of removed) this.byId.delete(id);
    for (const job of changed) this.byId.set(job.id, job);
    if (changed.length + removed.length > 0) this.jobs = [...this.byId.values()];
    if (tellsNews)
      notify(jobNews(before, this.jobs, sweeps.idsOn(this.cluster)), { cluster: this.cluster, screen: 'jobs' });
  }

  private async load(): Promise<void> {
    this.loading = true;
    try {
      const { jobs, ...status } = await api.watchJobs({ cluster: this.cluster });
      this.byId.clear();
      for (const job of jobs) this.byId.set(job.id, job);
      this.jobs = jobs;
      this.status = status;
    } catch (error) {
      this.status = { ...this.status, refreshing: false, problem: toProblem(error) };
    }
    this.loading = false;
  }
}
