import type { Cluster } from '../clusters/cluster';
import type { ClusterRegistry } from '../clusters/registry';
import { readText } from '../../platform/connection/files';
import type { CallOutput } from '../../contract/api/calls';
import type { Subject } from '../../contract/api/call';
import type { Job, JobFields, LogChunk, LogMatch, LogStream } from '../../contract/jobs';
import { isSameJob } from '../../contract/history';
import { failure, inputError } from '../../contract/common';
import type { Run, RunAttempt } from '../../contract/sweeps';
import type { Histories } from '../jobs/history/histories';
import { findByIds, findJob, unknownJobs } from '../jobs/job-query';
import type { Monitors } from '../jobs/monitors';
import { logPath, revisionFolder, runFolder, scriptPath } from '../../schedulers/runner/layout';
import { printPackedScript } from '../../schedulers/runner/packed-scripts';
import { runForText } from '../../platform/connection/shell';
import { attemptsOf } from '../sweeps/track/attempts';
import { isJobOf, requireJobOf } from '../sweeps/track/job-ownership';
import { withRecordedResults } from '../sweeps/store/recorded-results';
import { runAt, sharesJobs, type SweepRecord } from '../sweeps/store/sweep-record';
import type { Sweeps } from '../sweeps/sweeps';
import { searchLog } from './log-search';
import { paceOf, Recent } from './recent';

const TAIL_BYTES = 256 * 1024;
const CHUNK_BYTES = 2 * 2 ** 20;
const LOG_PATHS_KEPT = 200;

type RunSubject = Extract<Subject, { sweep: string }>;

export interface Located {
  cluster: Cluster;
  run: Run | null;
  sweep?: SweepRecord;
  /** Holds the subject's logs. It is null for a job that is no run, and for a retry that has not started. */
  folder: string | null;
  jobId: string | null;
  /** The array that a run's job was sent in. */
  arrayId?: string | undefined;
  /** Whether it is a run without the wrapper, which may have no sampler. */
  isBatchScript?: boolean;
  isPacked?: boolean;
}

/** Looks into one job or run: its fields, script, logs and attempts. */
export class Inspector {
  /** Kept so that following a log asks for them once. */
  private readonly logPaths = new Map<string, { job: Job; paths: Record<LogStream, string> }>();
  /** For what is read every few seconds, so that the scheduler is asked no more often than it is polled. */
  private readonly jobs = new Recent<Job>();
  private readonly arrays = new Recent<Job[]>();

  constructor(
    private readonly clusters: ClusterRegistry,
    private readonly monitors: Monitors,
    readonly sweeps: Sweeps,
    private readonly histories: Histories,
  ) {}

  async describe(cluster: Cluster, id: string): Promise<JobFields> {
    return (await cluster.scheduler()).describe(await this.jobOn(cluster, id));
  }

  async findRun(cluster: Cluster, id: string): Promise<CallOutput<'findRun'>> {
    const found = await this.runOf(cluster, id);
    return found && { sweep: found.sweep.id, sweepName: found.sweep.definition.name, index: found.run.index };
  }

  async readLog(subject: Subject, stream: LogStream, from?: number, bytes?: number): Promise<LogChunk> {
    const { cluster, run, folder, isPacked } = await this.locate(subject);
    const limit = bytes ?? (from === undefined ? TAIL_BYTES : CHUNK_BYTES);
    if (folder !== null) {
      const chunk = await readText(cluster.link, logPath(folder, stream), limit, from);
      // A packed run leaves no empty file of errors.
      return stream === 'stderr' && isPacked && run?.startedAt ? { ...chunk, exists: true } : chunk;
    }
    const paths = run ? null : await this.logPathsOf(cluster, 'job' in subject ? subject.job : '');
    return paths
      ? readText(cluster.link, paths[stream], limit, from)
      : { path: '', exists: false, size: 0, start: 0, end: 0, text: '' };
  }

