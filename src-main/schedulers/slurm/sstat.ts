import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { Job } from '../../contract/jobs';
import type { StepCounters } from '../scheduler';
import { runSlurm } from './command';
import { rawIdOf } from './sampling';
import { bytesOf, cpuSecondsOf } from './usage';

/** The totals over each step's tasks, as in `7.batch|cpu=00:00:02,fs/disk=88236,mem=220880K,...|fs/disk=1`. */
export function parseSstat(output: string): StepCounters[] {
  return [...output.matchAll(/^\d[^.|]*\.([\w+]+)\|([^|]*)\|([^|]*)$/gm)].flatMap(([, step = '', inward, outward]) => {
    const valueIn = (list = '', name: string): string | undefined =>
      new RegExp(`(?:^|,)${name}=([^,]+)`).exec(list)?.[1];
    const cpu = valueIn(inward, 'cpu');
    if (cpu === undefined || step === 'extern') return [];
    return {
      step,
      cpuSeconds: cpuSecondsOf(cpu),
      rssBytes: bytesOf(valueIn(inward, 'mem')),
      virtualBytes: bytesOf(valueIn(inward, 'vmem')),
      pageFaults: bytesOf(valueIn(inward, 'pages')),
      readBytes: bytesOf(valueIn(inward, 'fs/disk')),
      writeBytes: bytesOf(valueIn(outward, 'fs/disk')),
    };
  });
}

export async function sstat(shell: Shell, job: Job): Promise<StepCounters[]> {
  const script = `sstat --allsteps --noheader --parsable2 --noconvert --jobs=${quote(rawIdOf(job))} --format=JobID,TRESUsageInTot,TRESUsageOutTot`;
  const output = await runSlurm(shell, { label: 'Asking sstat', script }, /no steps running|Invalid job id/i);
  return parseSstat(output ?? '');
}
