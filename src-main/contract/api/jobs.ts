import { JOB_ACTIONS, userName, whose, type BoardStatus, type Job, type PackedJobs } from '../jobs';
import { oneLine, cluster, takes, jobId } from './call';
import { z } from 'zod';
import type { Problem } from '../common';
import type { Properties, PropertyNames } from '../nodes';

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

export const JOB_CALLS = {
  /** Starts to poll the cluster, and gives what is known so far. */
  watchJobs: takes({ cluster }).gives<BoardStatus & { jobs: PackedJobs }>(),
  /** The queue of these users, as its changes from the listing `since` if that was the last, and else whole. */
  listJobsOf: takes({ cluster, users: whose, since: z.string().nullable() }).gives<{
    listing: string;
    isWhole: boolean;
    changed: PackedJobs;
    removed: string[];
  }>(),
  refresh: takes({ cluster }).gives<null>(),
  setVisible: takes({ visible: z.boolean() }).gives<null>(),
  queryJobs: takes({
    cluster,
    users: z.array(userName).default([]),
    ids: z.array(jobId).default([]),
    arrayIds: z.array(jobId).default([]),
    allUsers: z.boolean().default(false),
    sinceSeconds: z.int().min(1).optional(),
    properties: z.array(z.string()).default([]),
  }).gives<{ jobs: Job[]; warnings: string[] }>(),
  /** What a job table can show, and the properties at these placements of jobs. */
  readProperties: takes({
    cluster,
    names: z.array(z.string()).default([]),
    placements: z.array(z.string()).default([]),
  }).gives<{
    known: PropertyNames;
    byPlacement: Record<string, Properties>;
  }>(),
  /** An id that names both a task and its array means the task, unless `asArrays` is set. */
  actOnJobs: takes({
    cluster,
    action: z.enum(JOB_ACTIONS),
    ids: z.array(jobId).min(1),
    asArrays: z.boolean().default(false),
  }).gives<{
    /** How many jobs and array tasks it applied to. */
    count: number;
    warnings: string[];
  }>(),
  /** Requeues those of these jobs or arrays of which there is still no news, and gives their number. */
  runElsewhere: takes({ cluster, ids: z.array(jobId).min(1) }).gives<number>(),
  /** Changes those that wait, and gives their number. */
  editJobs: takes({
    cluster,
    ids: z.array(jobId).min(1),
    name: oneLine.optional(),
    partition: oneLine.optional(),
    time: z.string().trim().optional(),
  }).gives<number>(),

  /** The user's jobs of this span that are known here, without touching the cluster. */
  readHistory: takes(span).gives<HistoryReply>(),
  /** Asks the scheduler for the parts of the span that it was not asked for before, and gives only those jobs. */
  fetchHistory: takes(span).gives<HistoryReply>(),
};
