import { quote } from '../../connection/quote';
import type { Shell } from '../../connection/shell';
import type { Job } from '../../contract/jobs';
import type { Usage } from '../scheduler';
import { runSlurm } from './command';
import { NO_ACCOUNTING } from './sacct';

function bytesOf(text = ''): number {
  const [, amount, unit = ''] = /^([\d.]+)([KMGTP]?)$/.exec(text) ?? [];
  return Number(amount ?? 0) * 1024 ** (unit ? 'KMGTP'.indexOf(unit) + 1 : 0);
}

/** `[[days-]hours:]minutes:seconds.fraction` */
function cpuSecondsOf(text: string): number {
  const parts = text.split(/[-:]/).map(Number).reverse();
  return [1, 60, 3600, 86400].reduce((sum, unit, place) => sum + unit * (parts[place] ?? 0), 0);
}

/** As seff has it: CPU time summed over the steps, and the memory of the largest. Its true total is recorded from 24.11. */
export function parseUsage(output: string, hasTotals: boolean): Usage | null {
  const rows = output.split('\n').map((line) => line.split('|'));
  const steps = rows.flatMap(([id = '', cpu = '', rss, count, totals = '']) => {
    const [tasks, total] = [Number(count) || 1, hasTotals ? bytesOf(/\bmem=([^,]+)/.exec(totals)?.[1]) : 0];
    return /^\d\S*\.\S+$/.test(id)
      ? { cpuSeconds: cpuSecondsOf(cpu), bytes: total || bytesOf(rss) * tasks, isEstimate: !total && tasks > 1 }
      : [];
  });
  const [largest] = [...steps].sort((a, b) => b.bytes - a.bytes);
  if (!largest) return null;
  return {
    cpuSeconds: steps.reduce((sum, step) => sum + step.cpuSeconds, 0),
    peakBytes: largest.bytes || null,
    isEstimate: largest.isEstimate,
  };
}

export async function readUsage(shell: Shell, job: Job, version: string | null): Promise<Usage | null> {
  const script = `sacct --noheader --parsable2 --noconvert --allusers --jobs=${quote(job.id)} --format=JobID,TotalCPU,MaxRSS,NTasks,TRESUsageInTot`;
  const output = await runSlurm(shell, { label: `Reading the usage of job ${job.id}`, script }, NO_ACCOUNTING);
  return parseUsage(output ?? '', parseFloat(version ?? '0') >= 24.11);
}
