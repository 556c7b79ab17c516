import { quote } from '../../connection/quote';
import type { Shell } from '../../connection/shell';
import type { Job } from '../../contract/jobs';
import type { Usage } from '../scheduler';
import { runSlurm } from './command';
import { NO_ACCOUNTING } from './sacct';
import { isSideStep } from './sampling';

export function bytesOf(text = ''): number {
  const [, amount, unit = ''] = /^([\d.]+)([KMGTP]?)$/.exec(text) ?? [];
  return Number(amount ?? 0) * 1024 ** (unit ? 'KMGTP'.indexOf(unit) + 1 : 0);
}

/** `[[days-]hours:]minutes:seconds.fraction` */
export function cpuSecondsOf(text: string): number {
  const parts = text.split(/[-:]/).map(Number).reverse();
  return [1, 60, 3600, 86400].reduce((sum, unit, place) => sum + unit * (parts[place] ?? 0), 0);
}

/** As seff has it: CPU time summed over the steps, and the memory of the largest. Its true total is recorded from 24.11. */
export function parseUsage(output: string, hasTotals: boolean): Map<string, Usage> {
  const usages = new Map<string, Usage>();
  for (const line of output.split('\n')) {
    const [step = '', cpu = '', rss, count, totals = '', name] = line.split('|');
    const [, id] = /^(\d[^.]*)\.\S+$/.exec(step) ?? [];
    if (id === undefined || isSideStep(name)) continue;
    const [tasks, total] = [Number(count) || 1, hasTotals ? bytesOf(/\bmem=([^,]+)/.exec(totals)?.[1]) : 0];
    const bytes = total || bytesOf(rss) * tasks;
    const before = usages.get(id) ?? { cpuSeconds: 0, peakBytes: null, isEstimate: false };
    usages.set(id, {
      ...(bytes > (before.peakBytes ?? 0) ? { peakBytes: bytes, isEstimate: !total && tasks > 1 } : before),
      cpuSeconds: (before.cpuSeconds ?? 0) + cpuSecondsOf(cpu),
    });
  }
  return usages;
}

export async function readUsage(shell: Shell, jobs: Job[], version: string | null): Promise<Map<string, Usage>> {
  const ids = new Set(jobs.map((job) => (jobs.length > 1 ? (job.arrayId ?? job.id) : job.id)));
  const script = `sacct --noheader --parsable2 --noconvert --allusers --jobs=${quote([...ids].join())} --format=JobID,TotalCPU,MaxRSS,NTasks,TRESUsageInTot,JobName`;
  const output = await runSlurm(shell, { label: 'Reading what was used', script }, NO_ACCOUNTING);
  return parseUsage(output ?? '', parseFloat(version ?? '0') >= 24.11);
}
