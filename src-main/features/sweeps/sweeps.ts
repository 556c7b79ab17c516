import { watchFolder } from '../../platform/storage/watch-folder';
import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../clusters/cluster';
import { resolveFolder } from '../../platform/connection/files';
import type { Job, JobBoardUpdate } from '../../contract/jobs';
import { baseName, childPath } from '../../contract/files';
import { didYouMean, failure, fieldError, inputError, JobdeckError, toProblem } from '../../contract/common';
import type { Problem } from '../../contract/common';
import { isInDoubt, type Sweep, type SweepList, type Ticket } from '../../contract/sweeps';
import { Pipeline } from './pipeline';
import { parseDefinition } from './plan/definition';
import { newTicket, planNew } from './plan/plan-on-cluster';
import { allRuns, type SweepPlan } from './plan/planner';
import { listSnapshot } from './plan/snapshot';
import { originOf } from './plan/snapshot-origin';
import { LiveSweep, type SweepSurroundings } from './live-sweep';
import type { Results } from './results/results';
import { manifestOf, readManifest } from './store/manifest';
import { prerequisitesOf } from './submit/prerequisites';
import { withRecordedResults } from './store/recorded-results';
import { arrayIdOf } from './track/job-ownership';
import { findRun, withOwnNames, type RunOfJob } from './track/run-jobs';
import { gatherSecrets } from './store/secrets';
import {
  listSweepFolders,
  measureFolder,
  removeStaged,
  removeSweepFolder,
  stage,
  type Original,
} from './store/sweep-folder';
import { newRecord, type SweepRecord } from './store/sweep-record';

const withResumeHint = (error: unknown, id: string): JobdeckError =>
  JobdeckError.from({
    ...toProblem(error),
    hint: `The sweep is saved as ${id}. Resume it to submit what is missing; nothing is submitted twice.`,
  });

/** All sweeps of this computer: submitting new ones, and finding those that exist. */
export class Sweeps {
  private readonly live = new Map<string, LiveSweep>();
  private readonly submitting = new Map<string, Promise<Sweep>>();
  readonly pipeline = new Pipeline(this);
  private problems: Problem[] = [];
  private stopWatching?: () => void;
  private loadedAll: Promise<void> | null = null;

  constructor(
    private readonly around: SweepSurroundings,
    /** Whether to keep active sweeps up to date unasked, as a window wants. */
    private readonly follows: boolean,
  ) {}

  get results(): Results {
    return this.around.results;
  }

  /** In a window, waiting runs are submitted whichever screen is open, and other processes' changes show. */
  async start(): Promise<void> {
    if (!this.follows) return;
    await this.loadAll();
    this.stopWatching = watchFolder(this.around.store.folder, (names) => void this.onFilesChanged(names));
  }

  /** Submitting again with the same ticket gives the same sweep, and queues nothing twice. */
  async submit(cluster: Cluster, input: unknown, ticket = newTicket(), trial: number | null = null): Promise<Sweep> {
    const plan = await planNew(cluster, input, ticket, this.sweepsOn);
    if (trial !== null && trial >= plan.runCount) throw inputError(`The sweep has no run ${trial} to try first.`);
    const id = baseName(plan.directory);
    const submission =
      this.submitting.get(id) ??
      this.submitPlan(cluster, plan, ticket, trial).finally(() => this.submitting.delete(id));
    this.submitting.set(id, submission);
    return submission;
  }

  /** Submits a sweep that has the files and the secrets of another on the cluster, in place of this computer's. */
  async submitCopy(cluster: Cluster, input: unknown, original: Original): Promise<Sweep> {
    const ticket = newTicket();
    return this.submitPlan(cluster, await planNew(cluster, input, ticket, this.sweepsOn), ticket, null, original);
  }

  /** Sends what is unsent. A sweep whose folder was never finished is written anew. */
  async resume(id: string): Promise<Sweep> {
    const sweep = await this.get(id);
    const { submitting, cluster, definition, createdAt, trial, runs } = sweep.record;
    if (submitting !== 'staging') await sweep.resume();
    else if (runs.some((run) => run.ended))
      throw failure(`The sweep ${id} was cancelled before its folder was written.`, { hint: 'Submit it anew.' });
    else
      await this.submit(
        this.around.monitors.on(cluster).cluster,
        definition,
        { token: id.slice(-6), createdAt },
        trial,
      );
    return sweep.full();
  }

  /** The latest sweep of this definition whose submission was interrupted, with its true counts. */
  async findUnfinished(cluster: Cluster, input: unknown): Promise<Sweep | null> {
    const { name } = parseDefinition(input);
    const isOpen = ({ submitting, holdup, runs }: SweepRecord): boolean =>
      (submitting !== undefined || isInDoubt(holdup)) && runs.some((run) => !run.ended);
    const candidates = (await this.sweepsOn(cluster.id)).filter((one) => one.definition.name === name && isOpen(one));
    if (candidates.length === 0) return null;
    const wanted = JSON.stringify((await planNew(cluster, input, newTicket(), this.sweepsOn)).definition);
    const record = candidates.findLast(({ definition }) => JSON.stringify(definition) === wanted);
    if (!record) return null;
    const sweep = await this.get(record.id);
    await sweep.refresh(true).catch(() => undefined);
    return sweep.full();
  }

