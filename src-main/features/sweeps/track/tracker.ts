import { runSections } from '../../../platform/connection/shell';
import { isActive, type Job } from '../../../contract/jobs';
import { epochSeconds, failure, isLinkProblem, toProblem, type Problem } from '../../../contract/common';
import { NOT_STARTED, type Run } from '../../../contract/sweeps';
import type { JobMonitor } from '../../jobs/job-monitor';
import { tidyCheckouts } from '../../../schedulers/runner/checkouts';
import {
  parseHalts,
  parseRecords,
  readHaltsScript,
  readRecordsScript,
  recordIn,
  type RunRecord,
} from '../../../schedulers/runner/run-records';
import type { Scheduler } from '../../../schedulers/scheduler';
import { haltingRuns } from './cancelling';
import { earlierSecondsOf } from './earlier-time';
import { Journal } from '../store/journal';
import { killedForMemory, OUT_OF_MEMORY, wasKilled } from './memory-kills';
import { keyOfJob, keyOfTask } from './run-jobs';
import { isNewer, statusOf, type SchedulerView } from './run-state';
import { recordScriptJobs } from '../store/script-runs';
import { readSearchMarkScript, withSearchMark } from '../store/search-state';
import { requireFolderScript } from '../store/sweep-folder';
import { withHoldup, type SweepRecord } from '../store/sweep-record';

/** Jobs by their array and index. Where a resubmitted job gets a new id, the newest counts. */
function byTask(jobs: Iterable<Job>): Map<string, Job> {
  const tasks = new Map<string, Job>();
  for (const job of jobs) {
    const key = keyOfJob(job);
    // The script of a heterogeneous job runs in its first part.
    if (!/\+[1-9]/.test(job.id) && !isNewer(tasks.get(key)?.id, job.id)) tasks.set(key, job);
  }
  return tasks;
}

/**
 * A scheduler has nothing to say about a run that a failure kept from starting. The markers still name the run that
 * failed once that has gone again.
 */
function withHaltsExplained(sweep: SweepRecord, marked: Map<string, number>): SweepRecord {
  const halting = new Map([...haltingRuns(sweep)].map(([revision, { index }]) => [revision, index]));
  for (const [revision, index] of marked) halting.set(revision, index);
  const { after } = sweep.definition;
  const awaited =
    after?.until === 'completed' && sweep.runs.every((run) => run.attempts === 0 || run.nodes.length === 0)
      ? after.ids.join(', ')
      : null;
  const explained = (run: Run): Run => {
    const cause = halting.get(run.revision);
    const wasDropped = run.ended && run.nodes.length === 0 && (run.state === 'cancelled' || run.state === 'unknown');
    const why =
      cause !== undefined
        ? `since run ${cause} failed`
        : awaited && run.jobId && `as it was to wait until ${awaited} completed`;
    return why && wasDropped ? { ...run, state: 'cancelled', reason: `${NOT_STARTED}, ${why}` } : run;
  };
  return halting.size > 0 || awaited ? { ...sweep, runs: sweep.runs.map(explained) } : sweep;
}

/** Whether the scheduler has yet to say how the run's latest attempt ended. */
const isStillOpen = (view: SchedulerView, { latest }: RunRecord): boolean =>
  view === 'unasked' || (typeof view === 'object' && !view.ended && view.restarts === latest?.restarts);

function updatedRun(run: Run, record: RunRecord, view: SchedulerView, awaitsWord: boolean, wrapped: boolean): Run {
  const {
    isStuck: _isStuck,
    noNewsSince: _noNewsSince,
    isUnconfirmed: _isUnconfirmed,
    commit: _commit,
    ...lasting
  } = run;
  const { commit } = record.latest ?? {};
  const ids = [record.latest?.jobId, typeof view === 'object' ? view.id : undefined];
  const jobId = ids.reduce((newest, id) => (isNewer(id, newest) ? id : newest), run.jobId ?? undefined) ?? null;
  const [status, { preempted }] = [statusOf(record, view), record];
  const isUnconfirmed = status.ended && awaitsWord && record.prunedFor === null;
  // A batch script can have started and been requeued between two readings.
  if (!wrapped && typeof view === 'object') status.attempts = Math.max(status.attempts, view.attempts);
  return {
    ...lasting,
    ...status,
    // However it took the signal, it has not run its course.
    ...(status.ended && record.prunedFor !== null && { state: 'pruned' as const, reason: record.prunedFor }),
    ...(record.wasPruned && { wasPruned: true as const }),
    jobId,
    ...(!status.ended &&
      typeof view === 'object' &&
      view.noNewsSince !== null && { noNewsSince: view.noNewsSince, reason: view.reason }),
    ...(commit && { commit: commit.hash + (commit.dirty ? '-dirty' : '') }),
    ...(status.attempts > 1 && { earlierSeconds: earlierSecondsOf(record, view, status.attempts) }),
    ...(preempted.length > 0 && { preempted }),
    ...(isUnconfirmed && { isUnconfirmed }),
  };
}

