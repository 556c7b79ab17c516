import type { Cluster } from '../../clusters/cluster';
import type { Job } from '../../../contract/jobs';
import { formatBytes, formatDuration } from '../../../contract/common';
import { mayRetry, type Run } from '../../../contract/sweeps';
import type { Stages } from '../plan/plan-on-cluster';
import type { SweepRecord } from '../store/sweep-record';
import { ownJob } from '../track/job-ownership';
import { planRevision, type AutomaticRetry } from './revision';

const LIMITS = {
  timeout: { resource: 'time', amount: 'seconds', unit: 1, spell: formatDuration, words: formatDuration },
  'out-of-memory': {
    resource: 'memory',
    amount: 'memory',
    unit: 2 ** 20,
    spell: (bytes: number) => `${bytes / 2 ** 20}M`,
    words: formatBytes,
  },
} as const;

/** The scheduler may yet give another cause for an end that it has not confirmed. */
export const dueForRetry = ({ definition, runs }: SweepRecord): Run[] =>
  runs.filter((run) => run.awaits === 'job' || (mayRetry(definition, run) && !run.isUnconfirmed));

/** What each of these runs goes again with, or else why it does not. */
export async function automaticRetries(
  cluster: Cluster,
  sweep: SweepRecord,
  runs: Run[],
  jobs: ReadonlyMap<string, Job>,
  stages: Stages,
): Promise<{ retries: Map<number, AutomaticRetry>; refusals: Map<number, string> }> {
  const retry = runs.map(({ index }) => index);
  const plan = await planRevision(cluster, sweep, { token: 'trial', retry, overrides: {}, freshFiles: false }, stages);
  const limits = new Map(Array.from({ length: plan.runCount }, (_, at) => [plan.shown(at).index, plan.limits(at)]));
  const [retries, refusals] = [new Map<number, AutomaticRetry>(), new Map<number, string>()];
  for (const run of runs) {
    const again: AutomaticRetry = { revision: run.revision, overrides: {}, counts: run.awaits === undefined };
    const limit = run.state === 'timeout' || run.state === 'out-of-memory' ? LIMITS[run.state] : null;
    const factor = limit && parseFloat(sweep.definition.retry?.[limit.resource] ?? '1');
    const { asked, most } = limits.get(run.index) ?? {};
    const job = ownJob(jobs, run.jobId, sweep);
    const seen = {
      seconds: [job?.timeLimitSeconds, (run.endedAt ?? 0) - (run.startedAt ?? 0)],
      memory: [(job?.memoryBytes ?? 0) / (sweep.definition.pack?.parallel ?? 1), run.peakMemoryBytes],
    };
    const had = limit && [asked?.[limit.amount], ...seen[limit.amount]].find((amount) => amount && amount > 0);
    const ceiling = (limit && most?.[limit.amount]) ?? Infinity;
    if (!limit || !had || !factor || factor === 1) retries.set(run.index, again);
    else if (had >= ceiling)
      refusals.set(run.index, `Not retried, since ${limit.words(ceiling)} is the most that it can have here`);
    else {
      const raised = Math.min(Math.ceil((had * factor) / limit.unit), Math.floor(ceiling / limit.unit)) * limit.unit;
      retries.set(run.index, { ...again, overrides: { [limit.resource]: limit.spell(raised) } });
    }
  }
  return { retries, refusals };
}
