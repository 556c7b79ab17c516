import { z } from 'zod';
import { cluster, takes } from './call';
import type { Problem } from '../common/problem';

export const LONGEST_SPAN_SECONDS = 3660 * 86400;

export interface HistoryReply {
  /** To be merged into those that the caller has. As text, which crosses between processes fastest. */
  jobs: string;
  /** When the scheduler was last asked; null if it never was. */
  updatedAt: number | null;
  /** Why some jobs of the span may be missing. */
  warnings: string[];
  /** Why the history could not be read or saved. The jobs are then those that could be had. */
  problem: Problem | null;
}

const span = { cluster, sinceSeconds: z.int().min(1).max(LONGEST_SPAN_SECONDS, 'must be ten years at most') };

export const HISTORY_CALLS = {
  /** The user's jobs of this span that are known here, without touching the cluster. */
  readHistory: takes(span).gives<HistoryReply>(),
  /** Asks the scheduler for the parts of the span that it was not asked for before, and gives only those jobs. */
  fetchHistory: takes(span).gives<HistoryReply>(),
};