  /** The folders of sweeps in the cluster's work folder that this computer does not know. */
  async listUntracked(cluster: Cluster): Promise<string[]> {
    await this.loadAll();
    const root = await cluster.sweepRoot();
    const names = await listSweepFolders(cluster.link, root);
    return names.filter((name) => !this.live.has(name)).map((name) => childPath(root, name));
  }

  /** Takes in a sweep from its folder, as after a submission from another computer. */
  async adopt(cluster: Cluster, typed: string): Promise<Sweep> {
    const given = await resolveFolder(cluster.link, typed);
    const folder = baseName(given) === 'sweep.json' ? given.slice(0, -'/sweep.json'.length) : given;
    const manifest = await readManifest(cluster.link, folder);
    const known = await this.find(manifest.id);
    if (known?.record.cluster === cluster.id && known.record.directory === folder) return known.full();
    if (known?.active)
      throw inputError(`The sweep ${manifest.id} is already known, and at work in ${known.record.directory}.`);
    const record = newRecord(cluster.id, manifest, folder);
    if (folder !== manifest.directory) {
      record.notices.push(
        `This sweep was made in ${manifest.directory}, and the scripts that it has so far still name that folder.`,
      );
    }
    this.forget(record.id);
    await this.around.store.save(record);
    const sweep = this.remember(record);
    // The first reading learns which arrays there are, and only the next poll can speak of them.
    await sweep.refresh(false);
    await sweep.refresh(true);
    return sweep.full();
  }

