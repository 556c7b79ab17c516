import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../clusters/cluster';
import type { JobBoardUpdate } from '../contract/api';
import { failure, inputError, JobdeckError, toProblem, type Problem } from '../contract/problem';
import type { Run, Sweep, SweepList } from '../contract/sweeps';
import { didYouMean } from '../contract/validation';
import { runFolder } from '../runner/layout';
import { LiveSweep, type SweepSurroundings } from './live-sweep';
import { allRuns, newTicket, planOn } from './plan-on-cluster';
import type { PreparedRun, SweepPlan } from './planner';
import { parseDefinition } from './sweep-file';
import { removeSweepFolder, writeSweepFolder } from './sweep-folder';
import type { SweepRecord } from './sweep-store';

function unsentRecord(cluster: Cluster, plan: SweepPlan, runs: PreparedRun[]): SweepRecord {
  const { id, folder: directory, definition, batches, warnings: notices, ticket } = plan;
  const unsent = ({ index, name, parameters, repeat }: PreparedRun): Run => ({
    index,
    name,
    parameters,
    repeat,
    state: 'unsent',
    ended: false,
    reason: null,
    jobId: null,
    attempts: 0,
    exitCode: null,
    nodes: [],
    startedAt: null,
    endedAt: null,
    directory: runFolder(directory, index),
  });
  const { createdAt } = ticket;
  return {
    id,
    cluster: cluster.id,
    createdAt,
    updatedAt: createdAt,
    directory,
    definition,
    batches,
    arrays: [],
    notices,
    runs: runs.map(unsent),
  };
}

/** All sweeps of this computer: submitting new ones, and finding those that exist. */
export class Sweeps {
  private readonly live = new Map<string, LiveSweep>();
  private readonly submitting = new Map<string, Promise<Sweep>>();
  private problems: Problem[] = [];
  private loadedAll: Promise<void> | null = null;

  constructor(
    private readonly around: SweepSurroundings,
    /** Whether to keep active sweeps up to date unasked, as a window wants. */
    private readonly follows: boolean,
  ) {}

  /** Submitting again with the same ticket gives the same sweep, and queues nothing twice. */
  async submit(cluster: Cluster, input: unknown, ticket = newTicket()): Promise<Sweep> {
    const plan = await planOn(cluster, input, ticket);
    const submission =
      this.submitting.get(plan.id) ?? this.submitPlan(cluster, plan).finally(() => this.submitting.delete(plan.id));
    this.submitting.set(plan.id, submission);
    return submission;
  }

  async list(): Promise<SweepList> {
    await this.loadAll();
    const sweeps = [...this.live.values()].map((sweep) => sweep.summary());
    return { sweeps: sweeps.sort((a, b) => b.createdAt - a.createdAt), problems: this.problems };
  }

  async get(id: string): Promise<LiveSweep> {
    const sweep = await this.find(id);
    if (sweep) return sweep;
    await this.loadAll();
    const hint = didYouMean(id, [...this.live.keys()]) ?? 'List them with: jobdeck sweep list';
    throw inputError(`There is no sweep "${id}".`, { hint });
  }

  /** The run that a job is, if it is one. Schedulers reuse ids, so the newest sweep wins. */
  async runOf(cluster: string, jobId: string): Promise<{ sweep: SweepRecord; run: Run } | null> {
    await this.loadAll();
    const records = [...this.live.values()].map(({ record }) => record).sort((a, b) => b.createdAt - a.createdAt);
    for (const sweep of records) {
      if (sweep.cluster !== cluster) continue;
      // An array of one task goes by the array's id too.
      const [only] = sweep.arrays.find(({ arrayId, runs }) => arrayId === jobId && runs.length === 1)?.runs ?? [];
      const run = sweep.runs.find((candidate) => candidate.jobId === jobId || candidate.index === only);
      if (run) return { sweep, run };
    }
    return null;
  }

  onPoll({ cluster, changed, refreshing, problem }: JobBoardUpdate): void {
    if (refreshing || problem) return;
    const arrayIds = new Set(
      changed.filter((job) => job.state !== 'running' || job.restarts > 0).map((job) => job.arrayId),
    );
    for (const sweep of this.live.values()) {
      if (sweep.record.cluster === cluster)
        sweep.onPoll(sweep.record.arrays.some(({ arrayId }) => arrayIds.has(arrayId)));
    }
  }

  /** Takes in the files that another process, such as the CLI, has written or removed. */
  async onFilesChanged(fileNames: string[]): Promise<void> {
    for (const id of fileNames.map((name) => name.replace(/\.json$/, ''))) {
      const known = this.live.get(id);
      if (this.submitting.has(id) || known?.active) continue;
      const record = await this.around.store.read(id).catch(() => undefined);
      if (record === undefined || isDeepStrictEqual(record?.runs, known?.record.runs)) continue;
      this.forget(id);
      if (record) this.around.emit({ type: 'sweep', sweep: this.remember(record).summary(), runsChanged: true });
      if (record) this.around.onOutsideSubmission(record.cluster);
    }
  }

  async close(): Promise<void> {
    for (const sweep of this.live.values()) sweep.stop();
    await this.around.store.settled();
  }

  private async submitPlan(cluster: Cluster, plan: SweepPlan): Promise<Sweep> {
    let sweep = await this.find(plan.id);
    if (sweep && JSON.stringify(sweep.record.definition) !== JSON.stringify(parseDefinition(plan.definition))) {
      throw inputError(`Another sweep was already submitted as ${plan.id}.`);
    }
    if (!sweep) {
      const runs = allRuns(plan);
      await writeSweepFolder(cluster.link, plan, runs);
      const record = unsentRecord(cluster, plan, runs);
      await this.around.store.save(record);
      sweep = this.remember(record);
    }
    const claims = await sweep.send().catch((error: unknown) => {
      const hint = `The sweep is saved as ${plan.id}. Resume it to send what is missing; nothing is sent twice.`;
      throw JobdeckError.from({ ...toProblem(error), hint });
    });
    if (claims.length === 0 || claims.some(({ outcome }) => outcome !== 'refused')) return sweep.full();

    // Nothing was queued, so nothing is left behind.
    this.forget(plan.id);
    await this.around.store.remove(plan.id);
    await removeSweepFolder(cluster.link, plan.folder);
    const words = claims.at(-1)?.words ?? '';
    throw failure(
      `${cluster.profile.name} refused the submission: ${words.replace(/^\w+: (error: )?/gm, '').replaceAll('\n', '; ')}`,
      {
        hint: 'Nothing was queued. Change the resources and submit again.',
        command: plan.batches[0]?.options.join(' '),
        output: words,
      },
    );
  }

  private async find(id: string): Promise<LiveSweep | undefined> {
    const record = this.live.has(id) ? null : await this.around.store.read(id);
    return record ? this.remember(record) : this.live.get(id);
  }

  private loadAll(): Promise<void> {
    this.loadedAll ??= this.around.store.readAll().then(({ records, problems }) => {
      this.problems = problems;
      for (const record of records) this.remember(record);
    });
    return this.loadedAll;
  }

  private remember(record: SweepRecord): LiveSweep {
    const sweep = this.live.get(record.id) ?? new LiveSweep(record, this.around);
    this.live.set(record.id, sweep);
    if (this.follows) sweep.follow();
    return sweep;
  }

  private forget(id: string): void {
    this.live.get(id)?.stop();
    if (this.live.delete(id)) this.around.emit({ type: 'sweep-removed', id });
  }
}
