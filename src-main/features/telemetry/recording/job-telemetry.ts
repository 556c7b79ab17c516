import type { Cluster } from '../../clusters/cluster';
import type { Subject } from '../../../contract/api/call';
import { isWaiting, type Job } from '../../../contract/jobs';
import { epochSeconds, failure } from '../../../contract/common';
import type { Run, RunAttempt } from '../../../contract/sweeps';
import { makeTelemetry, type SeenTelemetry, type Telemetry, type TelemetryQuery } from '../../../contract/telemetry';
import { profilePath, telemetryFolder } from '../../../schedulers/runner/layout';
import type { TelemetryFiles } from '../files/telemetry-files';
import type { Loading } from '../loading';
import { RunTelemetry, type Samples } from './run-telemetry';
import { allocationOf } from './allocation';
import type { Inspector } from '../../details/inspector';
import { isJobOf } from '../../sweeps/track/job-ownership';
import { marksOfAttempts, marksOfJob } from './marks';
import { paceOf, Recent } from '../../details/recent';
import { countersNote, folderOf, Recorder } from './recorder';
import { omissionsIn, totalsOf, whyNoSamples } from './telemetry-notes';

/** Accounting and profiles trail the end of a job. After this long, what they say stays. */
const SETTLED_SECONDS = 120;

const isFromCounters = ({ streams }: Samples): boolean =>
  streams.length > 0 && streams.every(({ step }) => step !== null);

/** The samples of a job or a run, from the best source that it has. */
export class JobTelemetry {
  private readonly runs: RunTelemetry;
  private readonly recorder: Recorder;
  private readonly profiles = new Recent<boolean>();
  private readonly attempts = new Recent<RunAttempt[]>();
  private readonly totals = new Recent<Telemetry['totals']>();

  constructor(
    home: string,
    private readonly inspector: Inspector,
  ) {
    this.runs = new RunTelemetry(home);
    this.recorder = new Recorder(inspector);
  }

  async read(subject: Subject, query: TelemetryQuery, loading: Loading, files: TelemetryFiles): Promise<SeenTelemetry> {
    const { cluster, sweep, run, folder, jobId, arrayId, isBatchScript = false } = await this.inspector.locate(subject);
    const asked = jobId === null ? null : this.inspector.recentJob(cluster, jobId, arrayId);
    const listed = await (run ? asked?.catch(() => this.inspector.lastSeen(cluster, jobId ?? '')) : asked);
    const job = listed && (!sweep || isJobOf(listed, sweep)) ? listed : null;
    const allocation = allocationOf(job, run);
    if (run && folder !== null && folder !== run.directory) allocation.isLive = false;
    const isOwn = run !== null || (job !== null && (await this.isOwn(cluster, job)));
    const own = run && (await this.ofRun(cluster, run, folder, query));
    // A batch script that could not be given a sampler is recorded on request, as any other job is.
    const isRun = run !== null && (!isBatchScript || own?.hasBegun === true);
    const samples = isRun ? own : await this.ofJob(cluster, isOwn ? job : null, query);
    const { hasBegun = false, ...found } = samples ?? {};
    const seen: SeenTelemetry = { ...makeTelemetry({ allocation }), readAt: epochSeconds(), problem: null, ...found };

    if (samples && isFromCounters(samples)) {
      // A step's memory is the sum over its nodes, which no limit per node applies to.
      if (allocation.nodes > 1) allocation.memoryBytesPerNode = null;
      return { ...seen, notes: [countersNote(cluster)] };
    }
    if (seen.streams.length > 0) {
      const marks = run ? await this.marksOfRun(subject, run, folder) : marksOfJob(job);
      return { ...seen, marks, notes: omissionsIn(seen.streams, allocation) };
    }
    if (job?.ended && job.startedAt !== null && !allocation.isLive) {
      const path = isOwn ? await this.profileOf(cluster, job) : null;
      if (path !== null) {
        const profile = await files.read({ cluster: cluster.id, path }, query, loading);
        return {
          ...seen,
          ...profile,
          allocation: { ...allocation, startedAt: null },
          notes: ["From the scheduler's profile of the job.", ...profile.notes],
        };
      }
      seen.totals = await this.totalsOf(cluster, job);
    }
    const canRecord = !isRun && isOwn && job?.state === 'running' && 'attach' in (await cluster.scheduler());
    const hasStarted = hasBegun || run?.startedAt != null || (job?.startedAt != null && !isWaiting(job));
    const facts = { isOwn, isRun, isBatchScript, hasStarted, hasBegun, isLive: allocation.isLive };
    return { ...seen, canRecord: canRecord && !hasBegun, notes: [whyNoSamples(facts)] };
  }

