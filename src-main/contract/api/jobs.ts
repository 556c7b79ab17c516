import { z } from 'zod';
import { cluster, jobId, subject, takes, userName, whose } from './call';
import type { Efficiency, Explanation } from '../details/explanation';
import type { PropertyNames } from '../nodes/job-properties';
import { JOB_ACTIONS, type Job, type JobFields, type LogChunk, type LogMatch } from '../jobs/jobs';
import type { Properties } from '../nodes/nodes';
import type { PackedJobs } from '../jobs/packed-jobs';
import type { Problem } from '../common/problem';

/** How up to date the user's own jobs on one cluster are. */
export interface BoardStatus {
  /** Counts the updates, so that a client can tell that it missed one. */
  revision: number;
  /** When the scheduler last answered, by this computer's clock; null if it never has. */
  updatedAt: number | null;
  /** The time on the cluster as this was sent. It is read only once a job is being preempted. */
  clusterTime: number | null;
  refreshing: boolean;
  /** Why the latest poll failed. */
  problem: Problem | null;
}

export interface JobBoardUpdate<Jobs = Job[]> extends BoardStatus {
  cluster: string;
  changed: Jobs;
  removed: string[];
}

const oneLine = z.string().regex(/^.+$/, 'must be one line');
const stream = z.enum(['stdout', 'stderr']);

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
  describeJob: takes({ cluster, job: jobId }).gives<JobFields>(),
  /** The run of a sweep that a job is, if it is one. */
  findRun: takes({ cluster, job: jobId }).gives<{ sweep: string; sweepName: string; index: number } | null>(),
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
  /** Changes those that wait, and gives their number. */
  editJobs: takes({
    cluster,
    ids: z.array(jobId).min(1),
    name: oneLine.optional(),
    partition: oneLine.optional(),
    time: z.string().trim().optional(),
  }).gives<number>(),
  /** Without `from`, reads the end of the log. */
  readLog: takes({
    subject,
    stream,
    from: z.int().min(0).optional(),
    bytes: z
      .int()
      .min(1)
      .max(2 ** 21)
      .optional(),
  }).gives<LogChunk>(),
  searchLog: takes({ subject, stream, text: oneLine }).gives<LogMatch[]>(),
  /** Null for a job that neither waits nor has failed. */
  explainJob: takes({ cluster, job: jobId }).gives<Explanation | null>(),
  /** Null for a job that has not ended, or never started. */
  measureJob: takes({ cluster, job: jobId }).gives<Efficiency | null>(),
};
