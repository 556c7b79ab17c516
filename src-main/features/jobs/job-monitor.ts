import type { Cluster } from '../clusters/cluster';
import { jobSourceOf, LOCAL_CLUSTER } from '../../contract/clusters';
import { changesBetween, type BoardStatus, type Job, type JobBoardUpdate } from '../../contract/jobs';
import { epochSeconds, toProblem } from '../../contract/common';
import type { Scheduler } from '../../schedulers/scheduler';
import { JobCache } from './job-cache';
import { KEEP_ENDED_SECONDS, lookupIds, ofSameUser, reconcile } from './reconcile';
import { singleFlight } from './single-flight';

/** Seconds between the extra polls that follow the user's own action. */
const HURRIED_SECONDS = [2, 4, 8, 16];
/** Signing in takes the processor from a window that has cached jobs to draw. */
const DRAW_FIRST_MS = 300;
const HIDDEN_FACTOR = 5;
/** This computer's queue gets its work from Jobdeck alone, which then hurries. */
const IDLE_LOCAL_FACTOR = 6;
const MAX_FAILURE_FACTOR = 8;
/** Slurm forgets an ended job after 300 s by default. After a longer pause, accounting fills in what was missed. */
const QUEUE_MEMORY_SECONDS = 240;
/** Accounting trails the queue, so a job with an unknown result is asked about again for this long, and at least once. */
const RECHECK_SECONDS = 180;

/** Keeps the user's jobs on one cluster up to date, with a constant number of commands per poll. */
export class JobMonitor {
  jobs: ReadonlyMap<string, Job> = new Map();
  /** When the latest successful poll of this process began, in milliseconds; 0 before the first. */
  polledAt = 0;
  readonly refresh = singleFlight(() => this.poll());
  private readonly cache: JobCache;
  private readonly loaded: Promise<void>;
  private status: Omit<BoardStatus, 'clusterTime'> = {
    revision: 0,
    updatedAt: null,
    user: null,
    refreshing: false,
    problem: null,
  };
  private watching = false;
  private failures = 0;
  private hurried: number[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly cluster: Cluster,
    home: string,
    private readonly isVisible: () => boolean,
    private readonly onUpdate: (update: JobBoardUpdate) => void,
  ) {
    this.cache = new JobCache(home, cluster.id, jobSourceOf(cluster.profile));
    this.loaded = this.load();
  }

  /** Starts to poll, and gives what is known so far. */
  async watch(): Promise<BoardStatus & { jobs: Job[] }> {
    await this.loaded;
    if (!this.watching) {
      this.watching = true;
      if (this.jobs.size === 0) this.refreshQuietly();
      else setTimeout(() => this.polledAt || this.refreshUnlessBusy(), DRAW_FIRST_MS).unref();
    }
    return { ...this.status, clusterTime: this.cluster.clock.now(), jobs: [...this.jobs.values()] };
  }

  /** A job as this process last saw it. One from the cache may be long out of date. */
  polled(id: string): Job | undefined {
    return this.polledAt > 0 ? this.jobs.get(id) : undefined;
  }

  /** For polls that nobody waits for: a failure shows on the board. */
  refreshQuietly(): void {
    if (this.watching) this.refresh().catch(() => undefined);
  }

  refreshUnlessBusy(): void {
    if (!this.status.refreshing) this.refreshQuietly();
  }

  /** Polls now and a few more times soon, since the user has just changed something. */
  hurry(): void {
    this.hurried = [...HURRIED_SECONDS];
    this.refreshQuietly();
  }