  /** Stops whatever it does by itself. */
  close(): void {
    this.recorder.close();
  }

  async startRecording(cluster: Cluster, id: string): Promise<string> {
    const job = await this.inspector.jobOn(cluster, id);
    if (job.state !== 'running') throw failure(`Job ${id} is ${job.state}, and only a running job can be recorded.`);
    if (!(await this.isOwn(cluster, job))) throw failure(`Job ${id} is not yours, so it cannot be recorded.`);
    const found = await this.inspector.runOf(cluster, id);
    if (found && !found.sweep.definition.batch)
      throw failure(`Job ${id} is a run of a sweep, whose telemetry setting decides whether it is recorded.`);
    return this.recorder.start(cluster, job);
  }

  private async ofRun(cluster: Cluster, run: Run, folder: string | null, query: TelemetryQuery) {
    return folder === null
      ? null
      : this.runs.read({ cluster, path: telemetryFolder(folder), revision: run.revision }, query);
  }

  /** The records are read again only when the run has changed. Without them, the curves are still worth showing. */
  private async marksOfRun(subject: Subject, run: Run, folder: string | null): Promise<Telemetry['marks']> {
    if (run.attempts < 2 && run.reason === null) return [];
    const key = JSON.stringify([run.directory, run.attempts, run.state, run.reason]);
    const attempts = await this.attempts.get(key, Infinity, () => this.inspector.listAttempts(subject)).catch(() => []);
    return marksOfAttempts(attempts.filter(({ directory }) => directory === folder));
  }

  private async ofJob(cluster: Cluster, job: Job | null, query: TelemetryQuery): Promise<Samples | null> {
    if (job?.startedAt == null || isWaiting(job)) return null;
    const folder = { cluster, path: await folderOf(cluster, job), revision: '' };
    const samples = await this.runs.read(folder, query);
    const isResumed = !job.ended && isFromCounters(samples) && (await this.recorder.resume(cluster, job));
    return isResumed ? this.runs.read(folder, query) : samples;
  }

  private async isOwn(cluster: Cluster, { user }: Job): Promise<boolean> {
    return user === null || user === (await cluster.userName());
  }

  private async profileOf(cluster: Cluster, job: Job): Promise<string | null> {
    const [scheduler, path] = [await cluster.scheduler(), profilePath(await folderOf(cluster, job))];
    const extract = scheduler.extractProfile?.bind(scheduler, job, path);
    return extract && (await this.profiles.get(`${cluster.id} ${path}`, lifetimeOf(cluster, job), extract))
      ? path
      : null;
  }

  private totalsOf(cluster: Cluster, job: Job): Promise<Telemetry['totals']> {
    return this.totals.get(`${cluster.id} ${job.id} ${job.startedAt}`, lifetimeOf(cluster, job), async () =>
      totalsOf(job, (await (await cluster.scheduler()).usage([job])).get(job.id)),
    );
  }
}

function lifetimeOf(cluster: Cluster, { endedAt }: Job): number {
  return epochSeconds() - (endedAt ?? 0) > SETTLED_SECONDS ? Infinity : paceOf(cluster);
}
