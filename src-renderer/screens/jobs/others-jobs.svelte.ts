import { unpackJobs, type Job, type Whose } from '$contract/jobs';
import { epochSeconds, toProblem, type Problem } from '$contract/common';
import { api } from '../../state/core';

/** The jobs of named users or everyone, kept up to date from what changed. */
export class OthersJobs {
  jobs = $state.raw<Job[]>([]);
  status = $state.raw<{ updatedAt: number | null; problem: Problem | null }>({ updatedAt: null, problem: null });
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- only `jobs` is watched
  private readonly byId = new Map<string, Job>();
  private listing: string | null = null;
  /** The poll of the user's own jobs that it last went along with. */
  private followed: number | null | undefined;
  private reading = Promise.resolve();

  constructor(
    private readonly cluster: string,
    readonly users: Whose,
  ) {}

  /** Lists them once for each poll, so that they cost one command more and keep the profile's pace. */
  follow(polledAt: number | null): void {
    if (polledAt === this.followed && !this.status.problem) return;
    this.followed = polledAt;
    this.reading = this.reading.then(() => this.read());
  }

  private async read(): Promise<void> {
    try {
      const found = await api.listJobsOf({ cluster: this.cluster, users: this.users, since: this.listing });
      if (found.isWhole) this.byId.clear();
      for (const id of found.removed) this.byId.delete(id);
      for (const job of unpackJobs(found.changed)) this.byId.set(job.id, job);
      [this.jobs, this.listing] = [[...this.byId.values()], found.listing];
      this.status = { updatedAt: epochSeconds(), problem: null };
    } catch (error) {
      this.status = { ...this.status, problem: toProblem(error) };
    }
  }
}
