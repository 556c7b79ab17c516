import type { Efficiency } from '../../contract/details';
import type { Job } from '../../contract/jobs';
import type { RunState } from '../../contract/sweeps';
import { formatDuration } from '../../contract/common';
import type { Usage } from '../../schedulers/scheduler';

/** A request is called too large only if less than this share of it was used. */
const WASTEFUL = 0.5;
const HEADROOM = { memory: 1.25, time: 1.5, cpus: 1.25 };
const LEAST_SECONDS = 300;
/** A shorter job has done little but start. */
const TELLING_SECONDS = 10;

/** A job or a run. */
type Rated = Pick<
  Job,
  'ended' | 'startedAt' | 'elapsedSeconds' | 'timeLimitSeconds' | 'nodes' | 'cpus' | 'memoryBytes'
> & { state: RunState };

/** From the scheduler's accounting, and where that has nothing or too little, from the run's own samples. */
export function bestUsage(recorded: Usage | undefined, sampled?: Usage): Usage {
  const isBetter =
    recorded?.peakBytes == null || (!recorded.isPeakReliable && (sampled?.peakBytes ?? 0) > recorded.peakBytes);
  const { peakBytes = null, isEstimate = false, isPeakReliable = false } = (isBetter ? sampled : recorded) ?? {};
  const { cpuSeconds = null, isCpuReliable = false } = (recorded?.cpuSeconds == null ? sampled : recorded) ?? {};
  return { cpuSeconds, peakBytes, isEstimate, isPeakReliable, isCpuReliable };
}

function spellMemory(bytes: number): string {
  return bytes > 2 ** 30 ? `${Math.ceil(bytes / 2 ** 30)}G` : `${Math.ceil(bytes / 2 ** 20 / 100) * 100}M`;
}

function suggestionFor(
  job: Rated,
  { cpu, memory, time }: Omit<Efficiency, 'suggested'>,
  usage: Usage,
): Efficiency['suggested'] {
  const nodes = Math.max(1, job.nodes.length);
  if (job.state === 'timeout' && job.timeLimitSeconds) return { time: formatDuration(2 * job.timeLimitSeconds) };
  // Without cgroups, Slurm calls a job that it killed for its memory failed or cancelled.
  const passedLimit = job.state !== 'completed' && !memory.isEstimate && (memory.share ?? 0) > 1;
  if ((job.state === 'out-of-memory' || passedLimit) && job.memoryBytes)
    return { memory: spellMemory((2 * job.memoryBytes) / nodes) };
  // A job that broke off has not shown what it needs.
  if (job.state !== 'completed' || time.usedSeconds < TELLING_SECONDS) return {};
  const isWasteful = (share: number | null): boolean => share !== null && share < WASTEFUL;
  const seconds = Math.max(LEAST_SECONDS, Math.ceil((time.usedSeconds * HEADROOM.time) / 60) * 60);
  // The request is per node, and one node may have held nearly all of the peak.
  const bytes = (memory.peakBytes ?? 0) * HEADROOM.memory;
  const memoryShare = usage.isPeakReliable && memory.share !== null ? memory.share * nodes : null;
  const cpus = Math.max(1, Math.ceil((cpu.share ?? 1) * (job.cpus ?? 1) * HEADROOM.cpus));
  return {
    // With several tasks, fewer CPUs would be another way of running the program.
    ...(isWasteful(cpu.share) &&
      usage.isCpuReliable &&
      nodes === 1 &&
      cpus < (job.cpus ?? 0) && { cpus: String(cpus) }),
    ...(isWasteful(memoryShare) && (job.memoryBytes ?? 0) / nodes > 2 ** 28 && { memory: spellMemory(bytes) }),
    ...(isWasteful(time.share) && seconds < (job.timeLimitSeconds ?? 0) && { time: formatDuration(seconds) }),
  };
}

/** Null for a job that has not ended, or never started. */
export function efficiencyOf(job: Rated, usage: Usage): Efficiency | null {
  const { cpuSeconds, peakBytes, isEstimate } = usage;
  if (!job.ended || job.startedAt === null) return null;
  const usedSeconds = job.elapsedSeconds ?? 0;
  const share = (used: number | null, given: number | null): number | null =>
    used === null || !given ? null : used / given;
  const used = {
    cpu: {
      usedSeconds: cpuSeconds,
      share: usedSeconds === 0 && cpuSeconds !== null ? 0 : share(cpuSeconds, usedSeconds * (job.cpus ?? 0)),
    },
    memory: { peakBytes, share: share(peakBytes, job.memoryBytes), isEstimate },
    time: { usedSeconds, share: share(usedSeconds, job.timeLimitSeconds) },
  };
  return { ...used, suggested: suggestionFor(job, used, usage) };
}
