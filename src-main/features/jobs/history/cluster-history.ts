import pLimit from 'p-limit';
import { hasHistory, mergeInto } from '../../../contract/history';
import type { Job } from '../../../contract/jobs';
import { toProblem, type Problem } from '../../../contract/common';
import type { Scheduler } from '../../../schedulers/scheduler';
import { catchUp } from './catch-up';
import { combined, noRecords, type HistoryStore, type Records } from './history-store';

/** A job that merely goes on running is saved this seldom. */
const RUNNING_SAVED_MS = 600_000;

/** One cluster's history: what is saved, what polls have seen since, and the way to ask for more. */
export class ClusterHistory {
  private unsaved = noRecords();
  /** The start of each running job that is saved, by id. */
  private readonly running = new Map<string, number | null>();
  private savedAt = 0;
  private saving: Promise<Problem | null> = Promise.resolve(null);
  private readonly fetching = pLimit(1);

  constructor(private readonly store: HistoryStore) {}

  note(changed: Job[]): void {
    const jobs = changed.filter(hasHistory);
    if (jobs.length === 0) return;
    const isNews = jobs.some((job) => job.ended || this.running.get(job.id) !== job.startedAt);
    for (const job of jobs) {
      if (job.ended) this.running.delete(job.id);
      else this.running.set(job.id, job.startedAt);
    }
    mergeInto(this.unsaved.jobs, jobs);
    if (isNews || Date.now() - this.savedAt > RUNNING_SAVED_MS) void this.save();
  }

  /** With a file that cannot be read, it gives what this process knows. */
  async read(): Promise<{ records: Records; problem: Problem | null }> {
    const unsaved = await this.saving;
    try {
      return { records: combined(await this.store.read(), this.unsaved), problem: unsaved };
    } catch (error) {
      return { records: combined(noRecords(), this.unsaved), problem: toProblem(error) };
    }
  }

  /** Gives only the jobs that the scheduler told of. One at a time, so that none asks for what another is fetching. */
  fetch(scheduler: Scheduler, sinceSeconds: number): Promise<{ records: Records; problem: Problem | null }> {
    return this.fetching(async () => {
      const { records: known, problem: unread } = await this.read();
      const news = noRecords();
      const failed = await catchUp(scheduler, known, sinceSeconds, news).then(() => null, toProblem);
      this.unsaved = combined(this.unsaved, news);
      const unsaved = await this.save();
      return { records: combined({ ...known, jobs: new Map() }, news), problem: failed ?? unread ?? unsaved };
    });
  }

  /** Resolves once the fetches and writes begun so far are over. */
  async settled(): Promise<void> {
    await this.fetching(() => this.saving);
  }

  /** What cannot be saved is kept for the next try. */
  save(): Promise<Problem | null> {
    this.savedAt = Date.now();
    this.saving = this.saving.then(async () => {
      const news = this.unsaved;
      if (news.jobs.size === 0 && news.asked === null) return null;
      this.unsaved = noRecords();
      const problem = await this.store.add(news).then(() => null, toProblem);
      if (problem) this.unsaved = combined(news, this.unsaved);
      return problem;
    });
    return this.saving;
  }
}
