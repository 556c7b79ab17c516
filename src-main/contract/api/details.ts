import { oneLine, cluster, takes, jobId, subject, run, runSubject, sweep } from './call';
import { z } from 'zod';
import type { Efficiency, Explanation, SweepEfficiency } from '../details';
import type { JobFields, LogChunk, LogMatch } from '../jobs';
import type { Resubmission, RunAttempt } from '../sweeps';

const stream = z.enum(['stdout', 'stderr']);

export const DETAIL_CALLS = {
  describeJob: takes({ cluster, job: jobId }).gives<JobFields>(),
  /** The run of a sweep that a job is, if it is one. */
  findRun: takes({ cluster, job: jobId }).gives<{ sweep: string; sweepName: string; index: number } | null>(),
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
  /** With `sweep`, it fails if the id has gone from that sweep to another job. */
  explainJob: takes({ cluster, job: jobId, sweep: sweep.optional() }).gives<Explanation | null>(),
  /** Null for a job that has not ended, or never started. */
  measureJob: takes({ cluster, job: jobId }).gives<Efficiency | null>(),
  planResubmission: takes({ cluster, job: jobId }).gives<Resubmission>(),
  readRunScript: takes(runSubject.shape).gives<string>(),
  listAttempts: takes({ sweep, run }).gives<RunAttempt[]>(),
  rateSweep: takes({ sweep }).gives<SweepEfficiency>(),
};
