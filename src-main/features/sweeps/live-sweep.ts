import type { Monitors } from '../jobs/monitors';
import { setTimeout as delay } from 'node:timers/promises';
import type { Ask } from '../../platform/connection/sign-in';
import type { Emit } from '../../contract/api/calls';
import { inputError, isLinkProblem, newToken, toProblem, type Problem } from '../../contract/common';
import { countRuns, isInDoubt, submitsAutomatically } from '../../contract/sweeps';
import type { Run, Sweep, SweepSummary } from '../../contract/sweeps';
import type { JobMonitor } from '../jobs/job-monitor';
import { parameterNames } from './plan/expand';
import { cancelRuns, cancelWithoutFolder, dropWaitingRuns, haltAfterFailure, pruneRuns } from './track/cancelling';
import { Journal } from './store/journal';
import { scaled } from './track/pauses';
import { automaticRetries, dueForRetry } from './submit/auto-retry';
import { prerequisitesOf, waitsForRetryIn } from './submit/prerequisites';
import { commitRevision, type AutomaticRetry, type Revision } from './submit/revision';
import { hasOwnName } from './track/run-jobs';
import { SendPacer } from './submit/send-pacer';
import { Sender, type SendMode } from './submit/sender';
import type { Results } from './results/results';
import { lossesFor, mayAddRuns, mayPrune, pauseOf, runsToPrune } from './steering';
import { addsRuns, markSearch, runsToCome, searchStatusOf } from './store/search-state';
import { isFolderGone } from './store/sweep-folder';
import { isQueued, isRetrying, withHoldup, type SweepRecord } from './store/sweep-record';
import type { SweepStore } from './store/sweep-store';
import { DEFAULT_POLL_MS, PollPacer } from './track/poll-pacer';
import { Tracker } from './track/tracker';

/** The runs' own files are read this often, and less often while nothing changes. */
const QUICKEST_MS = scaled(2000);
const SLOWEST_MS = scaled(30_000);
/** Runs that are to be stopped or added within this time share their commands. A pool has no scheduler to spare. */
const STEERING_GAP_MS = scaled(10_000);
const STOPPING_PAUSES_MS = [300, 600, 1200];

export interface SweepSurroundings {
  store: SweepStore;
  results: Results;
  emit: Emit;
  ask: Ask;
  monitors: Monitors;
}

