import { decodeJobs, hasHistory, jobsSince, mergeInto } from '$contract/history';
import type { HistoryReply } from '$contract/api/jobs';
import type { Job } from '$contract/jobs';
import { epochSeconds, toProblem } from '$contract/common';
import { api } from '../../state/core';

/** The window's copy of one cluster's history, for as long as the screen is open. */
export class PastJobs {
  jobs = $state.raw<Job[]>([]);
  /** The time that the jobs are from. */
  span = $state.raw({ from: epochSeconds(), to: epochSeconds() });
  status = $state.raw<Omit<HistoryReply, 'jobs'>>({ updatedAt: null, warnings: [], problem: null });
  step = $state<'reading' | 'fetching' | 'done'>('reading');
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- only `jobs` is watched
  private readonly records = new Map<string, Job>();
  private sinceSeconds = 0;
  private latest = 0;

  constructor(private readonly cluster: string) {}

  /** Shows what is saved at once, and then adds what the scheduler has beyond that. */
  async load(sinceSeconds = this.sinceSeconds): Promise<void> {
    const [input, request] = [{ cluster: this.cluster, sinceSeconds }, ++this.latest];
    this.sinceSeconds = sinceSeconds;
    try {
      // Also on a refresh, since the command line may have fetched jobs that are then not fetched again.
      this.take(await api.readHistory(input), request);
      if (request !== this.latest) return;
      this.step = 'fetching';
      this.take(await api.fetchHistory(input), request);
    } catch (error) {
      if (request === this.latest) this.status = { ...this.status, problem: toProblem(error) };
    }
    if (request === this.latest) this.step = 'done';
  }

  /** Takes the jobs that a poll found changed. */
  note(changed: Job[]): void {
    const jobs = changed.filter(hasHistory);
    mergeInto(this.records, jobs);
    if (jobs.length > 0 && this.step !== 'reading') this.publish();
  }

  private take({ jobs, ...status }: HistoryReply, request: number): void {
    const news = decodeJobs(jobs);
    mergeInto(this.records, news);
    if (request === this.latest) this.status = status;
    if (news.length > 0 || this.step !== 'fetching') this.publish();
  }

  private publish(): void {
    const to = epochSeconds();
    this.span = { from: to - this.sinceSeconds, to };
    this.jobs = jobsSince(this.records, this.span.from);
  }
}
