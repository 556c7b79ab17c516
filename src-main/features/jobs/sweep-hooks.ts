import type { Job } from '../../contract/jobs';
import type { Cluster } from '../clusters/cluster';
import type { BeforeAction, RequeueCheck } from './job-actions';

/** What listings and actions need to know about the jobs that are runs of a sweep. */
export interface SweepHooks {
  load(): Promise<unknown>;
  withRunNames(cluster: string, jobs: Job[]): Promise<Job[]>;
  runOf(cluster: string, job: Job): Promise<unknown>;
  checkRequeue(cluster: string): RequeueCheck;
  beforeAction(cluster: Cluster): BeforeAction;
}
