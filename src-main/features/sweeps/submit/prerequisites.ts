import { isJobId } from '../../../schedulers/registry';
import type { Job } from '../../../contract/jobs';
import { hasSucceeded, type Holdup, type Run } from '../../../contract/sweeps';
import { plural } from '../../../contract/common';
import type { JobMonitor } from '../../jobs/job-monitor';
import { findLatest } from '../../jobs/job-query';
import type { Submission } from '../../../schedulers/submission';
import type { Scheduler } from '../../../schedulers/scheduler';
import { runsToCome } from '../store/search-state';
import type { SweepRecord } from '../store/sweep-record';
import { Tracker } from '../track/tracker';

export interface Needs extends Pick<Submission, 'after' | 'afterSuccess'> {
  /** The runs whose success the wrapper must check, where the scheduler cannot. */
  runFolders: string[];
}

/** The jobs that an array must wait for, or why it cannot be sent yet. */
export type Prerequisites = Needs | { holdup: Holdup };

/** `runs` is null if not all of the jobs are runs of a sweep. */
type Verdict = { jobs: string[]; runs: Run[] | null } | Holdup;
/** The records of a batch script's runs are written only while Jobdeck is looking. */
const recordsItself = ({ arrays }: SweepRecord): boolean => arrays.every(({ script }) => !script);
const blocked = (reason: string): Holdup => ({ kind: 'refused', reason });

async function waitForJob(
  id: string,
  mustComplete: boolean,
  monitor: JobMonitor,
  sweeps: SweepRecord[],
): Promise<Verdict> {
  const jobs = await findLatest(await monitor.cluster.scheduler(), id);
  if (jobs.length === 0) return blocked(`It is to wait for job ${id}, which the scheduler does not know`);
  const bad = jobs.find((job) => job.ended && job.state !== 'completed');
  if (bad && mustComplete)
    return blocked(`It is to wait until job ${id} completes, and that has ended as ${bad.state}`);
  if (jobs.every((job) => job.ended)) return { jobs: [], runs: [] };
  const latest = jobs.find((job) => job.resubmitOf !== null)?.id ?? id;
  const run = sweeps
    .filter(recordsItself)
    .flatMap(({ runs }) => runs)
    .findLast(({ jobId }) => jobId === id || jobId === latest);
  return { jobs: [latest], runs: run ? [run] : null };
}

async function waitForSweep(given: SweepRecord, mustComplete: boolean, monitor: JobMonitor): Promise<Verdict> {
  const read = async () => (await new Tracker().read(given, monitor, true)).sweep;
  const hasUnsent = ({ runs }: SweepRecord): boolean => runs.some((run) => run.state === 'unsent');
  // No scheduler can wait for runs that a search has yet to choose, and it takes a pruned run for a failure.
  const isSteered = (one: SweepRecord): boolean =>
    (runsToCome(one) > 0 && one.searchMark !== 'stopped') ||
    (mustComplete && one.definition.earlyStop !== undefined && one.runs.some((run) => !run.ended));
  // Unsent runs can hold it up for days, and the scheduler is not needed to know of them.
  const isOpen = (one: SweepRecord): boolean => hasUnsent(one) || isSteered(one);
  const waiting = isOpen(given) ? await read() : null;
  const sweep = waiting && isOpen(waiting) ? waiting : await monitor.refresh().then(read);
  const { id, runs, arrays } = sweep;
  const bad = runs.filter((run) => run.ended && !hasSucceeded(run)).length;
  if (bad > 0 && mustComplete)
    return blocked(`It is to wait until ${id} completes, and ${plural(bad, 'run')} of that did not`);
  if (hasUnsent(sweep))
    return { kind: 'prerequisite', reason: `It waits for ${id}, which has runs that are not submitted yet` };
  const open = runs.filter((run) => !run.ended);
  if (isSteered(sweep)) return { kind: 'prerequisite', reason: `It waits until ${id} has finished` };
  const jobs = new Set(open.flatMap((run) => run.jobId ?? []));
  // An array can stand for its tasks, unless one failed and was retried: that would spoil it as a condition.
  for (const { arrayId, runs: indices, jobIds, script } of (await monitor.cluster.scheduler()).batch.throttles
    ? arrays
    : []) {
    // A retry of a batch script has cancelled tasks beside its own.
    const isWhole =
      indices.length >= (script?.tasks?.length ?? 0) &&
      indices.every((index, task) => runs[index]?.jobId === jobIds[task]);
    if (isWhole && jobIds.filter((jobId) => jobs.delete(jobId ?? '')).length > 0) jobs.add(arrayId);
  }
  return { jobs: [...jobs], runs: recordsItself(sweep) ? open : null };
}

/** Whether the scheduler could call one of these runs preempted although it completed, and cancel what waits for it. */
async function mayBeMisjudged(runs: Run[], scheduler: Scheduler): Promise<boolean> {
  if (!scheduler.batch.misjudgesWarnedJobs || runs.length === 0) return false;
  const [rules, jobs] = await Promise.all([scheduler.rules(), scheduler.queue({ users: 'me' })]);
  const ids = new Set(runs.map(({ jobId }) => jobId));
  const isSafe = ({ partition }: Job): boolean => rules.safePartitions?.includes(partition ?? '') ?? false;
  return (rules.isPreemptible?.([]) ?? false) && jobs.some((job) => ids.has(job.id) && !isSafe(job));
}

/** Works out what `after` comes to now, among the cluster's other sweeps. Once a run has started, the wait is over for the whole sweep. */
export async function prerequisitesOf(
  sweep: SweepRecord,
  monitor: JobMonitor,
  sweepsOn: (cluster: string) => Promise<SweepRecord[]>,
): Promise<Prerequisites> {
  const { ids = [], until } = sweep.runs.some((run) => run.attempts > 0) ? {} : (sweep.definition.after ?? {});
  const mustComplete = until === 'completed';
  const scheduler = await monitor.cluster.scheduler();
  const needs: Needs = { after: [], afterSuccess: [], runFolders: [] };
  for (const id of ids) {
    const others = (await sweepsOn(sweep.cluster)).filter((other) => other.id !== sweep.id);
    const other = others.find((one) => one.id === id);
    let verdict: Verdict = blocked(
      `It is to wait for "${id}", which is neither a job nor another sweep on this cluster`,
    );
    if (!other && isJobId(id)) verdict = await waitForJob(id, mustComplete, monitor, others);
    else if (other) verdict = await waitForSweep(other, mustComplete, monitor);
    if ('kind' in verdict) return { holdup: verdict };
    const checksItself =
      mustComplete && (!scheduler.batch.waitsForSuccess || (await mayBeMisjudged(verdict.runs ?? [], scheduler)));
    if (checksItself && verdict.runs === null)
      return { holdup: { kind: 'prerequisite', reason: `It waits until job ${id} has completed` } };
    (mustComplete && !checksItself ? needs.afterSuccess : needs.after).push(...verdict.jobs);
    if (checksItself) needs.runFolders.push(...(verdict.runs ?? []).map((run) => run.directory));
  }
  return needs;
}