  async delete(id: string, keepFolder: boolean): Promise<void> {
    const sweep = await this.get(id);
    if (!keepFolder) {
      const { cluster } = this.around.monitors.on(sweep.record.cluster);
      if (sweep.record.submitting === 'staging')
        await this.around.store.whileStaging(id, () => removeStaged(cluster.link, sweep.record.directory));
      const isGone = (await measureFolder(cluster.link, `${sweep.record.directory}/submissions`)) === null;
      if (!isGone) await sweep.refresh(true);
      if (!isGone && sweep.active)
        throw failure(`The sweep ${id} still has runs in the queue.`, { hint: 'Cancel it first.' });
      await removeSweepFolder(cluster.link, sweep.record.directory, id);
    }
    this.forget(id);
    await this.around.store.remove(id);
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

  /** Takes a sweep's name too, if only one has it. */
  async idOf(given: string): Promise<string> {
    if (/^[\w-]+$/.test(given) && (await this.find(given))) return given;
    await this.loadAll();
    const named = [...this.live.values()].flatMap(({ record }) => (record.definition.name === given ? record.id : []));
    if (named.length > 1)
      throw inputError(`${named.length} sweeps are called "${given}".`, {
        hint: `Give one id of: ${named.sort().join(', ')}.`,
      });
    return named[0] ?? (await this.get(given)).record.id;
  }

  async runOf(cluster: string, jobId: string, job?: Job): Promise<RunOfJob | null> {
    return findRun(await this.sweepsOn(cluster), jobId, job);
  }

  /** Adds what the scheduler does not know of these jobs: their runs' names, and results that it lacks. */
  withRunNames(cluster: string, jobs: Job[]): Job[] {
    const sweeps = this.recordsOn(cluster);
    return withOwnNames(withRecordedResults(jobs, sweeps), sweeps);
  }

  onPoll({ cluster, changed, refreshing, problem }: JobBoardUpdate): void {
    if (refreshing || problem) return;
    const arrayIds = new Set(changed.filter((job) => job.state !== 'running' || job.restarts > 0).map(arrayIdOf));
    for (const sweep of this.live.values()) {
      if (sweep.record.cluster === cluster)
        sweep.onPoll(sweep.record.arrays.some(({ arrayId }) => arrayIds.has(arrayId)));
    }
  }

  /** Takes in the files that another process, such as the CLI, has written or removed. */
  private async onFilesChanged(fileNames: string[]): Promise<void> {
    for (const id of fileNames.map((name) => name.replace(/\.json$/, ''))) {
      const known = this.live.get(id);
      if (this.submitting.has(id)) continue;
      const record = await this.around.store.read(id).catch(() => undefined);
      if (record === null) this.forget(id);
      // A sweep that moves is read from the cluster anyway.
      if (!record || known?.moving || record.nextEntry < (known?.record.nextEntry ?? 0)) continue;
      const news = (one?: SweepRecord) => [one?.runs, one?.submitting, one?.searchMark];
      if (isDeepStrictEqual(news(record), news(known?.record))) continue;
      this.remember(record).replace(record);
      this.around.monitors.hurry(record.cluster);
    }
  }

  async close(): Promise<void> {
    this.stopWatching?.();
    for (const sweep of this.live.values()) sweep.stop();
    await this.around.store.settled();
  }

  private async submitPlan(
    cluster: Cluster,
    plan: SweepPlan,
    ticket: Ticket,
    trial: number | null,
    original?: Original,
  ): Promise<Sweep> {
    const id = baseName(plan.directory);
    const known = await this.find(id);
    if (known && JSON.stringify(known.record.definition) !== JSON.stringify(plan.definition)) {
      throw inputError(`Another sweep was already submitted as ${id}.`);
    }
    const sweep =
      known && known.record.submitting !== 'staging'
        ? known
        : await this.create(cluster, plan, ticket, trial, original);
    // The same form may ask for every run after its trial has ended in an error.
    if (trial === null && sweep.record.trial !== null) sweep.replace({ ...sweep.record, trial });
    await sweep.sendFirst().catch((error: unknown) => {
      throw withResumeHint(error, id);
    });
    const { arrays, holdup, batches } = sweep.record;
    if (arrays.length > 0 || holdup?.kind !== 'refused') return sweep.full();

    // Nothing was queued, so nothing is left behind.
    this.forget(id);
    await this.around.store.remove(id);
    await removeSweepFolder(cluster.link, plan.directory, id);
    throw failure(`${cluster.title} refused the submission: ${holdup.reason}`, {
      hint: 'Nothing was queued. Change the resources and submit again.',
      command: batches.find(({ refusal }) => refusal)?.options.join(' '),
    });
  }

  /** The record is saved first, so that the folder of a killed submission can be found. */
  private async create(
    cluster: Cluster,
    plan: SweepPlan,
    { token }: Ticket,
    trial: number | null,
    original?: Original,
  ): Promise<LiveSweep> {
    const { store, emit, ask } = this.around;
    const [id, runs, { files }] = [baseName(plan.directory), allRuns(plan), plan.definition];
    const snapshot = files.length > 0 && !original ? await listSnapshot(files) : null;
    const manifest = manifestOf(id, plan, runs, snapshot && (await originOf(files, snapshot)), trial);
    const record = newRecord(cluster.id, manifest);
    const answers = record.runs.map(await prerequisitesOf(record, this.around.monitors.on(cluster.id), this.sweepsOn));
    const refusals = answers.flatMap((answer) => ('kind' in answer && answer.kind === 'refused' ? answer.reason : []));
    if (refusals.length === answers.length) throw fieldError('after', `cannot be met. ${refusals[0] ?? ''}.`);
    const secrets = await gatherSecrets(original ? [] : plan.definition.secrets, ask);

    const staged = await store.whileStaging(id, async (): Promise<SweepRecord> => {
      const saved = await store.read(id);
      if (saved && saved.submitting !== 'staging') return saved;
      if (saved) await removeStaged(cluster.link, plan.directory);
      await store.save({ ...record, submitting: 'staging' });
      try {
        await stage(cluster.link, { manifest, runs, snapshot, secrets, token, isRevision: false, original }, emit);
      } catch (error) {
        const isRemoved = await removeStaged(cluster.link, plan.directory).then(
          () => true,
          () => false,
        );
        if (!isRemoved) this.remember({ ...record, submitting: 'staging' });
        else if (!saved) await store.remove(id);
        throw isRemoved ? error : withResumeHint(error, id);
      }
      await store.save({ ...record, submitting: 'sending' });
      return { ...record, submitting: 'sending' };
    });
    const sweep = this.remember(staged);
    sweep.replace(staged);
    return sweep;
  }

  readonly sweepsOn = async (cluster: string): Promise<SweepRecord[]> => {
    await this.loadAll();
    return this.recordsOn(cluster);
  };

  /** Oldest first. */
  private recordsOn(cluster: string): SweepRecord[] {
    const records = [...this.live.values()].map(({ record }) => record);
    return records.filter((record) => record.cluster === cluster).sort((a, b) => a.createdAt - b.createdAt);
  }

  private async find(id: string): Promise<LiveSweep | undefined> {
    const record = this.live.has(id) ? null : await this.around.store.read(id);
    return record ? this.remember(record) : this.live.get(id);
  }

  loadAll(): Promise<void> {
    this.loadedAll ??= this.around.store.readAll().then(({ records, problems }) => {
      this.problems = problems;
      for (const record of records) this.remember(record);
    });
    return this.loadedAll;
  }

  private remember(record: SweepRecord): LiveSweep {
    const sweep =
      this.live.get(record.id) ??
      new LiveSweep(record, this.around, this.sweepsOn, (own) => this.pipeline.refresh(own, false, true));
    this.live.set(record.id, sweep);
    if (this.follows) sweep.follow();
    return sweep;
  }

  private forget(id: string): void {
    this.live.get(id)?.retire();
    if (this.live.delete(id)) this.around.emit({ type: 'sweep-removed', id });
  }
}