/** Job ids mean nothing on another cluster of the same login. Its runs would look lost there, and be sent twice. */
function requireOwnCluster({ id, arrays }: SweepRecord, { info }: Scheduler): void {
  const other = arrays.find(({ cluster }) => cluster !== undefined && cluster !== info.cluster)?.cluster;
  if (other === undefined) return;
  throw failure(`The sweep ${id} went to the ${info.label} cluster ${other}, which this profile does not name.`, {
    hint: `Set the profile's cluster to ${other}, or adopt the sweep's folder in a profile that has it.`,
  });
}

/** What accounting could not tell is no reason to hide what the runs themselves have recorded. */
function withoutAccounting(error: unknown): Problem {
  const problem = toProblem(error);
  if (isLinkProblem(problem)) throw error;
  return {
    ...problem,
    message: `Runs that have left the queue are shown as they recorded themselves. ${problem.message}`,
  };
}

/** What accounting said, which is nothing where there is none or where it failed. */
interface Lookup {
  jobs: Map<string, Job> | null;
  problem: Problem | null;
}

/** Brings a sweep up to date from its folder and the monitor's last poll, with one command for any number of runs. */
export class Tracker {
  /** Accounting's answer for the poll that it was asked after, so that each poll costs one lookup at most. */
  private lookup: (Lookup & { polledAt: number; ids: string[] }) | null = null;

