import type { Job } from '../../../contract/jobs';
import type { Run } from '../../../contract/sweeps';
import { sharesJobs, type SweepRecord } from '../store/sweep-record';

/** Schedulers reuse ids, so it takes the name of an array to tell whose it is. */
export const isNamedFor = (job: Job, sweepId: string): boolean =>
  job.name === sweepId || job.name.startsWith(`${sweepId}.`);

/** What a job has in common with every attempt of it, and with the other parts of a heterogeneous one. */
export const keyOfJob = ({ id, arrayId, arrayIndex }: Job): string =>
  arrayId === null ? id.replace(/\+\d+$/, '') : `${arrayId}_${arrayIndex ?? ''}`;

/** The same for a task of one of a sweep's arrays. */
export const keyOfTask = (
  { arrayId, jobIds, hasOwnIds, runsPerJob = 1 }: SweepRecord['arrays'][number],
  task: number,
  firstIndex: number,
): string =>
  hasOwnIds ? (jobIds[task] ?? '').replace(/\+0$/, '') : `${arrayId}_${Math.floor(task / runsPerJob) + firstIndex}`;

/** Whether a job with one of a sweep's ids is really that sweep's. A batch script has a name of its own, or none. */
export const isJobOf = (job: Job, { id, arrays }: SweepRecord): boolean =>
  isNamedFor(job, id) ||
  arrays.some(
    ({ script, arrayId }) =>
      script && [job.name, ''].includes(script.name) && arrayId === (job.arrayId ?? keyOfJob(job)),
  );

/** Gives what finds the run that a job is any attempt of, and whether a retry has replaced that job. */
export function runsOfJobs(
  sweep: SweepRecord,
  firstIndex: number,
): (job: Job) => { run: Run; isReplaced: boolean } | undefined {
  const runIndices = new Map<string, number>();
  const lastArrays = new Map<number, string>();
  for (const array of sweep.arrays) {
    const { arrayId, runs, jobIds } = array;
    runs.forEach((index, task) => {
      runIndices.set(keyOfTask(array, task, firstIndex), index);
      if (jobIds[task]) lastArrays.set(index, arrayId);
    });
  }
  const byId = new Map(sweep.runs.flatMap((run) => (run.ended ? [] : [[run.jobId, run] as const])));
  return (job) => {
    const index = isJobOf(job, sweep) ? runIndices.get(keyOfJob(job)) : undefined;
    const run = sweep.runs[index ?? -1];
    if (run)
      return { run, isReplaced: run.jobId === null || lastArrays.get(run.index) !== (job.arrayId ?? keyOfJob(job)) };
    // A waiting job can be given another name.
    const open = byId.get(job.id);
    return open && { run: open, isReplaced: false };
  };
}

export interface RunOfJob {
  sweep: SweepRecord;
  run: Run;
  jobId: string;
}

/** The run that a job is or was, among sweeps that come oldest first. Schedulers reuse ids, so the newest wins. */
export function findRun(sweeps: SweepRecord[], jobId: string): RunOfJob | null {
  for (const sweep of [...sweeps].reverse()) {
    // A packed job is no one run.
    if (sweep.arrays.some(({ isPacked, jobIds, arrayId }) => isPacked && (arrayId === jobId || jobIds.includes(jobId))))
      return null;
    const current = sweep.runs.find((candidate) => candidate.jobId === jobId);
    if (current) return { sweep, run: current, jobId };
    for (const { arrayId, runs, jobIds } of sweep.arrays) {
      // An array of one task goes by the array's id too.
      const task = arrayId === jobId && runs.length === 1 ? 0 : jobIds.indexOf(jobId);
      const run = sweep.runs[runs[task] ?? -1];
      if (run) return { sweep, run, jobId: jobIds[task] ?? jobId };
    }
  }
  return null;
}

export const hasOwnName = (sweep: SweepRecord, run: Run): boolean =>
  run.name !== `${sweep.definition.name}-${run.index}`;

/** Adds the names that scripts gave their runs. */
export function withOwnNames(jobs: Job[], sweeps: SweepRecord[]): Job[] {
  const names = new Map<string | null, { name: string; sweep: string }>();
  for (const sweep of jobs.length > 0 ? sweeps.filter((one) => !sharesJobs(one)) : []) {
    for (const run of sweep.runs) if (hasOwnName(sweep, run)) names.set(run.jobId, { name: run.name, sweep: sweep.id });
  }
  if (names.size === 0) return jobs;
  return jobs.map((job) => {
    const found = names.get(job.id);
    return found && job.name.startsWith(found.sweep) ? { ...job, runName: found.name } : job;
  });
}
