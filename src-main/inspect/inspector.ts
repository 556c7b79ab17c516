import type { Cluster } from '../clusters/cluster';
import type { ClusterRegistry } from '../clusters/registry';
import { readText } from '../connection/files';
import type { CallOutput, Subject } from '../contract/api';
import type { JobFields, LogChunk, LogStream } from '../contract/jobs';
import { failure, inputError } from '../contract/problem';
import type { SeenTelemetry } from '../contract/telemetry';
import { findJob } from '../monitor/job-query';
import type { Monitors } from '../monitor/monitors';
import { logPath, scriptPath } from '../runner/layout';
import type { Sweeps } from '../sweeps/sweeps';
import type { RunTelemetry } from '../telemetry/run-telemetry';

const TAIL_BYTES = 256 * 1024;
const CHUNK_BYTES = 2 * 2 ** 20;
const LOG_PATHS_KEPT = 200;

/** Looks into one job or run: its fields, script, logs and samples. */
export class Inspector {
  /** Kept so that following a log asks the scheduler once. */
  private readonly logPaths = new Map<string, Record<LogStream, string>>();

  constructor(
    private readonly clusters: ClusterRegistry,
    private readonly monitors: Monitors,
    private readonly sweeps: Sweeps,
    private readonly telemetry: RunTelemetry,
  ) {}

  async describe(cluster: Cluster, id: string): Promise<JobFields> {
    return (await cluster.scheduler()).describe(await this.jobOn(cluster, id));
  }

  async findRun(cluster: string, id: string): Promise<CallOutput<'findRun'>> {
    const found = await this.sweeps.runOf(cluster, id);
    return found && { sweep: found.sweep.id, sweepName: found.sweep.definition.name, index: found.run.index };
  }

  async readLog(subject: Subject, stream: LogStream, from?: number): Promise<LogChunk> {
    const { cluster, runFolder } = await this.locate(subject);
    const limit = from === undefined ? TAIL_BYTES : CHUNK_BYTES;
    if (runFolder !== null) return readText(cluster.link, logPath(runFolder, stream), limit, from);
    const paths = await this.logPathsOf(cluster, 'job' in subject ? subject.job : '');
    return paths
      ? readText(cluster.link, paths[stream], limit, from)
      : { path: '', exists: false, size: 0, start: 0, end: 0, text: '' };
  }

  async readScript(subject: Subject): Promise<string> {
    const { cluster, runFolder } = await this.locate(subject);
    const script = await readText(cluster.link, scriptPath(runFolder ?? ''), CHUNK_BYTES, 0);
    if (!script.exists) throw failure(`The script ${script.path} is gone.`);
    return script.text;
  }

  async readTelemetry(subject: Subject, points?: number): Promise<SeenTelemetry> {
    const { cluster, runFolder } = await this.locate(subject);
    if (runFolder !== null) return this.telemetry.read(cluster.link, runFolder, points);
    const job = await this.jobOn(cluster, 'job' in subject ? subject.job : '');
    throw failure(`Job ${job.id} has no samples: only jobs submitted with Jobdeck record them.`);
  }

  private async locate(subject: Subject): Promise<{ cluster: Cluster; runFolder: string | null }> {
    if ('job' in subject) {
      const cluster = this.clusters.get(subject.cluster);
      const found = await this.sweeps.runOf(cluster.id, subject.job);
      return { cluster, runFolder: found?.run.directory ?? null };
    }
    const { record } = await this.sweeps.get(subject.sweep);
    const run = record.runs[subject.run];
    if (!run) throw inputError(`The sweep ${record.id} has no run ${subject.run}.`);
    return { cluster: this.clusters.get(record.cluster), runFolder: run.directory };
  }

  private async jobOn(cluster: Cluster, id: string) {
    const { jobs, polledAt } = this.monitors.of(cluster);
    const seen = polledAt > 0 ? jobs.get(id) : undefined;
    return seen ?? findJob(await cluster.scheduler(), id, cluster.profile.name);
  }

  /** Null for a job that has not started, whose paths may depend on the id and node that it will get. */
  private async logPathsOf(cluster: Cluster, id: string): Promise<Record<LogStream, string> | null> {
    const key = `${cluster.id} ${id}`;
    const known = this.logPaths.get(key);
    if (known) return known;
    const job = await this.jobOn(cluster, id);
    if (job.attempts === 0) return null;
    const paths = await (await cluster.scheduler()).logPaths(job);
    if (this.logPaths.size >= LOG_PATHS_KEPT) this.logPaths.clear();
    this.logPaths.set(key, paths);
    return paths;
  }
}
