import type { Cluster } from '../clusters/cluster';
import { quote } from '../connection/quote';
import type { Efficiency, Explanation } from '../contract/explanation';
import { parentPath } from '../contract/files';
import { isFailure } from '../contract/jobs';
import { withoutEscapes } from '../contract/plain-text';
import { efficiencyOf, usageIn } from './efficiency';
import { explainFailure } from './failures';
import type { Inspector } from './inspector';

const ERROR_LINES = 6;
const TAIL_BYTES = 8192;

/** Why a job waits or has failed; null for any other. */
export async function explainJob(inspector: Inspector, cluster: Cluster, id: string): Promise<Explanation | null> {
  const job = await inspector.jobOn(cluster, id);
  if (job.state === 'pending' || job.state === 'held')
    return { ...(await (await cluster.scheduler()).explainWait(job)), errors: '' };
  if (!isFailure(job.state)) return null;
  const log = await inspector
    .readLog({ cluster: cluster.id, job: id }, 'stderr', undefined, TAIL_BYTES)
    .catch(() => null);
  const folder = log?.exists === false && log.path ? parentPath(log.path) : null;
  const look =
    folder === null
      ? null
      : await cluster.link.run({ label: 'Looking for the output folder', script: `[ -d ${quote(folder)} ]` });
  const lines = withoutEscapes(log?.text ?? '')
    .split(/[\r\n]+/)
    .filter((line) => line.trim());
  return explainFailure(job, lines.slice(-ERROR_LINES).join('\n'), look?.exitCode ? folder : null);
}

/** From the scheduler's accounting, and where that has nothing, from the run's own samples. */
export async function measureJob(inspector: Inspector, cluster: Cluster, id: string): Promise<Efficiency | null> {
  const job = await inspector.jobOn(cluster, id);
  if (!job.ended || job.startedAt === null) return null;
  const recorded = (await (await cluster.scheduler()).usage([job])).get(job.id);
  const isSampled =
    recorded?.peakBytes == null &&
    job.nodes.length === 1 &&
    job.restarts === 0 &&
    job.resubmitOf === null &&
    (await inspector.findRun(cluster, id));
  const sampled = usageIn(isSampled ? (await inspector.readTelemetry({ cluster: cluster.id, job: id })).streams : []);
  const cpuSeconds = recorded?.cpuSeconds ?? sampled.cpuSeconds;
  return efficiencyOf(job, recorded?.peakBytes == null ? { ...sampled, cpuSeconds } : recorded);
}
