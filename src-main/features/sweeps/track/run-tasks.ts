import { isWaiting, type Job } from '../../../contract/jobs';
import type { Run } from '../../../contract/sweeps';
import type { SweepRecord } from '../store/sweep-record';
import { arraysOfJobs } from './job-ownership';
import { keyOfJob, keyOfTask } from './run-jobs';
import { isNewer } from './run-state';

/** A sweep's jobs by their array and index. Where a resubmitted job gets a new id, the newest counts. */
export function byTask(jobs: Iterable<Job>, sweep: SweepRecord): Map<string, Job> {
  const tasks = new Map<string, Job>();
  const arrayOf = arraysOfJobs(sweep);
  for (const job of jobs) {
    const array = arrayOf(job);
    if (!array) continue;
    const key = keyOfJob(array, job);
    // The script of a heterogeneous job runs in its first part.
    if (!/\+[1-9]/.test(job.id) && !isNewer(tasks.get(key)?.id, job.id)) tasks.set(key, job);
  }
  return tasks;
}

/** Each run's latest task, and what a poll has said of it. */
export class RunTasks {
  private readonly tasks = new Map<number, { array: SweepRecord['arrays'][number]; key: string }>();

  constructor(
    private readonly sweep: SweepRecord,
    firstIndex: number,
    private readonly listed: Map<string, Job>,
    private readonly polledAt: number,
  ) {
    for (const array of sweep.arrays)
      array.runs.forEach(
        (index, task) =>
          array.jobIds[task] && this.tasks.set(index, { array, key: keyOfTask(array, task, firstIndex) }),
      );
  }

  keyOf({ index }: Run): string {
    return this.tasks.get(index)?.key ?? '';
  }

  isPacked({ index }: Run): boolean {
    return this.tasks.get(index)?.array.isPacked === true;
  }

  waitsForSweeps({ index }: Run): boolean {
    return this.tasks.get(index)?.array.stages !== undefined;
  }

  /** Whether the poll came after its submission. */
  isAsked({ index }: Run): boolean {
    return (this.tasks.get(index)?.array.seenAt ?? Infinity) < this.polledAt;
  }

  jobOf(run: Run): Job | undefined {
    return this.isAsked(run) ? this.listed.get(this.keyOf(run)) : undefined;
  }

  /**
   * Whether a run's record may have news that the sweep's list of changes does not tell. That list names each start and
   * cancel, but a shared file system can lose a line of it, so the scheduler's word counts too.
   */
  mayHaveNews(run: Run, thorough: boolean): boolean {
    const job = this.jobOf(run);
    // The jobs of earlier releases do not add to the list.
    const isSilent =
      run.jobId !== null && this.tasks.get(run.index)?.array.runsPerJob === undefined && !this.sweep.definition.batch;
    if (run.ended) {
      const isContested = job !== undefined && !this.isPacked(run) && (!job.ended || job.state !== run.state);
      return thorough && (isSilent || isContested || run.isUnconfirmed === true || run.state === 'unknown');
    }
    if (isSilent || run.startedAt !== null) return true;
    if (run.jobId === null || !this.isAsked(run)) return false;
    return !job || job.ended || !(isWaiting(job) || this.isPacked(run));
  }
}
