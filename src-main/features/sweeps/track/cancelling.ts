import type { Cluster } from '../../clusters/cluster';
import { quote } from '../../../platform/connection/quote';
import { runForText } from '../../../platform/connection/shell';
import { isFailure, isWaiting, type Job } from '../../../contract/jobs';
import { groupBy } from '../../../contract/common';
import { mayRetry, type Run } from '../../../contract/sweeps';
import { applyAction } from '../../jobs/job-actions';
import { haltMarker, revisionFolder } from '../../../schedulers/runner/layout';
import { markCancelledScript, markPrunedScript } from '../../../schedulers/runner/run-records';
import { isNamedFor } from './job-ownership';
import { runsOfJobs } from './run-jobs';
import { RunTasks } from './run-tasks';
import { withHoldup, type SweepRecord } from '../store/sweep-record';

/** For a sweep that stops at a failure: the run that has stopped each revision. */
export function haltingRuns({ definition, runs, trial }: SweepRecord): Map<string, Run> {
  const failed =
    definition.stopOnFailure && trial === null ? runs.filter((run) => run.ended && isFailure(run.state)) : [];
  return new Map(failed.sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0)).map((run) => [run.revision, run]));
}

/** A run can have more jobs than its latest, where one was resubmitted behind Jobdeck's back. */
async function cancelJobs(
  cluster: Cluster,
  sweep: SweepRecord,
  runs: Run[],
  fits: (job: Job, run: Run) => boolean,
): Promise<Job[]> {
  const scheduler = await cluster.scheduler();
  const indices = new Set(runs.map((run) => run.index));
  const wasSent = sweep.arrays.some((array) => array.runs.some((index) => indices.has(index)));
  const queued = wasSent ? await scheduler.queue({ users: 'me' }) : [];
  const runOf = runsOfJobs(sweep, scheduler.batch.firstIndex);
  const tasks = new RunTasks(sweep, scheduler.batch.firstIndex, new Map(), 0);
  const packed = groupBy(
    sweep.runs.filter((run) => run.jobId !== null && !run.ended && tasks.isPacked(run)),
    (run) => tasks.keyOf(run),
  );
  const targets = queued.filter((job) => {
    const { run, key = '' } = runOf(job) ?? {};
    const sharers = run && packed.get(key);
    // A packed job itself sees to the marks of some of its runs.
    if (sharers) return !job.ended && sharers.every((one) => indices.has(one.index) && fits(job, one));
    return run && !tasks.isPacked(run) && indices.has(run.index) && !job.ended && fits(job, run);
  });
  await applyAction(scheduler, 'cancel', targets, queued);
  return targets;
}

/** Drops those of these runs whose jobs still wait, as the scheduler does when a predecessor fails. */
export async function dropWaitingRuns(cluster: Cluster, sweep: SweepRecord, runs: Run[]): Promise<void> {
  const jobs = await cancelJobs(cluster, sweep, runs, (job, run) => job.id === run.jobId && isWaiting(job));
  const ids = new Set(jobs.map(({ id }) => id));
  const dropped = runs.filter(({ jobId }) => ids.has(jobId ?? ''));
  await runForText(cluster.link, {
    label: 'Recording the cancel',
    script: markCancelledScript(sweep.directory, dropped, 'blocked'),
  });
}

/** The mark also keeps every other process from sending the runs that are unsent. */
async function mark(cluster: Cluster, sweep: SweepRecord, runs: Run[], before: string[] = []): Promise<void> {
  const script = [...before, markCancelledScript(sweep.directory, runs)].join('\n');
  await runForText(cluster.link, { label: 'Recording the cancel', script });
}

export async function cancelRuns(cluster: Cluster, sweep: SweepRecord, runs: Run[]): Promise<void> {
  const open = runs.filter((run) => !run.ended || mayRetry(sweep.definition, run));
  // A run that requeues itself must find the mark, even if it does so just as its job is cancelled.
  const mayComeBack = sweep.definition.onPreempt !== undefined;
  if (mayComeBack) await mark(cluster, sweep, open);
  // The job of a run that has just ended lingers for a moment, and cancelling it would spoil its outcome.
  await cancelJobs(cluster, sweep, runs, (job, run) => !run.ended || job.id !== run.jobId || isWaiting(job));
  await mark(cluster, sweep, open);
}

/** The mark comes first, so that no process takes such a run for cancelled, failed or completed. */
export async function pruneRuns(
  cluster: Cluster,
  sweep: SweepRecord,
  reasons: ReadonlyMap<Run, string>,
): Promise<void> {
  const script = markPrunedScript(sweep.directory, reasons);
  const marked = (await runForText(cluster.link, { label: 'Stopping runs early', script })).split('\n');
  const runs = [...reasons.keys()].filter(({ index }) => marked.includes(String(index)));
  await cancelJobs(cluster, sweep, runs, () => true);
}

/**
 * For a sweep whose folder is gone, and with it all that its runs have recorded. Gives the sweep as it then is.
 * With `isWhole`, arrays that this computer has not learnt of are cancelled too.
 */
export async function cancelWithoutFolder(
  cluster: Cluster,
  sweep: SweepRecord,
  runs: Run[],
  isWhole: boolean,
): Promise<SweepRecord> {
  const scheduler = await cluster.scheduler();
  const open = new Set(runs.filter((run) => !run.ended));
  const queued = await scheduler.queue({ users: 'me' });
  const runOf = runsOfJobs(sweep, scheduler.batch.firstIndex);
  const targets = queued.filter((job) => {
    const run = runOf(job)?.run;
    return !job.ended && (run ? open.has(run) : isWhole && isNamedFor(job, sweep.id));
  });
  await applyAction(scheduler, 'cancel', targets, queued);
  const cancelled = new Set(targets.map((job) => runOf(job)?.run));
  const ended = (run: Run): Run =>
    run.state === 'unsent' || cancelled.has(run)
      ? { ...run, state: 'cancelled', ended: true, reason: null }
      : { ...run, state: 'unknown', ended: true, reason: 'It has left the queue, and its folder is gone' };
  return withHoldup({ ...sweep, runs: sweep.runs.map((run) => (open.has(run) ? ended(run) : run)) }, null);
}

/**
 * Cancels what has not started once a run has failed, and gives whether there was any. A failing run does this for its
 * own array, but it cannot know of a time limit, nor of unsent runs.
 */
export async function haltAfterFailure(cluster: Cluster, sweep: SweepRecord): Promise<boolean> {
  const halting = haltingRuns(sweep);
  const waiting = sweep.runs.filter(
    (run) => halting.has(run.revision) && ['unsent', 'pending', 'held'].includes(run.state),
  );
  if (waiting.length === 0) return false;
  const markers = [...halting].map(
    ([revision, { index }]) => `echo ${index} >>${quote(haltMarker(revisionFolder(sweep.directory, revision)))}`,
  );
  await mark(cluster, sweep, waiting, markers);
  await cancelJobs(cluster, sweep, waiting, isWaiting);
  return true;
}
