import { schedulerType } from '../../schedulers/registry';
import { JOB_KEYS, propertyOf, type Properties } from '../../contract/nodes';
import { compareNaturally, placementOf, type Job } from '../../contract/jobs';
import { didYouMean, failure, inputError, isLinkProblem, toProblem } from '../../contract/common';
import type { JobSelection, Scheduler } from '../../schedulers/scheduler';
import { withoutEmptiedArrays } from './reconcile';
import { successorsAmong } from './successors';

export interface JobQuery {
  users: string[];
  ids: string[];
  arrayIds: string[];
  allUsers: boolean;
  sinceSeconds?: number | undefined;
  properties: string[];
}

/** Whether `id` names this job, or the array or the heterogeneous job that it is part of. */
export function isNamedBy(job: Job, id: string): boolean {
  const isArrayId = id === job.arrayId;
  return id === job.id || isArrayId || id === job.rawId || job.id.startsWith(`${id}+`);
}

/** The queue has the last word. Accounting adds only ended jobs, since it can be behind on the others. */
function merge(queued: Job[], recorded: Job[] | null): Job[] {
  const present = new Set(queued.map((job) => job.id));
  return withoutEmptiedArrays([...queued, ...(recorded ?? []).filter((job) => job.ended && !present.has(job.id))]);
}

/** Accounting can be down while the queue answers. */
function orWarn(recorded: Promise<Job[] | null>, warnings: string[]): Promise<Job[] | null> {
  return recorded.catch((error: unknown) => {
    const problem = toProblem(error);
    if (isLinkProblem(problem) || problem.kind === 'input') throw error;
    warnings.push(`Jobs that have left the queue are not listed. ${problem.message}`);
    return [];
  });
}

/** A scheduler is only given ids of its own form. */
export function checkJobIds({ info }: Scheduler, ids: string[]): void {
  const { jobId } = schedulerType(info.kind);
  const wrong = ids.find((id) => !jobId.test(id));
  if (wrong !== undefined) throw inputError(`"${wrong}" is not a job id on this cluster.`);
}

/** What the scheduler knows of these ids, which can be more jobs than they name. */
async function lookUp(scheduler: Scheduler, ids: string[], warnings?: string[]): Promise<Job[]> {
  checkJobIds(scheduler, ids);
  const queued = await scheduler.queue({ ids });
  // The earlier tasks of an array may have left the queue already.
  const incomplete = ids.filter((id) => !queued.some((job) => job.id === id && (job.attempts > 0 || !job.ended)));
  if (incomplete.length === 0) return merge(queued, null);
  const recorded = scheduler.history({ ids: incomplete });
  return merge(queued, await (warnings && queued.length > 0 ? orWarn(recorded, warnings) : recorded));
}

function namedAmong(jobs: Job[], jobIds: string[], arrayIds: string[]): Job[] {
  const ids = [...jobIds, ...arrayIds];
  const tasks = new Set(jobs.flatMap(({ id, arrayId }) => (arrayId === null || arrayIds.includes(id) ? [] : id)));
  return jobs.filter((job) => ids.some((id) => (tasks.has(id) ? id === job.id : isNamedBy(job, id))));
}

/** The jobs that these ids name. An id that is both a task's and its array's means the task, unless it is among `arrayIds`. */
export async function findByIds(scheduler: Scheduler, jobIds: string[], arrayIds: string[] = []): Promise<Job[]> {
  return namedAmong(await lookUp(scheduler, [...jobIds, ...arrayIds]), jobIds, arrayIds);
}

/** The jobs that an id names, or those that they were resubmitted as. */
export async function findLatest(scheduler: Scheduler, id: string): Promise<Job[]> {
  const jobs = await lookUp(scheduler, [id]);
  const successorOf = successorsAmong(jobs);
  return [...new Set(namedAmong(jobs, [id], []).map((job) => successorOf(job) ?? job))];
}

export function unknownJobs(ids: string[], clusterName: string): Error {
  return failure(`${clusterName} knows no job ${ids.join(', ')}.`);
}