  /** A `thorough` reading also revisits the runs that have ended, which a requeue can bring back. */
  async read(
    given: SweepRecord,
    monitor: JobMonitor,
    thorough: boolean,
  ): Promise<{ sweep: SweepRecord; problem: Problem | null }> {
    const { cluster } = monitor;
    const scheduler = await cluster.scheduler();
    // Taken before the files are read, so that the files are never the older of the two.
    const { jobs, polledAt } = monitor;
    const journal = new Journal(cluster.link, scheduler, given);
    const open = given.runs.filter((run) => !run.ended).map((run) => run.index);
    const output = await runSections(cluster.link, 'Reading the sweep', {
      folder: requireFolderScript(given.directory),
      journal: journal.readScript,
      records: readRecordsScript(given.directory, thorough || open.length === given.runs.length ? 'all' : open),
      halts: readHaltsScript(given.directory),
      search: readSearchMarkScript(given),
    });
    await journal.takeIn(output.journal);
    requireOwnCluster(journal.sweep, scheduler);
    await journal.completeSources();
    const doubtProblem = thorough ? await journal.lookUp().then(() => null, withoutAccounting) : null;
    const sweep = withSearchMark(journal.sweep, output.search);
    // A revision brings back runs whose records were not asked for.
    if (sweep.revisions.length > given.revisions.length) return this.read(sweep, monitor, thorough);

    let histories = parseRecords(output.records);
    const recordOf = (run: Run): RunRecord => recordIn(histories.get(run.index), run.revision);
    const tasks = new Map(
      sweep.arrays.flatMap((array) =>
        array.runs.flatMap((index, task) =>
          array.jobIds[task]
            ? [[index, { seenAt: array.seenAt, key: keyOfTask(array, task, scheduler.batch.firstIndex) }] as const]
            : [],
        ),
      ),
    );
    const isAsked = (run: Run): boolean => (tasks.get(run.index)?.seenAt ?? Infinity) < polledAt;
    const listed = byTask(jobs.values());
    const jobOf = (run: Run): Job | undefined =>
      isAsked(run) ? listed.get(tasks.get(run.index)?.key ?? '') : undefined;
    /** A run that has ended stays as it is once the scheduler has forgotten it, unless it has started again. */
    const isSettled = (run: Run): boolean =>
      run.jobId === null ||
      (run.ended &&
        (!thorough ||
          (!jobOf(run) && run.state !== 'unknown' && !run.isUnconfirmed && recordOf(run).attempts <= run.attempts)));
    const { memoryKillWords } = scheduler.batch;
    const mayOverrule = memoryKillWords !== undefined;
    const isMissing = (run: Run): boolean =>
      !isSettled(run) &&
      isAsked(run) &&
      !jobOf(run) &&
      (mayOverrule || statusOf(recordOf(run), 'unasked').state !== 'completed');

    const missing = new Set(sweep.runs.filter(isMissing).map((run) => run.index));
    const arrayIds = sweep.arrays
      .filter(({ runs }) => runs.some((index) => missing.has(index)))
      .map(({ arrayId }) => arrayId);
    const { jobs: recorded = null, problem = null } =
      arrayIds.length > 0 ? await this.lookUp(scheduler, arrayIds, polledAt) : {};
    const viewOf = (run: Run): SchedulerView => {
      if (!missing.has(run.index)) return jobOf(run) ?? 'unasked';
      const job = recorded?.get(tasks.get(run.index)?.key ?? '');
      // Accounting can go on calling a job active that the queue no longer has.
      return job && !isActive(job.state) ? job : recorded && !job ? 'absent' : 'forgotten';
    };
    const { scripts } = scheduler.batch;
    if (sweep.definition.batch && scripts) {
      const seen = sweep.runs.flatMap((run) => {
        const job = isSettled(run) ? null : viewOf(run);
        return job && typeof job === 'object' ? { run, job, record: recordOf(run) } : [];
      });
      histories = parseRecords(output.records + (await recordScriptJobs(cluster.link, sweep, seen, scripts)));
    }
    const runs = sweep.runs.map((run): Run => {
      if (run.state === 'unsent' && recordOf(run).cancelledAt !== null)
        return { ...run, state: 'cancelled', ended: true, reason: null };
      // Format 1 did not keep this.
      if (isSettled(run) && thorough && run.attempts > 1 && run.jobId !== null && run.earlierSeconds === undefined)
        return { ...run, earlierSeconds: earlierSecondsOf(recordOf(run), 'forgotten', run.attempts) };
      if (isSettled(run)) return run;
      const [record, view] = [recordOf(run), viewOf(run)];
      const awaitsWord = missing.has(run.index) ? problem !== null : mayOverrule && isStillOpen(view, record);
      return updatedRun(run, record, view, awaitsWord, !(sweep.definition.batch && scripts));
    });
    const killed = runs.filter((run) => run !== sweep.runs[run.index] && wasKilled(run, recordOf(run)));
    for (const run of mayOverrule ? await killedForMemory(cluster.link, sweep, killed, memoryKillWords) : [])
      runs[run.index] = { ...run, ...OUT_OF_MEMORY };
    const cutShort = runs.filter((run) => {
      const { latest } = recordOf(run);
      return run.ended && !given.runs[run.index]?.ended && latest !== null && (!latest.end || latest.cause !== null);
    });
    if (sweep.definition.files.length > 0 && cutShort.length > 0) await tidyCheckouts(cluster.link, cutShort);
    const updated = withHoldup({ ...sweep, runs, updatedAt: epochSeconds() }, sweep.holdup);
    return { sweep: withHaltsExplained(updated, parseHalts(output.halts)), problem: problem ?? doubtProblem };
  }

  private async lookUp(scheduler: Scheduler, ids: string[], polledAt: number): Promise<Lookup> {
    const { lookup } = this;
    if (lookup?.polledAt === polledAt && ids.every((id) => lookup.ids.includes(id))) return lookup;
    const answer = await scheduler.history({ ids }).then(
      (jobs) => ({ jobs: jobs && byTask(jobs), problem: null }),
      (error: unknown) => ({ jobs: null, problem: withoutAccounting(error) }),
    );
    this.lookup = { polledAt, ids, ...answer };
    return answer;
  }
}
