import { runSections } from '../../../platform/connection/shell';
import { isActive, type Job } from '../../../contract/jobs';
import { epochSeconds, failure, isLinkProblem, toProblem, type Problem } from '../../../contract/common';
import { mayRetry, NOT_STARTED, type Run } from '../../../contract/sweeps';
import type { JobMonitor } from '../../jobs/job-monitor';
import { tidyCheckouts } from '../../../schedulers/runner/checkouts';
import {
  parseChanges,
  parseHalts,
  parseRecords,
  readHaltsScript,
  readChangesScript,
  recordIn,
  type RunHistory,
  type RunRecord,
} from '../../../schedulers/runner/run-records';
import type { Scheduler } from '../../../schedulers/scheduler';
import { haltingRuns } from './cancelling';
import { earlierSecondsOf } from './earlier-time';
import { Journal } from '../store/journal';
import { killedForMemory, OUT_OF_MEMORY, wasKilled } from './memory-kills';
import { packedStatusOf } from './packed-state';
import { byTask, RunTasks } from './run-tasks';
import { isNewer, statusOf, type RunStatus, type SchedulerView } from './run-state';
import { recordScriptJobs } from '../store/script-runs';
import { readSearchMarkScript, withSearchMark } from '../store/search-state';
import { requireFolderScript } from '../store/sweep-folder';
import { withHoldup, type SweepRecord } from '../store/sweep-record';

/**
 * A scheduler has nothing to say about a run that a failure kept from starting. The markers still name the run that
 * failed once that has gone again.
 */
function withHaltsExplained(sweep: SweepRecord, marked: Map<string, number>): SweepRecord {
  const halting = new Map([...haltingRuns(sweep)].map(([revision, { index }]) => [revision, index]));
  for (const [revision, index] of marked) halting.set(revision, index);
  const explained = (run: Run): Run => {
    const cause = halting.get(run.revision);
    return cause !== undefined && wasDropped(run)
      ? { ...run, state: 'cancelled', reason: `${NOT_STARTED}, since run ${cause} failed` }
      : run;
  };
  return halting.size > 0 ? { ...sweep, runs: sweep.runs.map(explained) } : sweep;
}

const wasDropped = ({ ended, nodes, state }: Run): boolean =>
  ended && nodes.length === 0 && (state === 'cancelled' || state === 'unknown');

/** For a run whose job was dropped since a predecessor did not complete. */
function blockedRun(run: Run, ids: string[], isHeld: boolean): Run {
  if (isHeld)
    return {
      ...run,
      state: 'pending',
      ended: false,
      awaits: 'retry',
      reason: `Waits for a retry in ${ids.join(', ')}`,
    };
  return {
    ...run,
    state: 'cancelled',
    isBlocked: true,
    reason: `${NOT_STARTED}, as it was to wait until ${ids.join(', ')} completed`,
  };
}

/** Whether the scheduler has yet to say how the run's latest attempt ended. */
const isStillOpen = (view: SchedulerView, { latest }: RunRecord): boolean =>
  view === 'unasked' || (typeof view === 'object' && !view.ended && view.restarts === latest?.restarts);

