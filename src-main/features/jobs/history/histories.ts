import type { SweepHooks } from '../sweep-hooks';
import type { Cluster } from '../../clusters/cluster';
import type { ClusterRegistry } from '../../clusters/registry';
import { encodeJobs, jobsSince, lastActiveAt } from '../../../contract/history';
import type { HistoryReply } from '../../../contract/api/jobs';
import type { Job } from '../../../contract/jobs';
import { epochSeconds, type Problem } from '../../../contract/common';
import { ClusterHistory } from './cluster-history';
import { historyPath, HistoryStore, isHistoryOf, LIMITS, removeHistory, type Records } from './history-store';

const NO_RECORDS = 'This cluster keeps no accounting records, so these are only the jobs that Jobdeck has seen.';
const dropped = (): string =>
  `Only the latest ${LIMITS.jobs.toLocaleString('en')} jobs are kept, so the oldest of this span are missing.`;

const warningsOn = ({ asked, droppedUpTo }: Records, from: number): string[] => [
  ...(asked?.hasRecords === false ? [NO_RECORDS] : []),
  ...(droppedUpTo >= from ? [dropped()] : []),
];

/** The user's past jobs on each cluster. */
export class Histories {
  private readonly histories = new Map<string, ClusterHistory>();

  constructor(
    private readonly home: string,
    private readonly clusters: ClusterRegistry,
    private readonly sweeps: Pick<SweepHooks, 'withRunNames'>,
  ) {}

  /** Takes the user's jobs that a poll found new or changed. */
  note(id: string, changed: Job[]): void {
    const cluster = changed.length > 0 && this.clusters.find(id);
    if (cluster) this.of(cluster).note(changed);
  }

  async read(cluster: Cluster, sinceSeconds: number): Promise<HistoryReply> {
    return this.reply(cluster.id, sinceSeconds, await this.of(cluster).read());
  }

  async fetch(cluster: Cluster, sinceSeconds: number): Promise<HistoryReply> {
    return this.reply(cluster.id, sinceSeconds, await this.of(cluster).fetch(await cluster.scheduler(), sinceSeconds));
  }

  /** A job that the scheduler has forgotten. */
  async find(cluster: Cluster, id: string): Promise<Job | undefined> {
    return (await this.of(cluster).read()).records.jobs.get(id);
  }

  /** All that is known of a span, once the scheduler has been asked for what is new. */
  async since(cluster: Cluster, seconds: number): Promise<{ jobs: Job[]; warnings: string[] }> {
    const { problem } = await this.of(cluster).fetch(await cluster.scheduler(), seconds);
    const { records } = await this.of(cluster).read();
    const from = epochSeconds() - seconds;
    const warnings = [...warningsOn(records, from), ...(problem ? [problem.message] : [])];
    return { jobs: jobsSince(records.jobs, from), warnings };
  }

  /** Deletes the history of a cluster that was removed. */
  async forget(id: string): Promise<void> {
    for (const [path, history] of this.histories)
      if (isHistoryOf(id, path) && this.histories.delete(path)) await history.settled();
    await removeHistory(this.home, id);
  }

  /** Finishes pending writes, but does not bring back a history that another process has deleted with its cluster. */
  async close(): Promise<void> {
    const { clusters } = this.clusters.list();
    const isKept = (path: string): boolean => clusters.some(({ id }) => isHistoryOf(id, path));
    await Promise.all(
      [...this.histories].map(([path, history]) => (isKept(path) ? history.save() : history.settled())),
    );
  }

  private of({ profile }: Cluster): ClusterHistory {
    const path = historyPath(this.home, profile);
    const history = this.histories.get(path) ?? new ClusterHistory(new HistoryStore(path));
    this.histories.set(path, history);
    return history;
  }

  private async reply(
    cluster: string,
    sinceSeconds: number,
    { records, problem }: { records: Records; problem: Problem | null },
  ): Promise<HistoryReply> {
    const from = epochSeconds() - sinceSeconds;
    const jobs = [...records.jobs.values()].filter((job) => lastActiveAt(job) >= from);
    return {
      jobs: encodeJobs(await this.sweeps.withRunNames(cluster, jobs)),
      updatedAt: records.asked?.at ?? null,
      warnings: warningsOn(records, from),
      problem,
    };
  }
}
