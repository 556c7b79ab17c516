import type { Job } from '../../../contract/jobs';
import type { Run } from '../../../contract/sweeps';
import { sharesJobs, type SweepRecord } from '../store/sweep-record';
import { arraysOfJobs, predates, type SweepArray } from './job-ownership';

/** What a job of this array has in common with every attempt of it, and with the other parts of a heterogeneous one. */
export const keyOfJob = ({ entry }: SweepArray, { id, arrayId, arrayIndex }: Job): string =>
  `${entry ?? ''} ${arrayId === null ? id.replace(/\+\d+$/, '') : `${arrayId}_${arrayIndex ?? ''}`}`;

/** The same for one of its tasks. */
export function keyOfTask(array: SweepArray, task: number, firstIndex: number): string {
  const { entry, arrayId, jobIds, hasOwnIds, runsPerJob = 1 } = array;
  const index = Math.floor(task / runsPerJob) + firstIndex;
  return `${entry ?? ''} ${hasOwnIds ? (jobIds[task] ?? '').replace(/\+0$/, '') : `${arrayId}_${index}`}`;
}

/** Gives what finds the run that a job is any attempt of, and whether a retry has replaced that job. */
export function runsOfJobs(
  sweep: SweepRecord,
  firstIndex: number,
): (job: Job) => { run: Run; key: string; isReplaced: boolean } | undefined {
  const runIndices = new Map<string, number>();
  const lastArrays = new Map<number, SweepArray>();
  for (const array of sweep.arrays) {
    array.runs.forEach((index, task) => {
      runIndices.set(keyOfTask(array, task, firstIndex), index);
      if (array.jobIds[task]) lastArrays.set(index, array);
    });
  }
  const arrayOf = arraysOfJobs(sweep);
  return (job) => {
    const array = arrayOf(job);
    const key = array ? keyOfJob(array, job) : '';
    const run = sweep.runs[runIndices.get(key) ?? -1];
    return run && { run, key, isReplaced: run.jobId === null || lastArrays.get(run.index) !== array };
  };
}

export interface RunOfJob {
  sweep: SweepRecord;
  run: Run;
  jobId: string;
}

/**
 * The run that an id is or was, among sweeps that come oldest first. Schedulers reuse ids, so the last to have had it
 * wins: the newest sweep, or `job`, which is what the scheduler last said of that id.
 */
export function findRun(sweeps: SweepRecord[], jobId: string, job?: Job): RunOfJob | null {
  for (const sweep of [...sweeps].reverse()) {
    const own = job && arraysOfJobs(sweep)(job);
    const arrays = sweep.arrays.filter((array) => !job || array === own || predates(job, array)).reverse();
    // A packed job is no one run.
    if (arrays.some(({ isPacked, jobIds, arrayId }) => isPacked && (arrayId === jobId || jobIds.includes(jobId))))
      return null;
    const current = sweep.runs.find(
      (run) => run.jobId === jobId && arrays.some(({ runs }) => runs.includes(run.index)),
    );
    if (current) return { sweep, run: current, jobId };
    for (const { arrayId, runs, jobIds } of arrays) {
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
