import type { PoolChanges, PoolStatus, Worker, WorkerSettings } from '../contract/clusters';
import type { Problem } from '../contract/common';
import type { Hop } from '../platform/connection/program';

/** What the head of a pool knows. */
export interface PoolReport {
  status: PoolStatus;
  /** Those in force, which another computer may have made. */
  settings: { slots: number; roster: WorkerSettings; changedAt: PoolChanges };
  /** What it lacks to use workers, whether or not it has any. */
  headProblem: Problem | null;
  /** Also of a machine that was only probed. */
  about(host: string): Worker;
}

/** Each call first brings the profile's settings to the head, if they are newer than those there. */
export interface WorkerPool {
  report(): Promise<PoolReport>;
  /** Reaches these machines now, and finds out whether they see the folder. */
  probe(hosts: string[], folder: string): Promise<PoolReport>;
  hopTo(worker: string): Hop;
  setPaused(paused: boolean): Promise<void>;
}
