import { attemptIn, startsOf } from '../../contract/history';
import { epochSeconds } from '../../contract/common';
import type { Attempt, Job } from '../../contract/jobs';

/** Accounting trails the queue by some seconds. A site without it is asked no more often either. */
const MOST_TRIES = 4;
const FIRST_PAUSE_SECONDS = 2;
const IDS_AT_ONCE = 1000;

interface Answer {
  attempts: Attempt[];
  tries: number;
  askedAt: number;
}

const keyOf = ({ id, restarts }: Job): string => `${id} ${restarts}`;

/** The queue only counts a job's requeues. Accounting tells why each happened, and is asked once for each. */
export class EarlierAttempts {
  private readonly answers = new Map<string, Answer>();

  constructor(private readonly readRecords: (ids: string[]) => Promise<Job[] | null>) {}

  /** `isWhole` says that these are all the user's jobs, so that others can be forgotten. */
  async addTo(jobs: Job[], isWhole: boolean): Promise<Job[]> {
    const requeued = jobs.filter((job) => job.restarts > 0);
    const keys = new Set(requeued.map(keyOf));
    if (isWhole) for (const key of this.answers.keys()) if (!keys.has(key)) this.answers.delete(key);
    if (requeued.length === 0) return jobs;
    await this.ask(requeued.filter((job) => this.isDue(job)).slice(0, IDS_AT_ONCE));
    return jobs.map((job) => {
      const earlierAttempts = job.restarts > 0 ? this.answers.get(keyOf(job))?.attempts : undefined;
      return earlierAttempts ? { ...job, earlierAttempts } : job;
    });
  }

  private isDue(job: Job): boolean {
    const known = this.answers.get(keyOf(job));
    if (!known) return true;
    // While a job is being requeued, the queue counts the requeue and still shows the attempt.
    if (job.state === 'completing' || known.attempts.length >= job.restarts) return false;
    return known.tries < MOST_TRIES && epochSeconds() - known.askedAt >= FIRST_PAUSE_SECONDS * known.tries ** 2;
  }

  private async ask(jobs: Job[]): Promise<void> {
    if (jobs.length === 0) return;
    const ids = [...new Set(jobs.map((job) => job.arrayId ?? job.id))];
    const records = new Map((await this.readRecords(ids).catch(() => null))?.map((job) => [job.id, job]));
    for (const job of jobs) {
      const record = records.get(job.id);
      const starts = record?.user === job.user ? startsOf(record) : [];
      const earlier = starts.filter(({ startedAt, endedAt }) => endedAt !== null && startedAt !== job.startedAt);
      const tries = (this.answers.get(keyOf(job))?.tries ?? 0) + Number(job.state !== 'completing');
      this.answers.set(keyOf(job), { attempts: earlier.map(attemptIn), tries, askedAt: epochSeconds() });
    }
  }
}