/** One sweep: what is known about it, and everything that reads or changes it, one thing at a time. */
export class LiveSweep {
  private readonly tracker = new Tracker();
  private readonly pacer = new SendPacer();
  private readonly pollPacer = new PollPacer();
  private problem: Problem | null = null;
  private accountingProblem: Problem | null = null;
  private work: Promise<unknown> = Promise.resolve();
  private following = false;
  private removed = false;
  private wasRead = false;
  private steeredAt = 0;
  private pauseMs = QUICKEST_MS;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    public record: SweepRecord,
    private readonly around: SweepSurroundings,
    private readonly sweepsOn: (cluster: string) => Promise<SweepRecord[]>,
    /** Reads it, and does all that happens by itself. */
    private readonly advance: (sweep: LiveSweep) => Promise<void>,
  ) {}

  get active(): boolean {
    return this.record.runs.some(isQueued);
  }

  /** Whether anything will happen to it without the user. */
  get moving(): boolean {
    return this.active || submitsAutomatically(this.record.holdup) || addsRuns(this.record) || isRetrying(this.record);
  }

  summary(): SweepSummary {
    const { id, cluster, createdAt, updatedAt, directory, definition, runs, holdup } = this.record;
    const { active, problem } = this;
    return {
      id,
      name: definition.name,
      cluster,
      createdAt,
      updatedAt,
      directory,
      counts: countRuns(runs),
      active,
      holdup,
      search: searchStatusOf(this.record),
      isRetrying: isRetrying(this.record),
      after: definition.after ?? null,
      problem,
      ...(definition.interactive && { isInteractive: true }),
    };
  }

  full(): Sweep {
    const { definition, notices, runs } = this.record;
    const hasNamedRuns = runs.some((run) => hasOwnName(this.record, run));
    return {
      ...this.summary(),
      parameterNames: parameterNames(definition),
      hasNamedRuns,
      isBatchScript: definition.batch !== undefined,
      isPacked: definition.pack !== undefined,
      notices,
      runs,
    };
  }

  /** Sends a sweep that was just staged. The journal keeps a second call from sending anything twice. */
  sendFirst(): Promise<void> {
    return this.serially((monitor) => this.send(monitor, 'first'));
  }

  /** Sends every run that is not queued yet, and so ends a trial. In a pool, also those that a restart has cut off. */
  resume(): Promise<void> {
    return this.serially(async (monitor) => {
      const isPool = (await monitor.cluster.scheduler()).pool !== undefined;
      if (isPool) await monitor.refresh();
      await this.read(monitor, isPool);
      const retry = this.record.runs.flatMap((run) => (isPool && run.state === 'node-failed' ? run.index : []));
      if (retry.length > 0) await this.commit(monitor, { token: newToken(), retry, overrides: {}, freshFiles: false });
      const { trial, runs } = this.record;
      if (trial !== null && runs[trial]?.state !== 'unsent') this.record = { ...this.record, trial: null };
      await this.send(monitor, 'resume');
      if (runsToCome(this.record) === 0) return;
      await this.adopt(await markSearch(monitor.cluster.link, this.record, 'resumed'));
      await this.steer(monitor, true);
    });
  }

  revise(revision: Revision): Promise<void> {
    return this.serially(async (monitor) => {
      if (this.record.submitting === 'staging')
        throw inputError(`The submission of ${this.record.id} was interrupted.`, { hint: 'Resume it first.' });
      await monitor.refresh();
      await this.read(monitor, true);
      const { results } = this.around;
      const [before, losses] = [this.record, await lossesFor(results, this.record, revision.definition, true)];
      await this.commit(monitor, { ...revision, losses });
      // A retry alone does not take up a search that was stopped.
      if (this.record.searchMark !== 'stopped' || this.record.runs.length > before.runs.length)
        await this.adopt(await markSearch(monitor.cluster.link, this.record, 'resumed', before.runs.length));
      await this.send(monitor, 'auto');
    });
  }

  /**
   * Reads the sweep. The scheduler is polled first if `askScheduler` is set, or if a poll is due. With `maySend`, unsent
   * runs are then submitted if they are due, hopeless ones stopped, and a search's next ones added.
   */
  refresh(askScheduler: boolean, maySend = false): Promise<void> {
    return this.serially(async (monitor) => {
      const pollMs = monitor.cluster.profile.pollSeconds * 1000 || DEFAULT_POLL_MS;
      // In the window, the monitor's own timer sees to the regular polls.
      const isDue = !this.following && Date.now() - monitor.polledAt > pollMs;
      // The runs' own files are worth reading even while the scheduler is down.
      const pollProblem = askScheduler || isDue ? await monitor.refresh().then(() => null, toProblem) : null;
      await this.read(monitor, askScheduler, pollProblem);
      if (!askScheduler && this.pollPacer.isDue(this.record, monitor, this.following)) {
        await monitor.refresh();
        await this.read(monitor, true);
      }
      if (maySend && submitsAutomatically(this.record.holdup) && this.pacer.isDue(this.record.runs))
        await this.send(monitor, 'auto');
      if (maySend) await this.steer(monitor);
    });
  }

  async retryAutomatically(): Promise<void> {
    if (dueForRetry(this.record).length === 0) return;
    return this.serially(async (monitor) => {
      const due = dueForRetry(this.record);
      if (due.length === 0 || !(await this.maySteer(monitor))) return;
      this.steeredAt = Date.now();
      const { retries, refusals } = await automaticRetries(
        monitor.cluster,
        this.record,
        due,
        monitor.jobs,
        this.sweepsOn,
      );
      const explained = (run: Run, noRetry = refusals.get(run.index)): Run =>
        noRetry ? { ...run, noRetry, reason: noRetry } : run;
      await this.adopt({ ...this.record, runs: this.record.runs.map((run) => explained(run)) });
      if (retries.size > 0) await this.retry(monitor, retries);
    });
  }

  /** Queues anew the runs that `choose` gives, unless they start first, and submits what a predecessor had held up. */
  sendAgain(choose: (sweep: SweepRecord) => Run[]): Promise<void> {
    return this.serially(async (monitor) => {
      await monitor.refresh();
      await this.read(monitor, true);
      const waiting = choose(this.record).filter((run) => !run.ended && !run.awaits);
      if (waiting.length > 0) {
        await dropWaitingRuns(monitor.cluster, this.record, waiting);
        await monitor.refresh();
        await this.read(monitor, true);
        await this.untilEnded(monitor, new Set(waiting.map(({ index }) => index)));
      }
      const dropped = choose(this.record).filter((run) => run.ended || run.awaits);
      await this.retry(
        monitor,
        new Map(dropped.map(({ index, revision }) => [index, { revision, overrides: {}, counts: false }])),
      );
    });
  }

  note(notice: string): Promise<void> {
    return this.serially(() => this.addNotice(notice));
  }

  /** Cancels these runs, or all. */
  cancel(indices?: number[]): Promise<void> {
    const missing = indices?.find((index) => index >= this.record.runs.length);
    if (missing !== undefined) return Promise.reject(inputError(`The sweep ${this.record.id} has no run ${missing}.`));
    const chosen = new Set(indices);
    const named = (): Run[] => this.record.runs.filter((run) => !indices || chosen.has(run.index));
    return this.serially(async (monitor) => {
      if (this.record.submitting === 'staging' || (await isFolderGone(monitor.cluster.link, this.record.directory))) {
        const cancelled = await cancelWithoutFolder(monitor.cluster, this.record, named(), !indices);
        await this.adopt(indices ? cancelled : { ...cancelled, searchMark: 'stopped' });
        return monitor.hurry();
      }
      if (!indices && runsToCome(this.record) > 0) await markSearch(monitor.cluster.link, this.record, 'stopped');
      await this.read(monitor, true);
      await cancelRuns(monitor.cluster, this.record, named());
      await monitor.refresh();
      await this.read(monitor, true);
      await this.untilEnded(monitor, new Set(named().map(({ index }) => index)));
      monitor.hurry();
    });
  }

  /** Keeps reading and sending the sweep for as long as it moves. */
  follow(): void {
    this.following = true;
    this.scheduleNext();
  }

  /** Takes over what another process has learnt. */
  replace(record: SweepRecord): void {
    this.record = record;
    this.around.emit({ type: 'sweep', sweep: this.summary(), runsChanged: true });
    this.scheduleNext();
  }

  /** The monitor has polled. `touched` says that one of this sweep's jobs has changed. */
  onPoll(touched: boolean): void {
    if (!this.following || !(touched || this.problem || this.active)) return;
    this.serially((monitor) => this.read(monitor, touched)).catch(() => undefined);
  }

  stop(): void {
    this.following = false;
    clearTimeout(this.timer);
  }

  /** After this, no reading that is under way stores the sweep again. */
  retire(): void {
    this.removed = true;
    this.stop();
  }

  private async read(monitor: JobMonitor, thorough: boolean, problem: Problem | null = null): Promise<void> {
    this.wasRead = true;
    if (this.record.submitting === 'staging') return;
    await this.track(monitor, thorough, problem);
    if (problem || !(await haltAfterFailure(monitor.cluster, this.record))) return;
    await monitor.refresh();
    await this.track(monitor, true, null);
  }

  private async track(monitor: JobMonitor, thorough: boolean, pollProblem: Problem | null): Promise<void> {
    const { after } = this.record.definition;
    const stages = after ? (await this.sweepsOn(this.record.cluster)).filter(({ id }) => after.ids.includes(id)) : [];
    const { sweep, problem } = await this.tracker.read(
      this.record,
      monitor,
      thorough,
      waitsForRetryIn(stages, after?.each),
    );
    // Only a thorough reading asks about the runs that have ended, so only that can clear a doubt about them.
    const lasting = !thorough && sweep.runs.some((run) => run.isUnconfirmed) ? this.accountingProblem : null;
    this.accountingProblem = problem ?? lasting;
    await this.adopt(sweep, pollProblem ?? this.accountingProblem);
  }

  private async retry(monitor: JobMonitor, retries: Map<number, AutomaticRetry>): Promise<void> {
    const [token, retry] = [newToken(), [...retries.keys()]];
    if (retry.length > 0)
      await this.commit(monitor, { token, retry, retries, overrides: {}, freshFiles: false, isAutomatic: true });
    await this.send(monitor, 'auto', false);
  }

  private async addNotice(notice: string): Promise<void> {
    if (!this.record.notices.includes(notice))
      await this.adopt({ ...this.record, notices: [...this.record.notices, notice] });
  }

  private async maySteer(monitor: JobMonitor): Promise<boolean> {
    const gapMs = (await monitor.cluster.scheduler()).pool ? 0 : STEERING_GAP_MS / (this.active ? 1 : 5);
    return Date.now() - this.steeredAt >= gapMs;
  }

  private async steer(monitor: JobMonitor, isAsked = false): Promise<void> {
    const { objective, earlyStop } = this.record.definition;
    if (!objective || this.record.submitting === 'staging' || !(mayPrune(this.record) || mayAddRuns(this.record)))
      return;
    if (!isAsked && !(await this.maySteer(monitor))) return;
    const evidence = await this.around.results.evidenceOf(this.record);
    const { reasons, notice } = earlyStop ? runsToPrune(this.record, objective, earlyStop, evidence) : {};
    if (notice) await this.addNotice(notice);
    if (reasons?.size) {
      this.steeredAt = Date.now();
      await pruneRuns(monitor.cluster, this.record, reasons);
      await this.untilEnded(monitor, new Set([...reasons.keys()].map(({ index }) => index)));
    }
    if (!mayAddRuns(this.record)) return;
    const { losses } = reasons?.size ? await this.around.results.evidenceOf(this.record) : evidence;
    const searchPause = pauseOf(this.record, objective, { ...evidence, losses });
    if (searchPause) return this.adopt({ ...this.record, searchPause });
    this.steeredAt = Date.now();
    await this.commit(monitor, {
      token: newToken(),
      retry: [],
      overrides: {},
      freshFiles: false,
      losses,
      isAutomatic: true,
    });
    await this.send(monitor, 'auto', false);
  }

  /** Most runs stop within a moment of a cancel. */
  private async untilEnded(monitor: JobMonitor, indices: ReadonlySet<number>): Promise<void> {
    for (const pause of STOPPING_PAUSES_MS) {
      if (this.record.runs.every(({ index, ended }) => ended || !indices.has(index))) break;
      await delay(pause);
      await this.read(monitor, false);
    }
  }

  /** `hurries` makes the next polls come sooner, as they do after an action of the user's. */
  private async send(monitor: JobMonitor, mode: SendMode, hurries = true): Promise<void> {
    const scheduler = await monitor.cluster.scheduler();
    const arrays = this.record.arrays.length;
    try {
      await this.withJournal(monitor, async (journal) => {
        if (mode !== 'first') await journal.read('Reading the submissions');
        await new Sender(journal, scheduler, mode, () => prerequisitesOf(journal.sweep, monitor, this.sweepsOn)).send();
        if (!isInDoubt(journal.sweep.holdup)) journal.sweep = { ...journal.sweep, submitting: undefined };
      });
    } catch (error) {
      const lost = { kind: 'doubt' as const, reason: 'The link was lost during the submission' };
      if (isLinkProblem(toProblem(error))) await this.adopt(withHoldup(this.record, lost));
      throw error;
    } finally {
      this.pacer.noteTry(this.record.runs, this.record.arrays.length > arrays);
      if (hurries && this.record.arrays.length > arrays) monitor.hurry();
    }
  }

  private commit(monitor: JobMonitor, revision: Revision): Promise<void> {
    return this.withJournal(monitor, (journal) =>
      commitRevision(monitor.cluster, journal, revision, { ...this.around, stages: this.sweepsOn }),
    );
  }

  /** What the work has learnt is kept even if it fails halfway. */
  private async withJournal(monitor: JobMonitor, work: (journal: Journal) => Promise<void>): Promise<void> {
    const journal = new Journal(monitor.cluster.link, await monitor.cluster.scheduler(), this.record);
    try {
      await work(journal);
    } finally {
      await this.adopt(journal.sweep);
    }
  }

  private async adopt(next: SweepRecord, problem: Problem | null = null): Promise<void> {
    if (this.removed) return;
    const content = (record: SweepRecord): string =>
      JSON.stringify([
        record.nextEntry,
        record.holdup,
        record.submitting,
        record.sources,
        record.runs,
        record.searchMark,
        record.searchPause,
        record.notices,
      ]);
    const changed = content(next) !== content(this.record);
    this.pauseMs = changed ? QUICKEST_MS : Math.min(this.pauseMs * 1.15, SLOWEST_MS);
    this.record = next;
    this.problem = problem;
    if (changed) await this.around.store.save(next);
    this.around.emit({ type: 'sweep', sweep: this.summary(), runsChanged: changed });
  }

  private serially<T>(task: (monitor: JobMonitor) => Promise<T>): Promise<T> {
    const result = this.work.then(() => task(this.around.monitors.on(this.record.cluster)));
    this.work = result
      .catch((error: unknown) => {
        // A wrong request says nothing about the sweep.
        if (this.removed || toProblem(error).kind === 'input') return;
        this.problem = toProblem(error);
        this.pauseMs = SLOWEST_MS;
        this.around.emit({ type: 'sweep', sweep: this.summary(), runsChanged: false });
      })
      .then(() => this.scheduleNext());
    return result;
  }

  private scheduleNext(): void {
    clearTimeout(this.timer);
    // Another process may have queued more than it lived to record.
    if (!this.following || !(this.moving || (!this.wasRead && isInDoubt(this.record.holdup)))) return;
    // A large sweep costs the file system more to read.
    const pauseMs = Math.max(this.around.monitors.visible ? this.pauseMs : SLOWEST_MS, this.record.runs.length);
    this.timer = setTimeout(() => void this.advance(this).catch(() => undefined), pauseMs).unref();
  }
}
