import { canApply, countsInWords, countStates, latestAttempts, type Job, type JobAction } from '../../contract/jobs';
import { failure, inputError, plural } from '../../contract/common';
import type { Scheduler } from '../../schedulers/scheduler';
import { checkJobIds, unknownJobs } from './job-query';
import { taskKeyOf, successorsAmong } from './successors';

/** Says of some of these jobs why they must not be requeued. */
export type RequeueCheck = (jobs: Job[], scheduler: Scheduler) => Promise<Map<Job, string>>;

export type BeforeAction = (action: JobAction, jobs: Job[], scheduler: Scheduler) => Promise<void>;

const NEEDS: Record<JobAction, string> = {
  cancel: 'only a job that has not ended can be cancelled',
  hold: 'only a waiting job can be held',
  release: 'only a held job can be released',
  requeue: 'only a job that has started can be requeued',
  checkpoint: 'only a running job can take a checkpoint',
};

function describe(id: string, jobs: Job[]): string {
  return jobs.length > 1
    ? `Array ${id} has ${countsInWords(countStates(jobs))}`
    : `Job ${id} is ${jobs[0]?.state ?? ''}`;
}

/** Each job under every id that names it. */
function indexByName(scheduler: Scheduler, jobs: Job[]): Map<string, Job[]> {
  const index = new Map<string, Job[]>();
  for (const job of jobs) {
    for (const id of new Set([job.id, scheduler.baseId(job.id), job.arrayId, job.rawId])) {
      if (id !== null && !index.get(id)?.push(job)) index.set(id, [job]);
    }
  }
  return index;
}

/** Applies an action to these jobs, which must all be in `queued`. */
export async function applyAction(scheduler: Scheduler, action: JobAction, targets: Job[], queued: Job[]) {
  const chosen = new Set(targets);
  const wholeArrays = new Set(targets.flatMap((job) => job.arrayId ?? []));
  for (const job of queued) if (job.arrayId !== null && !job.ended && !chosen.has(job)) wholeArrays.delete(job.arrayId);
  if (targets.length > 0) await scheduler.act(action, targets, wholeArrays);
}

/**
 * Acts on jobs and arrays by id. Schedulers pass over unknown ids in silence, so they are looked up first: an unknown
 * one stops everything, and one in the wrong state is left out with a warning.
 */
export async function actOnJobs(
  scheduler: Scheduler,
  action: JobAction,
  ids: string[],
  clusterName: string,
  asArrays = false,
  checkRequeue?: RequeueCheck,
  before?: BeforeAction,
) {
  if (!scheduler.info.capabilities.actions.includes(action))
    throw inputError(`${scheduler.info.label} has no way to ${action} a job.`);
  checkJobIds(scheduler, ids);
  const queued = await scheduler.queue({ ids: [...new Set(ids.map((id) => scheduler.baseId(id)))] });
  const index = indexByName(scheduler, queued);
  const absent = ids.filter((id) => !index.has(id));
  const recorded = indexByName(
    scheduler,
    (absent.length > 0 && (await scheduler.history({ ids: absent.slice(0, 1000) }))) || [],
  );
  const unknown = absent.slice(0, 1000).filter((id) => !recorded.has(id));
  if (unknown.length > 0) throw unknownJobs(unknown, clusterName);

  const successorOf = successorsAmong(queued);
  const targets = new Set<Job>();
  const complaints: string[] = [];
  for (const id of ids) {
    const all = index.get(id) ?? [];
    const task = asArrays ? undefined : all.find((job) => job.id === id && job.arrayId !== null);
    const named = task ? [task] : latestAttempts(all);
    const others = task && ids.length === 1 ? all.filter((job) => taskKeyOf(job) !== taskKeyOf(task)) : [];
    const spared = others.filter((job) => canApply(action, job) && !job.ended);
    if (spared.length > 0)
      complaints.push(
        `Job ${id} is the first of an array. To reach its ${plural(spared.length, 'other job')} too, add --array.`,
      );
    // Requeueing a job that has a successor would run the same work twice at once.
    const fitting = named.filter((job) => canApply(action, job) && !(action === 'requeue' && successorOf(job)));
    for (const job of fitting) targets.add(job);
    if (fitting.length > 0) continue;
    const successor = task && successorOf(task);
    if (named.length === 0) complaints.push(`Job ${id} has ended and left the queue.`);
    else if (successor)
      complaints.push(
        `Job ${id} was resubmitted as ${successor.id}, which is ${successor.state}. Name that job instead.`,
      );
    else complaints.push(`${describe(id, named)}, and ${NEEDS[action]}.`);
  }
  if (action === 'requeue' && checkRequeue && targets.size > 0) {
    const objections = await checkRequeue([...targets], scheduler);
    for (const job of objections.keys()) targets.delete(job);
    for (const objection of new Set(objections.values())) complaints.push(objection);
  }
  const warnings =
    complaints.length > 5
      ? [...complaints.slice(0, 4), `${plural(complaints.length - 4, 'more job')} did not fit either.`]
      : complaints;
  if (targets.size === 0) throw failure(warnings.join(' '));
  await before?.(action, [...targets], scheduler);
  await applyAction(scheduler, action, [...targets], queued);
  return { count: targets.size, warnings };
}

/** Those that these ids name of which there is no news. It is asked afresh, since a worker may have come back. */
export async function withoutNews(scheduler: Scheduler, ids: string[], clusterName: string): Promise<string[]> {
  checkJobIds(scheduler, ids);
  const jobs = await scheduler.queue({ ids });
  if (jobs.length === 0) throw unknownJobs(ids, clusterName);
  const silent = jobs.filter((job) => job.noNewsSince !== null).map((job) => job.id);
  if (silent.length > 0) return silent;
  throw failure(`${describe(ids.join(', '), jobs)}, and only a job of which there is no news can be run elsewhere.`);
}
