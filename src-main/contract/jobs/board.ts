import type { Problem } from '../common';
import type { Job } from './jobs';

/** How up to date the user's own jobs on one cluster are. */
export interface BoardStatus {
  /** Counts the updates, so that a client can tell that it missed one. */
  revision: number;
  /** When the scheduler last answered, by this computer's clock; null if it never has. */
  updatedAt: number | null;
  /** The time on the cluster as this was sent. It is read only once a job is being preempted. */
  clusterTime: number | null;
  /** Whose jobs they are; null until the first poll. */
  user: string | null;
  refreshing: boolean;
  /** Why the latest poll failed. */
  problem: Problem | null;
}

export interface JobBoardUpdate<Jobs = Job[]> extends BoardStatus {
  cluster: string;
  changed: Jobs;
  removed: string[];
}
