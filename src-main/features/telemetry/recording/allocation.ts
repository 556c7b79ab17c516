import type { Job } from '../../../contract/jobs';
import type { Run } from '../../../contract/sweeps';
import type { Allocation } from '../../../contract/telemetry';

/** The scheduler may have forgotten a run's job, and the run may know of its end first. */
export function allocationOf(job: Job | null, run: Run | null): Allocation {
  const nodes = job?.nodes.length || run?.nodes.length || 1;
  return {
    nodes,
    cpus: job?.cpus ?? null,
    gpus: job?.gpus ?? 0,
    memoryBytesPerNode: job?.memoryBytes ? job.memoryBytes / nodes : null,
    timeLimitSeconds: job?.timeLimitSeconds ?? null,
    startedAt: run?.startedAt ?? job?.startedAt ?? null,
    isLive: !job?.ended && !run?.ended,
  };
}
