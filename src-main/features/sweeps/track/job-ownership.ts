// Schedulers reuse ids, so an id alone does not make a job a sweep's.
import { failure, groupBy } from '../../../contract/common';
import type { Job } from '../../../contract/jobs';
import { arrayName, SUBMIT_SECONDS } from '../store/journal-files';
import type { SweepRecord } from '../store/sweep-record';

export type SweepArray = SweepRecord['arrays'][number];

/** Slurm's authentication fails if the clocks of a login node and the controller are further apart. */
const CLUSTER_CLOCK_SLACK_SECONDS = 300;
const LOCAL_CLOCK_SLACK_SECONDS = 86_400;

const isArrayName = (name: string, sweepId: string): boolean => name === sweepId || name.startsWith(`${sweepId}.`);

export const isNamedFor = (job: Job, sweepId: string): boolean => isArrayName(job.name, sweepId);

/** A job that is no array stands for one. The parts of a heterogeneous job are one job. */
export const arrayIdOf = ({ id, arrayId }: Job): string => arrayId ?? id.replace(/\+\d+$/, '');

/** Whether the job had its id before the array got it. */
export const predates = ({ submittedAt }: Job, { sentAt }: SweepArray): boolean =>
  (submittedAt ?? Infinity) < (sentAt ?? 0);

function isOfArray(job: Job, array: SweepArray, sweep: SweepRecord): boolean {
  const { entry, script, sentAt, answeredAt, seenAt } = array;
  const texts = [job.command ?? '', ...Object.values(job.fields)].join('\n');
  // A batch script keeps its own name, and has the array's in its token.
  const name = isNamedFor(job, sweep.id) ? job.name : /jobdeck:([^\s:]+):/.exec(texts)?.[1];
  if (name !== undefined)
    return entry === undefined ? isArrayName(name, sweep.id) : name === arrayName(sweep.id, entry);
  // A waiting job can be given another name.
  if (entry !== undefined && texts.includes(`${sweep.id}/submissions/${entry}/`)) return true;
  if (job.resubmitOf !== null) return false;

  const [from, to] =
    sentAt === undefined
      ? [sweep.createdAt - LOCAL_CLOCK_SLACK_SECONDS, seenAt / 1000 + LOCAL_CLOCK_SLACK_SECONDS]
      : [sentAt, answeredAt ?? sentAt + SUBMIT_SECONDS];
  const at = job.submittedAt ?? from;
  if (sentAt !== undefined && job.submittedAt !== null && at >= from && at <= to) return true;
  if (!script || at < from - CLUSTER_CLOCK_SLACK_SECONDS) return false;
  // A requeue sets the time of submission anew.
  if (job.restarts > 0) return job.name === script.name || job.command?.split(' ')[0] === script.path;
  return job.name === script.name && at <= to + CLUSTER_CLOCK_SLACK_SECONDS;
}

/** Gives what finds the array of a sweep that a job is from. Even two arrays of one sweep can have had the same id. */
export function arraysOfJobs(sweep: SweepRecord): (job: Job) => SweepArray | undefined {
  const byId = groupBy(sweep.arrays, ({ arrayId }) => arrayId);
  return (job) => byId.get(arrayIdOf(job))?.findLast((array) => isOfArray(job, array, sweep));
}

/** Its name tells so even of an array that this computer has yet to learn of. */
export const isJobOf = (job: Job, sweep: SweepRecord): boolean =>
  isNamedFor(job, sweep.id) ||
  sweep.arrays.some((array) => array.arrayId === arrayIdOf(job) && isOfArray(job, array, sweep));

/** The job with a run's id, unless that id has gone to another. */
export function ownJob(jobs: ReadonlyMap<string, Job>, id: string | null, sweep: SweepRecord): Job | undefined {
  const job = jobs.get(id ?? '');
  return job && isJobOf(job, sweep) ? job : undefined;
}

export function requireJobOf(job: Job, sweep: SweepRecord): void {
  if (!isJobOf(job, sweep))
    throw failure(`The scheduler has since given the id ${job.id} to another job than that of ${sweep.id}.`);
}
