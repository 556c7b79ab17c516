import type { Cluster } from '../clusters/cluster';
import type { Job } from '../../contract/jobs';
import { NOT_STARTED, type Run } from '../../contract/sweeps';
import type { BeforeAction, RequeueCheck } from '../jobs/job-actions';
import { allowRestartScript, markCancelledScript } from '../../schedulers/runner/run-records';
import type { BatchDialect } from '../../schedulers/dialect';
import { arrayIdOf, isJobOf } from './track/job-ownership';
import { runsOfJobs } from './track/run-jobs';
import { sharesJobs, type SweepRecord } from './store/sweep-record';
import type { Sweeps } from './sweeps';

/** A job that has ended has passed its slot on. Only the throttle of an array that has all the open runs makes it wait for one. */
function passesLimit({ definition, runs, arrays }: SweepRecord, ended: Job[], throttles: boolean): boolean {
  const open = runs.filter((run) => !run.ended);
  if (open.length + ended.length <= (definition.maxConcurrent ?? Infinity)) return false;
  const own = new Set(arrays.findLast(({ arrayId }) => ended.every((job) => arrayIdOf(job) === arrayId))?.jobIds);
  return !throttles || own.size === 0 || !open.every((run) => run.jobId !== null && own.has(run.jobId));
}

/** Why requeueing some of these jobs would break what their sweep promises. */
export function objectionsTo(
  sweep: SweepRecord,
  jobs: Job[],
  { firstIndex, throttles }: Pick<BatchDialect, 'firstIndex' | 'throttles'>,
): Map<Job, string> {
  const { id, definition } = sweep;
  const runOf = runsOfJobs(sweep, firstIndex);
  const retry = `Use "jobdeck sweep retry ${id}".`;
  const wasHeldBack = (job: Job, run: Run): boolean =>
    (run.reason?.startsWith(NOT_STARTED) ?? false) || (definition.after !== undefined && job.attempts === 0);
  const objections = new Map<Job, string>();
  const ended: Job[] = [];
  for (const job of jobs) {
    const found = runOf(job);
    if (!found) continue;
    const { run, isReplaced } = found;
    const subject = `Job ${job.id} was run ${run.index} of ${id}`;
    if (job.ended && sharesJobs(sweep)) objections.set(job, `Job ${job.id} had many runs of ${id}. ${retry}`);
    else if (isReplaced && !sharesJobs(sweep))
      objections.set(job, `${subject}, and a retry has replaced it${run.jobId ? ` with job ${run.jobId}` : ''}.`);
    else if (job.ended && wasHeldBack(job, run))
      objections.set(
        job,
        `${subject}, which never started, and a requeue would not wait for what it depends on. ${retry}`,
      );
    else if (job.ended) ended.push(job);
  }
  if (passesLimit(sweep, ended, throttles)) {
    const words = `A job that has ended would start again beyond maxConcurrent of ${id}, which is ${definition.maxConcurrent ?? ''}.`;
    for (const job of ended) objections.set(job, `${words} ${retry}`);
  }
  return objections;
}

/** Reads each sweep afresh, since another computer may have retried its runs. */
export function requeueCheck(sweeps: Sweeps, cluster: string): RequeueCheck {
  return async (jobs, scheduler) => {
    const objections = new Map<Job, string>();
    for (const record of await sweeps.sweepsOn(cluster)) {
      const own = jobs.filter((job) => isJobOf(job, record));
      if (own.length === 0) continue;
      const sweep = await sweeps.get(record.id);
      await sweep.refresh(true);
      for (const [job, objection] of objectionsTo(sweep.record, own, scheduler.batch)) objections.set(job, objection);
    }
    return objections;
  };
}

/** A run that requeues itself looks for the mark of a cancel. A requeue by the user clears it, and the record of a finish. */
export function markActions(sweeps: Sweeps, cluster: Cluster): BeforeAction {
  return async (action, jobs, { batch }) => {
    if (action !== 'cancel' && action !== 'requeue') return;
    for (const sweep of await sweeps.sweepsOn(cluster.id)) {
      if ((action === 'cancel' && !sweep.definition.onPreempt) || sharesJobs(sweep)) continue;
      const runOf = runsOfJobs(sweep, batch.firstIndex);
      const runs = jobs.flatMap((job) => runOf(job) ?? []).flatMap(({ run, isReplaced }) => (isReplaced ? [] : run));
      const script = (action === 'cancel' ? markCancelledScript : allowRestartScript)(sweep.directory, runs);
      // A sweep whose folder is gone cannot come back, and its jobs can still be cancelled.
      if (runs.length > 0) await cluster.link.run({ label: `Recording the ${action}`, script });
    }
  };
}