function updatedRun(
  run: Run,
  record: RunRecord,
  view: SchedulerView,
  status: RunStatus,
  awaitsWord: boolean,
  wrapped: boolean,
): Run {
  const {
    isStuck: _isStuck,
    noNewsSince: _noNewsSince,
    isUnconfirmed: _isUnconfirmed,
    commit: _commit,
    awaits: _awaits,
    isBlocked: _isBlocked,
    ...lasting
  } = run;
  const { commit, image } = record.latest ?? {};
  const ids = [record.latest?.jobId, typeof view === 'object' ? view.id : undefined];
  const jobId = ids.reduce((newest, id) => (isNewer(id, newest) ? id : newest), run.jobId ?? undefined) ?? null;
  const { preempted } = record;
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
    ...(image && { image }),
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

  /** Of the runs that have not ended, as last read. */
  private readonly histories = new Map<number, RunHistory>();
  /** Those that the list of changes has named, and whose own files do not show it yet, as over NFS. */
  private readonly announced = new Set<number>();

  /**
   * A `thorough` reading also revisits the ended runs of which the scheduler says otherwise. `isHeld` says that a run's
   * predecessor is to be retried.
   */
  async read(
    given: SweepRecord,
    monitor: JobMonitor,
    thorough: boolean,
    isHeld: (run: Run) => boolean,
  ): Promise<{ sweep: SweepRecord; problem: Problem | null }> {
    const { cluster } = monitor;
    const scheduler = await cluster.scheduler();
    // Taken before the files are read, so that the files are never the older of the two.
    const { jobs, polledAt } = monitor;
    const journal = new Journal(cluster.link, scheduler, given);
    const listed = byTask(jobs.values(), given);
    const tasks = new RunTasks(given, scheduler.batch.firstIndex, listed, polledAt);
    const isInDoubt = (run: Run): boolean => run.isUnconfirmed === true && mayRetry(given.definition, run);
    const isWanted = (run: Run): boolean =>
      tasks.mayHaveNews(run, thorough) ||
      isInDoubt(run) ||
      this.announced.has(run.index) ||
      (!run.ended && run.attempts > 0 && !this.histories.has(run.index));
    const wanted = given.runs.filter(isWanted).map(({ index }) => index);
    const output = await runSections(cluster.link, 'Reading the sweep', {
      folder: requireFolderScript(given.directory),
      journal: journal.readScript,
      records: readChangesScript(given.directory, given.changesRead ?? 0, wanted),
      halts: given.definition.stopOnFailure ? readHaltsScript(given.directory) : ':',
      search: readSearchMarkScript(given),
    });
    await journal.takeIn(output.journal);
    requireOwnCluster(journal.sweep, scheduler);
    await journal.completeSources();
    const doubtProblem = thorough ? await journal.lookUp().then(() => null, withoutAccounting) : null;
    const sweep = withSearchMark(journal.sweep, output.search);
    // New entries bring runs whose records were not asked for.
    if (sweep.nextEntry > given.nextEntry) return this.read(sweep, monitor, thorough, isHeld);

    const { offset, named } = parseChanges(output.records);
    const wasRead = new Set([...wanted, ...named]);
    let histories = parseRecords(output.records);
    const historyOf = ({ index }: Run): RunHistory | undefined =>
      histories.get(index) ?? (wasRead.has(index) ? undefined : this.histories.get(index));
    const recordOf = (run: Run): RunRecord => recordIn(historyOf(run), run.revision);
    const jobOf = (run: Run): Job | undefined => tasks.jobOf(run);
    /** A run that has ended stays as it is, unless it has started again or the scheduler may know better. */
    const isSettled = (run: Run): boolean => {
      if (run.jobId === null || (run.ended && !wasRead.has(run.index))) return true;
      if (!run.ended || recordOf(run).attempts > run.attempts || isInDoubt(run)) return false;
      return !thorough || (!jobOf(run) && run.state !== 'unknown' && !run.isUnconfirmed);
    };
    const workedJobs = new Set(
      sweep.runs.flatMap((run) =>
        tasks.isPacked(run) && (run.startedAt ?? recordOf(run).latest) ? tasks.keyOf(run) : [],
      ),
    );
    const statusIn = (run: Run, view: SchedulerView): RunStatus =>
      tasks.isPacked(run)
        ? packedStatusOf(recordOf(run), view, workedJobs.has(tasks.keyOf(run)))
        : statusOf(recordOf(run), view);
    const { memoryKillWords } = scheduler.batch;
    const mayOverrule = memoryKillWords !== undefined;
    const isMissing = (run: Run): boolean =>
      !isSettled(run) &&
      tasks.isAsked(run) &&
      !jobOf(run) &&
      (tasks.isPacked(run)
        ? !statusIn(run, 'unasked').ended
        : mayOverrule || statusIn(run, 'unasked').state !== 'completed');

    const missing = new Set(sweep.runs.filter(isMissing).map((run) => run.index));
    const arrayIds = sweep.arrays
      .filter(({ runs }) => runs.some((index) => missing.has(index)))
      .map(({ arrayId }) => arrayId);
    const { jobs: recorded = null, problem = null } =
      arrayIds.length > 0 ? await this.lookUp(scheduler, sweep, arrayIds, polledAt) : {};
    const viewOf = (run: Run): SchedulerView => {
      if (!missing.has(run.index)) return jobOf(run) ?? 'unasked';
      const job = recorded?.get(tasks.keyOf(run));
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
    const { after } = sweep.definition;
    const hasNotStarted = sweep.runs.every((run) => run.attempts === 0 || run.nodes.length === 0);
    const withRetryOff = (run: Run): Run =>
      mayRetry(sweep.definition, run) && recordOf(run).isWithdrawn ? { ...run, noRetry: 'Cancelled' } : run;
    const runs = sweep.runs.map((run): Run => {
      if (run.state === 'unsent' && recordOf(run).cancelledAt !== null)
        return { ...run, state: 'cancelled', ended: true, reason: null };
      // Format 1 did not keep this.
      if (
        isSettled(run) &&
        wasRead.has(run.index) &&
        run.attempts > 1 &&
        run.jobId !== null &&
        run.earlierSeconds === undefined
      )
        return { ...run, earlierSeconds: earlierSecondsOf(recordOf(run), 'forgotten', run.attempts) };
      if (isSettled(run)) return withRetryOff(run);
      const [record, view] = [recordOf(run), viewOf(run)];
      const awaitsWord = missing.has(run.index) ? problem !== null : mayOverrule && isStillOpen(view, record);
      const updated = updatedRun(
        run,
        record,
        view,
        statusIn(run, view),
        awaitsWord && !tasks.isPacked(run),
        !(sweep.definition.batch && scripts),
      );
      const isAwaited = after?.until === 'completed' && (hasNotStarted || tasks.waitsForSweeps(run));
      const isBlocked = isAwaited && wasDropped(updated) && !record.isWithdrawn;
      return isBlocked ? blockedRun(updated, after.ids, isHeld(run)) : withRetryOff(updated);
    });
    const killed = runs.filter((run) => run !== sweep.runs[run.index] && wasKilled(run, recordOf(run)));
    for (const run of mayOverrule ? await killedForMemory(cluster.link, sweep, killed, memoryKillWords) : [])
      runs[run.index] = { ...run, ...OUT_OF_MEMORY };
    const cutShort = runs.filter((run) => {
      const { latest } = recordOf(run);
      return run.ended && !given.runs[run.index]?.ended && latest !== null && (!latest.end || latest.cause !== null);
    });
    if (sweep.definition.files.length > 0 && cutShort.length > 0) await tidyCheckouts(cluster.link, cutShort);
    for (const run of runs.filter(({ index }) => wasRead.has(index))) {
      const history = histories.get(run.index);
      if (run.ended) this.histories.delete(run.index);
      else this.histories.set(run.index, history ?? { attempts: [], cancelled: null });
      if (history || run.ended) this.announced.delete(run.index);
      else if (named.includes(run.index)) this.announced.add(run.index);
    }
    const updated = withHoldup({ ...sweep, runs, changesRead: offset, updatedAt: epochSeconds() }, sweep.holdup);
    return { sweep: withHaltsExplained(updated, parseHalts(output.halts)), problem: problem ?? doubtProblem };
  }

  private async lookUp(scheduler: Scheduler, sweep: SweepRecord, ids: string[], polledAt: number): Promise<Lookup> {
    const { lookup } = this;
    if (lookup?.polledAt === polledAt && ids.every((id) => lookup.ids.includes(id))) return lookup;
    const answer = await scheduler.history({ ids }).then(
      (jobs) => ({ jobs: jobs && byTask(jobs, sweep), problem: null }),
      (error: unknown) => ({ jobs: null, problem: withoutAccounting(error) }),
    );
    this.lookup = { polledAt, ids, ...answer };
    return answer;
  }
}