  /** Where its output and its errors go, whether or not they can be read. */
  async logFilesOf(cluster: Cluster, id: string): Promise<string[]> {
    const { run, folder } = await this.locate({ cluster: cluster.id, job: id });
    if (folder !== null) return [logPath(folder, 'stdout'), logPath(folder, 'stderr')];
    return Object.values((run ? null : await this.logPathsOf(cluster, id)) ?? {});
  }

  async searchLog(subject: Subject, stream: LogStream, text: string): Promise<LogMatch[]> {
    const [{ cluster }, { path, exists }] = await Promise.all([
      this.locate(subject),
      this.readLog(subject, stream, 0, 1),
    ]);
    return exists ? searchLog(cluster.link, path, text) : [];
  }

  async readScript(subject: RunSubject): Promise<string> {
    const { cluster, sweep, run } = await this.runAt(subject);
    const planned = runFolder(revisionFolder(sweep.directory, run.revision), run.index);
    const folder = subject.attempt === undefined ? planned : (await this.locate(subject)).folder;
    const script = await readText(cluster.link, scriptPath(folder ?? planned), CHUNK_BYTES, 0);
    if (script.exists) return script.text;
    const attempts = subject.attempt === undefined ? [] : await attemptsOf(cluster.link, sweep, run);
    const { revision } = attempts.find(({ number }) => number === subject.attempt) ?? run;
    const command = {
      label: 'Reading the script',
      script: printPackedScript(revisionFolder(sweep.directory, revision), run.index),
      bulk: true,
    };
    const packed = await runForText(cluster.link, command);
    if (packed === '') throw failure(`The script ${script.path} is gone.`);
    return packed;
  }

  /** None for a job that is no run. */
  async listAttempts(subject: Subject): Promise<RunAttempt[]> {
    const found =
      'job' in subject ? await this.runOf(this.clusters.get(subject.cluster), subject.job) : await this.runAt(subject);
    return found ? attemptsOf(this.clusters.get(found.sweep.cluster).link, found.sweep, found.run) : [];
  }

  /** A job that was resubmitted under a new id is the same run as the first at its index in the array. */
  async runOf(cluster: Cluster, id: string): ReturnType<Sweeps['runOf']> {
    const isKnown = this.logPaths.has(`${cluster.id} ${id}`) || (await this.sweeps.runOf(cluster.id, id)) !== null;
    // The id may have gone to another job since.
    const asked = this.recentJob(cluster, id);
    const job = await (isKnown ? asked.catch(() => this.lastSeen(cluster, id)) : asked);
    const found = await this.sweeps.runOf(cluster.id, id, job);
    if (found || !job?.resubmitOf) return found;
    const earlier = await this.runOf(cluster, job.resubmitOf);
    return earlier && isJobOf(job, earlier.sweep) ? { ...earlier, jobId: id } : null;
  }

  async requireJobOf(sweep: string, id: string): Promise<void> {
    const { record } = await this.sweeps.get(sweep);
    requireJobOf(await this.recentJob(this.clusters.get(record.cluster), id), record);
  }

  private async runAt({ sweep: id, run: index }: RunSubject) {
    const { record: sweep } = await this.sweeps.get(id);
    const run = runAt(sweep, index);
    return { cluster: this.clusters.get(sweep.cluster), sweep, run };
  }

