import type { Job } from '../contract/jobs';
import type { Run } from '../contract/sweeps';
import type { SweepRecord } from './sweep-record';

/** Schedulers reuse ids, so it takes the name of an array to tell whose it is. */
export const isNamedFor = (job: Job, sweepId: string): boolean =>
  job.name === sweepId || job.name.startsWith(`${sweepId}.`);

/** Gives what finds the run that a job is any attempt of, and whether a retry has replaced that job. */
export function runsOfJobs(
  sweep: SweepRecord,
  firstIndex: number,
): (job: Job) => { run: Run; isReplaced: boolean } | undefined {
  const places = new Map<string, number>();
  const lastArrays = new Map<number, string>();
  for (const { arrayId, runs, jobIds } of sweep.arrays) {
    runs.forEach((index, task) => {
      places.set(`${arrayId} ${task + firstIndex}`, index);
      if (jobIds[task]) lastArrays.set(index, arrayId);
    });
  }
  const byId = new Map(sweep.runs.flatMap((run) => (run.ended ? [] : [[run.jobId, run] as const])));
  return (job) => {
    const index = isNamedFor(job, sweep.id) ? places.get(`${job.arrayId ?? ''} ${job.arrayIndex ?? ''}`) : undefined;
    const run = sweep.runs[index ?? -1];
    if (run) return { run, isReplaced: run.jobId === null || lastArrays.get(run.index) !== job.arrayId };
    // A waiting job can be given another name.
    const open = byId.get(job.id);
    return open && { run: open, isReplaced: false };
  };
}
