import { setTimeout as delay } from 'node:timers/promises';
import { runForText } from '../connection/shell';
import type { Emit } from '../contract/api';
import { isActive } from '../contract/jobs';
import { toProblem, type Problem } from '../contract/problem';
import { countRuns, type Run, type Sweep, type SweepSummary } from '../contract/sweeps';
import { applyAction } from '../monitor/job-actions';
import type { JobMonitor } from '../monitor/job-monitor';
import { markCancelledScript } from '../runner/run-records';
import { Sender } from './sender';
import type { Claim } from './submissions';
import type { SweepRecord, SweepStore } from './sweep-store';
import { Tracker, withClaims } from './tracker';

/** The runs' own files are read this often, and less often while nothing changes. */
const QUICKEST_MS = 2000;
const SLOWEST_MS = 30_000;
/** The least time between two polls that a sweep asks for, to learn why a run was stopped. */
const VERDICT_GAP_MS = 5000;
const DEFAULT_POLL_MS = 60_000;
const STOPPING_PAUSES_MS = [300, 600, 1200];

export interface SweepSurroundings {
  store: SweepStore;
  emit: Emit;
  /** Throws if the cluster is no longer saved. */
  monitorOf(cluster: string): JobMonitor;
  isVisible(): boolean;
  /** Another process has queued something on this cluster. */
  onOutsideSubmission(cluster: string): void;
}