  async locate(subject: Subject): Promise<Located> {
    const cluster = 'job' in subject ? this.clusters.get(subject.cluster) : (await this.runAt(subject)).cluster;
    const find = () => ('job' in subject ? this.runOf(cluster, subject.job) : this.runAt(subject));
    const stale = await find();
    const found = stale && (await this.caughtUp(stale.sweep, stale.run)) ? await find() : stale;
    if (!found) return { cluster, run: null, folder: null, jobId: 'job' in subject ? subject.job : null };
    const { sweep, run } = found;
    const jobId = 'jobId' in found ? found.jobId : run.jobId;
    const arrayOf = (id: string | null) =>
      sweep.arrays.find(({ jobIds }) => id !== null && jobIds.includes(id))?.arrayId;
    const kind = { sweep, isBatchScript: sweep.arrays.some(({ script }) => script), isPacked: sharesJobs(sweep) };
    const number = 'job' in subject ? undefined : subject.attempt;
    if (number === undefined && jobId === run.jobId && (run.revision === '' || run.startedAt !== null)) {
      return { cluster, run, folder: run.directory, jobId, arrayId: arrayOf(jobId), ...kind };
    }
    const attempts = await attemptsOf(cluster.link, sweep, run);
    const attempt = attempts.findLast((one) => (number === undefined ? one.jobId === jobId : one.number === number));
    if (!attempt && number !== undefined) throw inputError(`Run ${run.index} has no attempt ${number}.`);
    const id = attempt?.jobId ?? jobId;
    return { cluster, run, folder: attempt?.directory ?? null, jobId: id, arrayId: arrayOf(id), ...kind };
  }

  /** The logs of a batch script are linked once its job was seen to start. A window's polls see to that. */
  private async caughtUp(sweep: SweepRecord, run: Run): Promise<boolean> {
    if (!sweep.definition.batch || run.startedAt !== null || run.ended) return false;
    const live = await this.sweeps.get(sweep.id);
    await live.refresh(false).catch(() => undefined);
    return true;
  }

  /** For when the scheduler cannot be asked. It may be from before a restart. */
  lastSeen(cluster: Cluster, id: string): Job | undefined {
    return this.monitors.of(cluster).jobs.get(id);
  }

  /** With the outcome that its run has recorded, where that is the truer one. */
  async outcomeOf(cluster: Cluster, id: string): Promise<Job> {
    const job = await this.jobOn(cluster, id);
    return withRecordedResults([job], await this.sweeps.sweepsOn(cluster.id))[0] ?? job;
  }

  /** As of the latest poll, if that has it. */
  async jobOn(cluster: Cluster, id: string): Promise<Job> {
    const seen = this.monitors.of(cluster).polled(id);
    if (seen) return seen;
    try {
      return await findJob(await cluster.scheduler(), id, cluster.title);
    } catch (error) {
      return (await this.histories.find(cluster, id)) ?? Promise.reject(error as Error);
    }
  }

  /** The same, but an answer of the scheduler serves until the next poll would be due, and for its whole array. */
  async recentJob(cluster: Cluster, id: string, arrayId?: string): Promise<Job> {
    const seen = this.monitors.of(cluster).polled(id);
    if (seen) return seen;
    if (arrayId !== undefined) {
      const list = async () => findByIds(await cluster.scheduler(), [], [arrayId]);
      const tasks = await this.arrays.get(`${cluster.id} ${arrayId}`, paceOf(cluster), list);
      const task = tasks.find((job) => job.id === id) ?? (await this.histories.find(cluster, id));
      if (!task) throw unknownJobs([id], cluster.title);
      return task;
    }
    return this.jobs.get(`${cluster.id} ${id}`, paceOf(cluster), () => this.jobOn(cluster, id));
  }

  /** Null for a job that has not started, whose paths may depend on the id and node that it will get. */
  private async logPathsOf(cluster: Cluster, id: string): Promise<Record<LogStream, string> | null> {
    const key = `${cluster.id} ${id}`;
    const known = this.logPaths.get(key);
    if (known && isSameJob(known.job, await this.recentJob(cluster, id).catch(() => known.job))) return known.paths;
    const job = await this.jobOn(cluster, id);
    if (job.attempts === 0) return null;
    const past = job.ended ? await this.histories.find(cluster, id) : undefined;
    const seen = past && isSameJob(past, job) ? past : undefined;
    const paths = await (await cluster.scheduler()).logPaths({ ...job, fields: { ...seen?.fields, ...job.fields } });
    if (this.logPaths.size >= LOG_PATHS_KEPT) this.logPaths.clear();
    this.logPaths.set(key, { job, paths });
    return paths;
  }
}
