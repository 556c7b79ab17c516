import type { Cluster } from '../clusters/cluster';
import type { ClusterRegistry } from '../clusters/registry';
import type { Handlers } from '../contract/api';
import type { HISTORY_CALLS } from '../contract/history-calls';
import type { Job } from '../contract/jobs';

/** The user's past jobs on each cluster. */
export class Histories {
  readonly handlers: Pick<Handlers, keyof typeof HISTORY_CALLS> = {};

  constructor(
    readonly home: string,
    readonly clusters: ClusterRegistry,
    readonly withRunNames: (cluster: string, jobs: Job[]) => Promise<Job[]>,
  ) {}

  /** Takes the user's jobs that a poll found new or changed. */
  note(_cluster: string, _changed: Job[]): void {}

  /** A job that the scheduler has forgotten. */
  find(_cluster: Cluster, _id: string): Promise<Job | undefined> {
    return Promise.resolve(undefined);
  }

  /** Finishes pending writes. */
  close(): Promise<void> {
    return Promise.resolve();
  }
}