/** One sweep: what is known about it, and everything that reads or changes it, one thing at a time. */
export class LiveSweep {
  private readonly tracker = new Tracker();
  private problem: Problem | null = null;
  private work: Promise<unknown> = Promise.resolve();
  private following = false;
  private pauseMs = QUICKEST_MS;
  private verdictGapMs = VERDICT_GAP_MS;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    public record: SweepRecord,
    private readonly around: SweepSurroundings,
  ) {}

  get active(): boolean {
    return this.record.runs.some((run) => !run.ended && run.state !== 'unsent');
  }

  summary(): SweepSummary {
    const { id, cluster, createdAt, updatedAt, directory, definition, runs } = this.record;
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
      problem,
    };
  }

  full(): Sweep {
    const { definition, notices, runs } = this.record;
    return { ...this.summary(), parameterNames: Object.keys(definition.parameters), notices, runs };
  }

  /** Sends the runs that are not queued yet, and gives every claim. */
  send(): Promise<Claim[]> {
    return this.inTurn(async (monitor) => {
      const scheduler = await monitor.cluster.scheduler();
      const claims = await new Sender(monitor.cluster.link, scheduler, this.record).send();
      await this.adopt(withClaims(this.record, claims, scheduler));
      monitor.hurry();
      return claims;
    });
  }

  /** Reads the sweep. The scheduler is polled first if `askScheduler` is set, or if a poll is due. */
  refresh(askScheduler: boolean): Promise<void> {
    return this.inTurn(async (monitor) => {
      const pollMs = monitor.cluster.profile.pollSeconds * 1000 || DEFAULT_POLL_MS;
      // In the window, the monitor's own timer sees to the regular polls.
      const isDue = !this.following && Date.now() - monitor.polledAt > pollMs;
      // The runs' own files are worth reading even while the scheduler is down.
      const pollProblem = askScheduler || isDue ? await monitor.refresh().then(() => null, toProblem) : null;
      await this.adopt(await this.tracker.read(this.record, monitor, askScheduler), pollProblem);
      if (askScheduler || !this.awaitsVerdict(monitor)) return;
      await monitor.refresh();
      await this.adopt(await this.tracker.read(this.record, monitor, true));
    });
  }

  cancel(): Promise<void> {
    return this.inTurn(async (monitor) => {
      const { cluster } = monitor;
      const scheduler = await cluster.scheduler();
      await this.adopt(await this.tracker.read(this.record, monitor, true));
      const ids = this.record.arrays.map(({ arrayId }) => arrayId);
      const queued = ids.length > 0 ? await scheduler.queue({ ids }) : [];
      await applyAction(
        scheduler,
        'cancel',
        queued.filter((job) => !job.ended),
        queued,
      );

      const open = this.record.runs.filter((run) => !run.ended).map((run) => run.index);
      await runForText(cluster.link, {
        label: 'Recording the cancel',
        script: markCancelledScript(this.record.directory, open),
      });
      const cancelUnsent = (run: Run): Run =>
        run.state === 'unsent' ? { ...run, state: 'cancelled', ended: true, reason: null } : run;
      this.record = { ...this.record, runs: this.record.runs.map(cancelUnsent) };
      await monitor.refresh();
      await this.adopt(await this.tracker.read(this.record, monitor, true), null, true);
      // Most runs stop within a moment, and the answer should say so.
      for (const pause of STOPPING_PAUSES_MS) {
        if (!this.active) break;
        await delay(pause);
        await this.adopt(await this.tracker.read(this.record, monitor, false));
      }
      monitor.hurry();
    });
  }

  /** Keeps reading the sweep for as long as it is active. */
  follow(): void {
    this.following = true;
    this.scheduleNext();
  }

  /** The monitor has polled. `touched` says that one of this sweep's jobs has changed. */
  onPoll(touched: boolean): void {
    if (!this.following || !(touched || this.problem || this.active)) return;
    this.inTurn(async (monitor) => this.adopt(await this.tracker.read(this.record, monitor, touched))).catch(
      () => undefined,
    );
  }

  stop(): void {
    this.following = false;
    clearTimeout(this.timer);
  }

  /** Whether a run has ended in a way that only the scheduler can explain, and it may be asked again. */
  private awaitsVerdict(monitor: JobMonitor): boolean {
    const isUnexplained = (run: Run): boolean =>
      run.state === 'completing' ||
      (!this.active && run.ended && isActive(monitor.jobs.get(run.jobId ?? '')?.state ?? ''));
    if (!this.record.runs.some(isUnexplained)) {
      this.verdictGapMs = VERDICT_GAP_MS;
      return false;
    }
    const isManual = this.following && monitor.cluster.profile.pollSeconds === 0;
    if (isManual || (this.active && Date.now() - monitor.polledAt < this.verdictGapMs)) return false;
    this.verdictGapMs = Math.min(this.verdictGapMs * 1.5, DEFAULT_POLL_MS);
    return true;
  }

  private async adopt(next: SweepRecord, problem: Problem | null = null, alwaysSave = false): Promise<void> {
    const changed = alwaysSave || JSON.stringify(next.runs) !== JSON.stringify(this.record.runs);
    this.pauseMs = changed ? QUICKEST_MS : Math.min(this.pauseMs * 1.15, SLOWEST_MS);
    this.record = next;
    this.problem = problem;
    if (changed) await this.around.store.save(next);
    this.around.emit({ type: 'sweep', sweep: this.summary(), runsChanged: changed });
  }

  private inTurn<T>(task: (monitor: JobMonitor) => Promise<T>): Promise<T> {
    const result = this.work.then(() => task(this.around.monitorOf(this.record.cluster)));
    this.work = result
      .catch((error: unknown) => {
        this.problem = toProblem(error);
        this.pauseMs = SLOWEST_MS;
        this.around.emit({ type: 'sweep', sweep: this.summary(), runsChanged: false });
      })
      .then(() => this.scheduleNext());
    return result;
  }

  private scheduleNext(): void {
    clearTimeout(this.timer);
    if (!this.following || !this.active) return;
    // A large sweep costs the file system more to read.
    const pauseMs = Math.max(this.around.isVisible() ? this.pauseMs : SLOWEST_MS, this.record.runs.length);
    this.timer = setTimeout(() => void this.refresh(false).catch(() => undefined), pauseMs).unref();
  }
}
