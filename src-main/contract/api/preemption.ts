import type {
  JobPreemption,
  PreemptionCandidates,
  PreemptionShare,
  SeenPolicy,
  SweepPreemption,
  Verdict,
} from '../preemption';
import { z } from 'zod';
import { cluster, jobId, sweep, takes } from './call';
import type { Reading } from '../common';

export const PREEMPTION_CALLS = {
  /** Without `fresh`, a recent answer is given again. */
  readPreemption: takes({ cluster, fresh: z.boolean().optional() }).gives<Reading<SeenPolicy>>(),
  /** With `sweep`, it fails if the id has gone from that sweep to another job. */
  readJobPreemption: takes({ cluster, job: jobId, sweep: sweep.optional() }).gives<JobPreemption>(),
  judgePreemption: takes({ cluster, preemptor: jobId, victim: jobId }).gives<Verdict>(),
  /** Lists every user's jobs. Without a job, it gives the threats to all that the user has running. */
  findCandidates: takes({ cluster, job: jobId.optional() }).gives<PreemptionCandidates>(),
  measureSweepPreemption: takes({ sweep }).gives<SweepPreemption>(),
  measurePreemptionShares: takes({ cluster }).gives<{ shares: PreemptionShare[]; warnings: string[] }>(),
};