export async function findJob(scheduler: Scheduler, id: string, clusterName: string): Promise<Job> {
  const jobs = await findByIds(scheduler, [id]);
  const [first] = jobs.sort((a, b) => compareNaturally(a.id, b.id));
  if (!first) throw unknownJobs([id], clusterName);
  if (jobs.length === 1 || first.arrayId === null) return first;
  throw inputError(`Job ${id} is an array of ${jobs.length} tasks.`, {
    hint: `Name one of them, such as ${first.id}.`,
  });
}

/** What a job table can show, and these properties at these placements. */
export async function readProperties(scheduler: Scheduler, names: string[], placements: string[]) {
  const found = await scheduler.properties(placements);
  const job = scheduler.fieldNames.length > 0 ? scheduler.fieldNames : JOB_KEYS;
  const wanted = names.filter((name) => found.names.includes(name));
  const pick = (all: Properties): Properties => Object.fromEntries(wanted.map((name) => [name, all[name] ?? []]));
  return {
    known: { nodes: found.names.filter((name) => !scheduler.fieldNames.includes(name)), job },
    byPlacement: Object.fromEntries(placements.map((placement) => [placement, pick(found.of(placement))])),
  };
}

async function withProperties(scheduler: Scheduler, jobs: Job[], names: string[]): Promise<Job[]> {
  const { known, byPlacement } = await readProperties(scheduler, names, [...new Set(jobs.map(placementOf))]);
  const all = [...known.nodes, ...known.job, ...JOB_KEYS];
  const unknown = names.find((name) => !all.includes(name) && !jobs.some((job) => Object.hasOwn(job.fields, name)));
  if (unknown !== undefined) {
    const lists = `The nodes have ${known.nodes.join(', ')}. A job has ${known.job.join(', ')}.`;
    throw inputError(`There is no property "${unknown}".`, {
      hint: `${didYouMean(unknown, all) ?? ''} ${lists}`.trim(),
    });
  }
  return jobs.map((job) => ({
    ...job,
    properties: Object.fromEntries(names.map((name) => [name, propertyOf(job, name, byPlacement[placementOf(job)])])),
  }));
}

/** The jobs of the named users, and the named jobs and arrays. With none named, the user's own. */
export async function queryJobs(scheduler: Scheduler, query: JobQuery, clusterName: string) {
  const ids = [...query.ids, ...query.arrayIds];
  const found: Job[] = [];
  const warnings: string[] = [];
  if (query.allUsers || query.users.length > 0 || ids.length === 0) {
    const selection: JobSelection = { users: query.allUsers ? 'all' : query.users.length > 0 ? query.users : 'me' };
    const queued = await scheduler.queue(selection);
    const recorded =
      query.sinceSeconds === undefined ? [] : await orWarn(scheduler.history(selection, query.sinceSeconds), warnings);
    if (recorded === null) warnings.push(`${clusterName} keeps no accounting records, so earlier jobs are not listed.`);
    const oldest = query.sinceSeconds === undefined ? Infinity : Date.now() / 1000 - query.sinceSeconds;
    for (const job of merge(queued, recorded)) if (!job.ended || (job.endedAt ?? 0) >= oldest) found.push(job);
  }
  if (ids.length > 0) {
    const named = namedAmong(await lookUp(scheduler, ids, warnings), query.ids, query.arrayIds);
    const missing = ids.filter((id) => !named.some((job) => isNamedBy(job, id)));
    if (named.length + found.length === 0) throw unknownJobs(missing, clusterName);
    if (missing.length > 0) warnings.push(unknownJobs(missing, clusterName).message);
    for (const job of named) found.push(job);
  }
  const jobs = [...new Map(found.map((job) => [job.id, job])).values()].sort((a, b) => compareNaturally(a.id, b.id));
  return {
    jobs: query.properties.length > 0 ? await withProperties(scheduler, jobs, query.properties) : jobs,
    warnings,
  };
}
