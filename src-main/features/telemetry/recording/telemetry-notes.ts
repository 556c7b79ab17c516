import type { Job } from '../../../contract/jobs';
import type { Allocation, Telemetry, TelemetryStream } from '../../../contract/telemetry';
import { formatBytes, formatDuration } from '../../../contract/common';
import type { Usage } from '../../../schedulers/scheduler';
import { bestUsage, efficiencyOf } from '../../details/efficiency';

/** By then every node's sampler has had the time to start. */
const STARTING_SECONDS = 6;

/** What the sampler should have recorded, and has not. */
export function omissionsIn(streams: TelemetryStream[], { nodes, gpus }: Allocation): string[] {
  if (streams.every(({ durationSeconds }) => durationSeconds < STARTING_SECONDS)) return [];
  const sampled = streams.filter(({ kind }) => kind === 'cpu').length;
  const lacksGpus = gpus > 0 && !streams.some(({ kind }) => kind === 'gpu');
  return [
    ...(sampled < nodes ? [`Only ${sampled} of ${nodes} nodes had a sampler. It could not start on the others.`] : []),
    ...(lacksGpus ? ["nvidia-smi and amd-smi showed no GPU that could be told to be the job's."] : []),
  ];
}

type Facts = Record<'isOwn' | 'isRun' | 'isBatchScript' | 'hasStarted' | 'hasBegun' | 'isLive', boolean>;

export function whyNoSamples({ isOwn, isRun, isBatchScript, hasStarted, hasBegun, isLive }: Facts): string {
  if (!hasStarted) return isLive ? 'It has not started yet.' : 'It never started.';
  if (!isOwn) return "Another user's job cannot be recorded.";
  if (hasBegun) return isLive ? 'The first sample is on its way.' : 'It ended before the first sample.';
  if (isRun) return isLive ? 'It has no samples yet, or its sweep has telemetry off.' : 'It was run without telemetry.';
  if (isBatchScript)
    return `It was submitted as it is, without a sampler, so ${isLive ? 'nothing records it yet' : 'nothing recorded it'}.`;
  return `Jobdeck did not submit this job, so ${isLive ? 'nothing records it' : 'nothing recorded it'}.`;
}

/** What accounting says of a job that has ended. */
export function totalsOf(job: Job, usage: Usage | undefined): Telemetry['totals'] {
  const used = efficiencyOf(job, bestUsage(usage));
  if (!used) return [];
  const { cpu, memory, time } = used;
  const of = (share: number | null, whole: string): string =>
    share === null ? '' : ` (${Math.round(share * 100)} % of ${whole})`;
  const totals: Telemetry['totals'] = [['Run time', formatDuration(time.usedSeconds) + of(time.share, 'the limit')]];
  if (cpu.usedSeconds !== null) totals.push(['CPU time', formatDuration(cpu.usedSeconds) + of(cpu.share, 'its cores')]);
  if (memory.peakBytes !== null) {
    const peak = `${memory.isEstimate ? 'about ' : ''}${formatBytes(memory.peakBytes)}`;
    totals.push(['Peak memory', peak + of(memory.share, 'the request')]);
  }
  return totals;
}
