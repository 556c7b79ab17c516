import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { Job } from '../../contract/jobs';
import type { Usage } from '../scheduler';
import { runSlurm } from './command';
import { NO_ACCOUNTING } from './sacct';
import { isSideStep } from './sampling';

/** How a site measures its jobs. */
export interface Gathering {
  /** Whether a step's true total of memory is recorded, as it is from 24.11. */
  hasTotals: boolean;
  /** Between two samples of memory; Infinity if it is never sampled. */
  intervalSeconds: number;
}

interface Step {
  isScript: boolean;
  tasks: number;
  cpuSeconds: number;
  /** Null if nothing was gathered, as where a site has no JobAcctGather plugin. */
  bytes: number | null;
  isEstimate: boolean;
  start: number;
  end: number;
}

export function bytesOf(text = ''): number {
  const [, amount, unit = ''] = /^([\d.]+)([KMGTP]?)$/.exec(text) ?? [];
  return Number(amount ?? 0) * 1024 ** (unit ? 'KMGTP'.indexOf(unit) + 1 : 0);
}

/** `[[days-]hours:]minutes:seconds.fraction` */
export function cpuSecondsOf(text: string): number {
  const parts = text.split(/[-:]/).map(Number).reverse();
  return [1, 60, 3600, 86400].reduce((sum, unit, index) => sum + unit * (parts[index] ?? 0), 0);
}

/** The largest step's peak stands for the job's only if its steps ran in turn, and nearly all its time was sampled. */
function isPeakReliable(steps: Step[], intervalSeconds: number): boolean {
  const secondsOf = ({ start, end }: Step): number => end - start;
  const longest = steps.reduce((most, step) => Math.max(most, secondsOf(step)), 0);
  const unsampled = steps.map(secondsOf).reduce((sum, span) => sum + (span < 2 * intervalSeconds ? span : 0), 0);
  const launched = steps.filter(({ isScript }) => !isScript).sort((a, b) => a.start - b.start);
  return unsampled < longest / 10 && launched.every(({ start }, index) => start >= (launched[index - 1]?.end ?? 0));
}

/** As seff has it: CPU time summed over the steps, and the memory of the largest. */
function usageOf(steps: Step[], { intervalSeconds }: Gathering): Usage {
  const largest = steps.reduce((most, step) => ((step.bytes ?? 0) > (most.bytes ?? 0) ? step : most));
  const cpuSeconds = steps.reduce((sum, step) => sum + step.cpuSeconds, 0);
  // A step is sampled as it starts, before its program has taken any memory.
  const wasSampled = steps.some(({ start, end }) => end - start >= intervalSeconds);
  return {
    cpuSeconds: cpuSeconds > 0 || steps.some(({ bytes }) => bytes !== null) ? cpuSeconds : null,
    peakBytes: (wasSampled && largest.bytes) || null,
    isEstimate: largest.isEstimate,
    isPeakReliable: isPeakReliable(steps, intervalSeconds),
    isCpuReliable: steps.every(({ tasks }) => tasks === 1),
  };
}

export function parseUsage(output: string, gathering: Gathering): Map<string, Usage> {
  const jobs = new Map<string, Step[]>();
  for (const line of output.split('\n')) {
    const [step = '', cpu = '', rss = '', count, totals = '', start, end, name] = line.split('|');
    const [, id, kind = ''] = /^(\d[^.]*)\.(\S+)$/.exec(step) ?? [];
    if (id === undefined || isSideStep(name)) continue;
    const tasks = Number(count) || 1;
    const total = gathering.hasTotals ? bytesOf(/\bmem=([^,]+)/.exec(totals)?.[1]) : 0;
    const steps = jobs.get(id) ?? [];
    jobs.set(id, steps);
    steps.push({
      isScript: kind === 'batch' || kind === 'extern',
      tasks: kind === 'extern' ? 1 : tasks,
      cpuSeconds: cpuSecondsOf(cpu),
      bytes: total || (rss === '' ? null : bytesOf(rss) * tasks),
      isEstimate: !total && tasks > 1,
      start: Number(start),
      end: Number(end) || Number(start),
    });
  }
  return new Map([...jobs].map(([id, steps]) => [id, usageOf(steps, gathering)]));
}

export async function readUsage(shell: Shell, jobs: Job[], gathering: Gathering | null): Promise<Map<string, Usage>> {
  if (gathering === null) return new Map();
  const ids = new Set(jobs.map((job) => (jobs.length > 1 ? (job.arrayId ?? job.id) : job.id)));
  const script = `sacct --noheader --parsable2 --noconvert --allusers --jobs=${quote([...ids].join())} --format=JobID,TotalCPU,MaxRSS,NTasks,TRESUsageInTot,Start,End,JobName`;
  return parseUsage(
    (await runSlurm(shell, { label: 'Reading what was used', script }, NO_ACCOUNTING)) ?? '',
    gathering,
  );
}
