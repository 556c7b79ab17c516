import type { Cluster } from '../clusters/cluster';
import { childPath } from '../../contract/files';
import { fieldError, inputError, JobdeckError, withoutEscapes } from '../../contract/common';
import { ACCEPTS_SETUP, type DebugJob, type InteractiveJob } from '../../contract/interactive';
import { isFailure } from '../../contract/jobs';
import { revisionFolder } from '../../schedulers/runner/layout';
import type { Inspector } from '../details/inspector';
import type { Monitors } from '../jobs/monitors';
import { firstRuns } from '../sweeps/plan/search-space';
import { readManifest } from '../sweeps/store/manifest';
import { listSweepFolders } from '../sweeps/store/sweep-folder';
import { runAt, type SweepRecord } from '../sweeps/store/sweep-record';
import type { Sweeps } from '../sweeps/sweeps';
import { diagnose } from './cures';
import { commandFor, debugDefinition, folderInCommon, interactiveDefinition, interactiveRoot } from './definitions';

/** Of the folders that other computers have made, only the newest can hold a job that still runs. */
const MOST_ADOPTED = 20;
const WARNING_SECONDS = 600;
const LOG_BYTES = 8192;

/** Shells, notebooks and servers that run as batch jobs, and so outlast this computer's connection. */
export class InteractiveJobs {
  constructor(
    private readonly sweeps: Sweeps,
    private readonly monitors: Monitors,
    private readonly inspector: Inspector,
  ) {}

  async start(
    cluster: Cluster,
    kind: 'shell' | 'jupyter' | 'command',
    given: Record<string, unknown>,
  ): Promise<InteractiveJob> {
    const definition = await interactiveDefinition(cluster, kind, given);
    if (definition.search ?? firstRuns(definition).combinations.length > 1)
      throw fieldError('parameters', 'must give one run for an interactive job.');
    return this.get((await this.sweeps.submit(cluster, definition)).id);
  }

  /** It has the definition and the files that this run had, which a later retry of others may have changed. */
  async debug(id: string, index: number, acceptsSetup: boolean): Promise<DebugJob> {
    const { record } = await this.sweeps.get(id);
    const [run, { cluster }] = [runAt(record, index), this.monitors.on(record.cluster)];
    const { definition, filesFolder } = await readManifest(
      cluster.link,
      revisionFolder(record.directory, run.revision),
    );
    const { batch } = await cluster.scheduler();
    const debugged = debugDefinition(definition, run, record.runs.length, batch, await interactiveRoot(cluster));
    const common = folderInCommon(debugged, definition);
    if (common?.isAtRisk && !acceptsSetup)
      throw inputError(
        `The set-up lines would run again in ${common.folder}, where they could change what the run wrote.`,
        { field: ACCEPTS_SETUP },
      );
    const job = await this.get(
      (await this.sweeps.submitCopy(cluster, debugged, { sweep: record.directory, filesFolder })).id,
    );
    return {
      ...job,
      warning:
        common && `It works in ${common.folder}, as the run did. Its command can overwrite what the run wrote there.`,
    };
  }

  /** Newest first. */
  async list(cluster: Cluster, fresh: boolean): Promise<InteractiveJob[]> {
    const known = async () =>
      (await this.sweeps.sweepsOn(cluster.id)).filter(({ definition }) => definition.interactive);
    if (fresh) {
      const [root, earlier] = [await interactiveRoot(cluster), await known()];
      for (const name of (await listSweepFolders(cluster.link, root)).slice(0, MOST_ADOPTED))
        if (!earlier.some(({ id }) => id === name))
          await this.sweeps.adopt(cluster, childPath(root, name)).catch(() => undefined);
      const open = earlier.filter(({ runs }) => runs.some((run) => !run.ended));
      if (open.length > 0) await this.monitors.of(cluster).refresh();
      for (const { id } of open) await (await this.sweeps.get(id)).refresh(false);
    }
    return Promise.all((await known()).reverse().map((record) => this.describe(record)));
  }

  async get(id: string): Promise<InteractiveJob> {
    return this.describe((await this.sweeps.get(id)).record);
  }

  async refreshed(id: string): Promise<InteractiveJob> {
    await (await this.sweeps.get(id)).refresh(true);
    return this.get(id);
  }

  /** In place of an error on the way in, why the job has failed, if it has. */
  async explained(id: string | undefined, error: unknown): Promise<unknown> {
    const problem = id && (await this.refreshed(id).catch(() => null))?.problem;
    return problem ? JobdeckError.from(problem) : error;
  }

  /** What a terminal in it has ready to run. */
  async commandOf(id: string): Promise<string | undefined> {
    if ((await this.get(id)).kind !== 'debug') return undefined;
    return commandFor(await this.inspector.readScript({ sweep: id, run: 0 }));
  }

  private async describe(record: SweepRecord): Promise<InteractiveJob> {
    const { id, cluster, createdAt, definition } = record;
    if (!definition.interactive) throw inputError(`${id} is a sweep, and no interactive job.`);
    const { jobId, state, ended, reason, nodes } = runAt(record, 0);
    const job = {
      id,
      name: definition.name,
      kind: definition.interactive,
      cluster,
      createdAt,
      jobId,
      state,
      ended,
      reason,
      nodes,
    };
    const hasFailed = ended && isFailure(state) && state !== 'timeout';
    const read = () => this.inspector.readLog({ sweep: id, run: 0 }, 'stderr', undefined, LOG_BYTES);
    const log = hasFailed ? await read().catch(() => null) : null;
    const problem = hasFailed ? diagnose(job, withoutEscapes(log?.text ?? '')) : null;
    return { ...job, ...this.timesOf(cluster, state === 'running' ? jobId : null), problem };
  }

  /** From the time that has elapsed, since the cluster's clock may differ from this one. */
  private timesOf(cluster: string, jobId: string | null): Pick<InteractiveJob, 'endsAt' | 'warnsAt'> {
    const monitor = this.monitors.on(cluster);
    const job = monitor.polled(jobId ?? '');
    if (job?.state !== 'running' || !job.timeLimitSeconds) return { endsAt: null, warnsAt: null };
    const endsAt = Math.round(monitor.polledAt / 1000 + job.timeLimitSeconds - (job.elapsedSeconds ?? 0));
    return { endsAt, warnsAt: endsAt - Math.min(WARNING_SECONDS, Math.round(job.timeLimitSeconds / 4)) };
  }
}
