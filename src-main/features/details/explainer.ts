import type { Cluster } from '../clusters/cluster';
import { joinWords, withoutEscapes } from '../../contract/common';
import type { Efficiency, Explanation } from '../../contract/details';
import { isFailure, isOwnedBy, LAUNCH_FAILED } from '../../contract/jobs';
import { bestUsage, efficiencyOf } from './efficiency';
import { explainFailure } from './failures';
import type { Inspector } from './inspector';
import { findLogObstacle } from './log-obstacle';
import { sampledUsage } from './sampled-usage';

const ERROR_LINES = 6;
const TAIL_BYTES = 8192;

/** Why a job waits or has failed; null for any other. */
export async function explainJob(inspector: Inspector, cluster: Cluster, id: string): Promise<Explanation | null> {
  const job = await inspector.outcomeOf(cluster, id);
  if (job.state === 'pending' || job.state === 'held')
    return { ...(await (await cluster.scheduler()).explainWait(job)), errors: '' };
  if (!isFailure(job.state)) return null;
  const log = await inspector
    .readLog({ cluster: cluster.id, job: id }, 'stderr', undefined, TAIL_BYTES)
    .catch(() => null);
  const wasNotLaunched = job.reason === LAUNCH_FAILED;
  const files = wasNotLaunched || log?.exists === false ? await inspector.logFilesOf(cluster, id).catch(() => []) : [];
  const obstacle = await findLogObstacle(cluster.link, files);
  // What is closed to this user now need not have been so to the job.
  const isCause = obstacle?.kind === 'missing' || (wasNotLaunched && isOwnedBy(job, await cluster.userName()));
  const lines = withoutEscapes(log?.text ?? '')
    .split(/[\r\n]+/)
    .filter((line) => line.trim());
  return explainFailure(job, lines.slice(-ERROR_LINES).join('\n'), isCause ? obstacle : null);
}

export async function measureJob(inspector: Inspector, cluster: Cluster, id: string): Promise<Efficiency | null> {
  const job = await inspector.outcomeOf(cluster, id);
  if (!job.ended || job.startedAt === null) return null;
  const scheduler = await cluster.scheduler();
  const recorded = (await scheduler.usage([job])).get(job.id);
  const found = !recorded?.isPeakReliable ? await inspector.runOf(cluster, id) : null;
  // The samples in a run's folder are those of its latest attempt.
  const sampled =
    found?.run.jobId === job.id ? await sampledUsage(cluster.link, found.sweep.directory, found.run.index) : null;
  const usage = bestUsage(recorded, [...(sampled?.values() ?? [])][0]);
  const efficiency = efficiencyOf(job, usage);
  if (efficiency?.suggested.cpus === undefined || !scheduler.batch.asksForOneTask) return efficiency;
  // The steps do not show tasks that mpirun started, or that the script never used.
  const source = await scheduler.originalOf?.(job).catch(() => null);
  const hasOneTask =
    source && scheduler.batch.asksForOneTask(source.script, { extra: [joinWords(source.batch.options)] });
  return hasOneTask ? efficiency : efficiencyOf(job, { ...usage, isCpuReliable: false });
}