  /** Sets the next poll anew, as after a change of interval or visibility. */
  reschedule(): void {
    clearTimeout(this.timer);
    const { pollSeconds } = this.cluster.profile;
    if (!this.watching || pollSeconds === 0 || this.status.refreshing) return;
    const isIdle = this.cluster.id === LOCAL_CLUSTER && [...this.jobs.values()].every((job) => job.ended);
    const calm = isIdle ? IDLE_LOCAL_FACTOR : this.isVisible() ? 1 : HIDDEN_FACTOR;
    const slowdown = Math.min(2 ** this.failures, MAX_FAILURE_FACTOR) * calm;
    const seconds = Math.min(this.hurried[0] ?? Infinity, pollSeconds * slowdown);
    const since = this.failures > 0 ? Date.now() : this.polledAt;
    const tick = (): void => {
      this.hurried.shift();
      this.refreshQuietly();
    };
    this.timer = setTimeout(tick, Math.max(500, since + seconds * 1000 - Date.now())).unref();
  }

  async close(): Promise<void> {
    this.watching = false;
    clearTimeout(this.timer);
    await this.cache.flush();
  }

  private async load(): Promise<void> {
    const cached = await this.cache.load();
    if (cached) [this.jobs, this.status.updatedAt] = [cached.jobs, cached.updatedAt];
  }

  private async poll(): Promise<void> {
    await this.loaded;
    const startedAt = Date.now();
    this.publish({ refreshing: true });
    try {
      const scheduler = await this.cluster.scheduler();
      const queued = new Map<string, Job>();
      const listed = await scheduler.queue({ users: 'me' });
      for (const job of listed) queued.set(job.id, job);
      if (this.watching) this.status.user ??= await this.cluster.userName().catch(() => null);
      if (listed.some((job) => job.grace)) await this.cluster.clock.read();
      // With nothing to show yet, the queue does not wait for accounting.
      if (this.status.updatedAt === null && this.watching) this.publish({}, [...(this.jobs = queued).values()]);
      const recorded = await this.askAccounting(scheduler, queued).catch(() => null);
      const updatedAt = epochSeconds();
      const previous = this.jobs;
      this.jobs = reconcile(previous, queued, recorded, updatedAt, scheduler.refusedOnceGone);
      this.polledAt = startedAt;
      this.failures = 0;
      const { changed, removed } = changesBetween(previous, this.jobs);
      this.publish({ refreshing: false, problem: null, updatedAt }, changed, removed);
      this.cache.saveSoon({ updatedAt, jobs: this.jobs });
    } catch (error) {
      this.failures += 1;
      this.hurried = [];
      this.publish({ refreshing: false, problem: toProblem(error) });
      throw error;
    } finally {
      this.reschedule();
    }
  }

  /** Asks only if a job has left the queue unseen, or if some may have come and gone since the last poll. */
  private async askAccounting(scheduler: Scheduler, queued: ReadonlyMap<string, Job>): Promise<Job[] | null> {
    const now = epochSeconds();
    const pause = now - (this.status.updatedAt ?? 0);
    const missed =
      pause > QUEUE_MEMORY_SECONDS
        ? await scheduler.history({ users: 'me' }, Math.min(pause + 60, KEEP_ENDED_SECONDS))
        : [];
    if (missed === null) return null;
    const accounted = new Set(missed.map((job) => job.id));
    const recheckFrom = Math.min(now - RECHECK_SECONDS, this.status.updatedAt ?? 0);
    const isOpen = (job: Job): boolean => !job.ended || (job.state === 'unknown' && (job.endedAt ?? 0) >= recheckFrom);
    const vanished = [...this.jobs.values()].filter(
      (job) => !queued.has(job.id) && !accounted.has(job.id) && isOpen(job),
    );
    const found =
      vanished.length > 0 ? ofSameUser(await scheduler.history({ ids: lookupIds(vanished) }), vanished) : [];
    return found && [...missed, ...found];
  }

  private publish(status: Partial<BoardStatus>, changed: Job[] = [], removed: string[] = []): void {
    this.status = { ...this.status, ...status, revision: this.status.revision + 1 };
    const clusterTime = this.cluster.clock.now();
    this.onUpdate({ ...this.status, clusterTime, cluster: this.cluster.id, changed, removed });
  }
}
