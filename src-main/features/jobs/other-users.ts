import { randomUUID } from 'node:crypto';
import type { Cluster } from '../clusters/cluster';
import type { CallOutput } from '../../contract/api/calls';
import { changesBetween, packJobs, type Job, type Whose } from '../../contract/jobs';

/** The queue of named users or of everyone. The last listing is kept, so that the next can be given as its changes. */
export class OtherUsers {
  private readonly last = new WeakMap<Cluster, { listing: string; jobs: ReadonlyMap<string, Job> }>();

  async list(cluster: Cluster, users: Whose, since: string | null): Promise<CallOutput<'listJobsOf'>> {
    const jobs = new Map((await (await cluster.scheduler()).queue({ users })).map((job) => [job.id, job]));
    const last = this.last.get(cluster);
    const before = last?.listing === since ? last.jobs : null;
    const listing = randomUUID();
    this.last.set(cluster, { listing, jobs });
    const { changed, removed } = changesBetween(before ?? new Map(), jobs);
    return { listing, isWhole: before === null, changed: packJobs(changed), removed };
  }
}
