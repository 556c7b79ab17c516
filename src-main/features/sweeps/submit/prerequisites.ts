import { isJobId } from '../../../schedulers/registry';
import type { Job } from '../../../contract/jobs';
import { hasSucceeded, mayRetry, type Holdup, type Run } from '../../../contract/sweeps';
import { plural } from '../../../contract/common';
import type { JobMonitor } from '../../jobs/job-monitor';
import { findLatest } from '../../jobs/job-query';
import type { Submission } from '../../../schedulers/submission';
import type { Scheduler } from '../../../schedulers/scheduler';
import { predecessorsIn } from '../plan/stages';
import { runsToCome } from '../store/search-state';
import { sharesJobs, type SweepRecord } from '../store/sweep-record';
import { isJobOf } from '../track/job-ownership';
import { Tracker } from '../track/tracker';

export interface Needs extends Pick<Submission, 'after' | 'afterSuccess'> {
  /** The runs whose success the wrapper must check, where the scheduler cannot. */
  runs: Pick<Run, 'directory' | 'revision'>[];
  /** A line for each sweep that is waited for: its id, and how many entries its journal has. */
  stages: string[];
}

/** The jobs that a run must wait for, or why it cannot be sent yet. Runs with the same answer can share an array. */
export type Prerequisites = (run: Run) => Needs | Holdup;

/** `runs` is null if not all of the jobs are runs of a sweep. With `sharesJobs`, a job's outcome is not theirs. */
type Verdict = { jobs: string[]; runs: Run[] | null; sharesJobs?: boolean; entries?: number } | Holdup;
/** The records of a batch script's runs are written only while Jobdeck is looking. */
const recordsItself = ({ arrays }: SweepRecord): boolean => arrays.every(({ script }) => !script);
const blocked = (reason: string): Holdup => ({ kind: 'refused', reason });
const later = (reason: string): Holdup => ({ kind: 'prerequisite', reason });

const awaitsRetry = ({ definition }: SweepRecord, run: Run): boolean =>
  run.awaits !== undefined || mayRetry(definition, run);

/** Those of these predecessors that will not complete. A sweep as a whole can do without values that it no longer has. */
export const failedForGood = (sweep: SweepRecord, runs: Run[]): Run[] =>
  runs.filter(
    (run) => run.ended && !hasSucceeded(run) && !awaitsRetry(sweep, run) && !(run.isObsolete && runs === sweep.runs),
  );

/** Gives whether a run's predecessors will yet be retried, so that it goes on waiting although its job was dropped. */
export function waitsForRetryIn(stages: SweepRecord[], each: string[] | undefined): (run: Run) => boolean {
  const lists = stages.map((stage) => ({ stage, predecessorsOf: predecessorsIn(stage, each) }));
  return (run) =>
    lists.some(({ stage, predecessorsOf }) => predecessorsOf(run).some((one) => awaitsRetry(stage, one))) &&
    lists.every(({ stage, predecessorsOf }) => failedForGood(stage, predecessorsOf(run)).length === 0);
}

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
  const runs = sweeps
    .filter(recordsItself)
    .findLast((sweep) => sweep.runs.some(isOwn) && jobs.some((job) => isJobOf(job, sweep)))
    ?.runs.filter(isOwn);
  function isOwn({ jobId }: Run): boolean {
    return jobId === id || jobId === latest;
  }
  return { jobs: [latest], runs: runs ?? null };
}

/** `runs` are those of the sweep that are waited for. */
function waitForRuns(sweep: SweepRecord, runs: Run[], mustComplete: boolean, throttles: boolean): Verdict {
  const { id, arrays, definition } = sweep;
  const bad = failedForGood(sweep, runs).length;
  if (bad > 0 && mustComplete)
    return blocked(`It is to wait until ${id} completes, and ${plural(bad, 'run')} of that did not`);
  if (runs.some((run) => run.state === 'unsent'))
    return sweep.holdup?.kind === 'refused'
      ? blocked(`It is to wait for runs of ${id} that could not be submitted`)
      : later(`It waits for ${id}, which has runs that are not submitted yet`);
  if (runs.some((run) => awaitsRetry(sweep, run))) return later(`It waits for a retry in ${id}`);
  const open = runs.filter((run) => !run.ended);
  // No scheduler can wait for runs that are yet to be chosen or retried, and it takes a pruned run for a failure.
  const isSearching = runs === sweep.runs && runsToCome(sweep) > 0 && sweep.searchMark !== 'stopped';
  if (isSearching || (open.length > 0 && (mustComplete ? definition.earlyStop : (definition.retry ?? definition.pack))))
    return later(`It waits until ${id} has finished`);
  const jobs = new Set(open.flatMap((run) => run.jobId ?? []));
  // An array can stand for its tasks, unless one failed and was retried: that would spoil it as a condition.
  for (const { arrayId, runs: indices, jobIds, script } of throttles && runs === sweep.runs ? arrays : []) {
    // A retry of a batch script has cancelled tasks beside its own.
    const isWhole =
      indices.length >= (script?.tasks?.length ?? 0) &&
      indices.every((index, task) => runs[index]?.jobId === jobIds[task]);
    if (isWhole && jobIds.filter((jobId) => jobs.delete(jobId ?? '')).length > 0) jobs.add(arrayId);
  }
  return {
    jobs: [...jobs],
    runs: recordsItself(sweep) ? open : null,
    sharesJobs: sharesJobs(sweep),
    entries: sweep.nextEntry,
  };
}

