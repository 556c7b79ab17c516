import { compareNaturally, type Job } from '../../contract/jobs';

/** A job's array and index, which a resubmission under a new id keeps. */
export const taskKeyOf = ({ id, arrayId, arrayIndex }: Pick<Job, 'id' | 'arrayId' | 'arrayIndex'>): string =>
  arrayId === null ? id : `${arrayId} ${arrayIndex ?? ''}`;

/** Gives what finds the job that has taken over from another: the newest at its index, of the unfinished if any are. */
export function successorsAmong(jobs: readonly Job[]): (job: Job) => Job | undefined {
  const resubmitted = jobs
    .filter((job) => job.resubmitOf !== null)
    .sort((a, b) => Number(b.ended) - Number(a.ended) || compareNaturally(a.id, b.id));
  const holders = new Map(resubmitted.map((job) => [taskKeyOf(job), job]));
  return (job) => {
    const holder = holders.get(taskKeyOf(job));
    return holder?.id === job.id ? undefined : holder;
  };
}