async function waitForSweep(
  given: SweepRecord,
  waiter: SweepRecord,
  monitor: JobMonitor,
): Promise<(run: Run) => Verdict> {
  const { until, each } = waiter.definition.after ?? {};
  const { throttles } = (await monitor.cluster.scheduler()).batch;
  const read = async (): Promise<(run: Run) => Verdict> => {
    const { sweep } = await new Tracker().read(
      given,
      monitor,
      true,
      (run) => given.runs[run.index]?.awaits === 'retry',
    );
    const [predecessorsOf, known] = [predecessorsIn(sweep, each), new Map<Run[], Verdict>()];
    return (run) => {
      const runs = predecessorsOf(run);
      const verdict = known.get(runs) ?? waitForRuns(sweep, runs, until === 'completed', throttles);
      known.set(runs, verdict);
      return verdict;
    };
  };
  // Some waits last for days, and the scheduler is not needed to know of them.
  const mayLast = waiter.holdup?.kind === 'prerequisite' || given.runs.some((run) => run.state === 'unsent');
  const early = mayLast ? await read() : null;
  const kinds = new Set(
    waiter.runs
      .flatMap((run) => (early && run.state === 'unsent' ? early(run) : []))
      .map((one) => ('kind' in one ? one.kind : 'free')),
  );
  return early && kinds.has('prerequisite') && !kinds.has('free') ? early : monitor.refresh().then(read);
}

/** Whether the scheduler could call one of these runs preempted although it completed, and cancel what waits for it. */
async function mayBeMisjudged(runs: Set<Run>, scheduler: Scheduler): Promise<boolean> {
  if (!scheduler.batch.misjudgesWarnedJobs || runs.size === 0) return false;
  const [rules, jobs] = await Promise.all([scheduler.rules(), scheduler.queue({ users: 'me' })]);
  const ids = new Set([...runs].map(({ jobId }) => jobId));
  const isSafe = ({ partition }: Job): boolean => rules.safePartitions?.includes(partition ?? '') ?? false;
  return (rules.isPreemptible?.([]) ?? false) && jobs.some((job) => ids.has(job.id) && !isSafe(job));
}

/** Works out what `after` comes to now, among the cluster's other sweeps. */
export async function prerequisitesOf(
  sweep: SweepRecord,
  monitor: JobMonitor,
  sweepsOn: (cluster: string) => Promise<SweepRecord[]>,
): Promise<Prerequisites> {
  const { after } = sweep.definition;
  const { ids = [], until } = after ?? {};
  const hasStarted = sweep.runs.some((run) => run.attempts > 0);
  const mustComplete = until === 'completed';
  const scheduler = await monitor.cluster.scheduler();
  const parts: { id: string; verdictOn: (run: Run) => Verdict; checksItself: boolean }[] = [];
  for (const id of ids) {
    const others = (await sweepsOn(sweep.cluster)).filter((other) => other.id !== sweep.id);
    const other = others.find((one) => one.id === id);
    // A job or a sweep that has been waited for once may be forgotten by now.
    if (!other && hasStarted) continue;
    const verdict =
      !other && isJobId(id)
        ? await waitForJob(id, mustComplete, monitor, others)
        : blocked(`It is to wait for "${id}", which is neither a job nor another sweep on this cluster`);
    const verdictOn = other ? await waitForSweep(other, sweep, monitor) : () => verdict;
    const awaited = new Set(
      [...new Set(sweep.runs.map(verdictOn))].flatMap((one) => ('kind' in one ? [] : (one.runs ?? []))),
    );
    parts.push({
      id,
      verdictOn,
      checksItself: !scheduler.batch.waitsForSuccess || (mustComplete && (await mayBeMisjudged(awaited, scheduler))),
    });
  }
  const needsOf = (run: Run): Needs | Holdup => {
    const needs: Needs = { after: [], afterSuccess: [], runs: [], stages: [] };
    for (const { id, verdictOn, ...part } of parts) {
      const verdict = verdictOn(run);
      if ('kind' in verdict) return verdict;
      const checksItself = mustComplete && (part.checksItself || verdict.sharesJobs === true);
      if (checksItself && verdict.runs === null) return later(`It waits until job ${id} has completed`);
      const kind = mustComplete && !checksItself ? 'afterSuccess' : 'after';
      needs[kind] = needs[kind].concat(verdict.jobs);
      if (checksItself)
        needs.runs = needs.runs.concat(
          (verdict.runs ?? []).map(({ directory, revision }) => ({ directory, revision })),
        );
      if (verdict.entries !== undefined) needs.stages.push(`${id} ${verdict.entries}\n`);
    }
    return needs;
  };
  const [byValues, byContent] = [new Map<string, Needs | Holdup>(), new Map<string, Needs | Holdup>()];
  return (run) => {
    const key = after?.each?.map((name) => run.parameters[name]).join('\0') ?? '';
    let answer = byValues.get(key);
    if (!answer) {
      const own = needsOf(run);
      answer = byContent.get(JSON.stringify(own)) ?? own;
      byContent.set(JSON.stringify(own), answer);
      byValues.set(key, answer);
    }
    return answer;
  };
}
