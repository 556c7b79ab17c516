import {
  Scheduler,
  type SchedulerSettings,
  type SchedulerType,
  type JobEntry,
  type JobSelection,
  type WaitExplanation,
} from '../scheduler';
import { batchDialect, type SiteRules } from '../dialect';
import { words } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';
import type { SchedulerInfo } from '../../contract/clusters';
import { JOB_ACTIONS, type Job, type JobAction, type LogStream } from '../../contract/jobs';
import type { ClusterNode } from '../../contract/nodes';
import { numberedTasks, type Queued, type Submission } from '../submission';
import type { WorkerPool } from '../worker-pool';
import { entryTo, hopTo } from './job-entry';
import { jobsIn, parseListing, type Listing } from './listing';
import { nodesAmong, parsePoolReport } from './pool-report';
import preemptionHooks from './preemption-hooks.sh?raw';
import { QueueProgram } from './queue-program';

const RECENT_SECONDS = 300;
const TIME_OPTION = '--seconds=';

const RULES: SiteRules = {
  maxArraySize: 10_000,
  requests:
    () =>
    ({ time = Infinity }) => ({
      options: time === Infinity ? [] : [`${TIME_OPTION}${time}`],
      demand: { cpus: 1, gpus: 0, seconds: time === Infinity ? null : time },
      warnings: [],
      logs: {},
    }),
};

/** Machines with no scheduler: a head, which may be "This computer", and any workers. A shell program is their queue. */
class Pool extends Scheduler {
  readonly info: SchedulerInfo = {
    kind: 'pool',
    label: 'Built-in queue',
    version: null,
    capabilities: {
      actions: JOB_ACTIONS.filter((action) => action !== 'checkpoint'),
      resources: ['time'],
      minorResources: [],
      edits: false,
      killsAtOnce: false,
      listsAll: true,
      preempts: false,
      batchScripts: false,
      workers: true,
    },
    words: {},
    examples: {},
  };

  readonly batch = batchDialect({
    hooks: [
      'jd_job=$JOBDECK_POOL_JOB jd_task=${JOBDECK_POOL_JOB#*_} jd_restarts=$JOBDECK_POOL_RESTARTS',
      'jd_node=${JOBDECK_POOL_WORKER:-$(uname -n)} jd_nodes=',
      'jd_cancel_waiting() { (cd "${JOBDECK_POOL_PROGRAM%/*}" && sh "$JOBDECK_POOL_PROGRAM" drop "${jd_job%_*}"); }',
      preemptionHooks,
    ].join('\n'),
    sampling: { onNode: 'gpus=${JOBDECK_POOL_GPU:-used}' },
    throttles: true,
    waitsForSuccess: true,
    submitScript: (submission) => this.submitScript(submission),
    queuedIn: (reply, tasks) => numberedTasks(/^\d+$/m.exec(reply)?.[0], tasks),
    mayHaveQueued: () => false,
  });

  override readonly pool: WorkerPool = {
    report: async () => parsePoolReport(await this.program.run({ label: 'Reading the pool' }, 'pool')),
    probe: async (hosts, folder) =>
      parsePoolReport(
        await this.program.run({ label: 'Probing workers' }, `probe-workers ${words([folder, ...hosts])}`),
      ),
    hopTo: (worker) => hopTo(worker, this.settings.profile().ssh?.configFile ?? null),
    setPaused: async (paused) => {
      await this.program.run({ label: paused ? 'Pausing the pool' : 'Resuming the pool' }, paused ? 'pause' : 'resume');
    },
  };

  private readonly program: QueueProgram;

  constructor(
    private readonly shell: Shell,
    private readonly settings: SchedulerSettings,
  ) {
    super();
    this.program = new QueueProgram(shell, settings);
  }

  override baseId(id: string): string {
    return id.replace(/_.*/, '');
  }

  rules(): Promise<SiteRules> {
    // A worker's copy is made for one run.
    return Promise.resolve({ ...RULES, refusesPacks: Boolean(this.settings.profile().roster?.workers.length) });
  }

  override freeQueueSlots({ tasks }: { tasks: number }): Promise<number> {
    return Promise.resolve(tasks);
  }

  override async nodes(): Promise<ClusterNode[]> {
    return nodesAmong((await this.pool.report()).status.workers);
  }

  queue(selection: JobSelection): Promise<Job[]> {
    return this.history(selection, RECENT_SECONDS);
  }

  override async history(selection: JobSelection, sinceSeconds = RECENT_SECONDS): Promise<Job[]> {
    if ('ids' in selection) {
      const wanted = new Set(selection.ids);
      const arrayIds = selection.ids.map((id) => this.baseId(id));
      const jobs = jobsIn(await this.list(0, arrayIds));
      return jobs.filter((job) => wanted.has(job.id) || wanted.has(job.arrayId ?? ''));
    }
    const { users } = selection;
    const listing = await this.list(sinceSeconds, []);
    return jobsIn(listing).filter(
      (job) =>
        (job.endedAt ?? Infinity) >= listing.now - sinceSeconds &&
        (!Array.isArray(users) || users.includes(job.user ?? '')),
    );
  }

  async findSubmission(name: string, sinceSeconds: number, tasks: number): Promise<Queued | null> {
    return numberedTasks(
      (await this.history({ users: 'me' }, sinceSeconds)).find((job) => job.name === name)?.arrayId,
      tasks,
    );
  }

  override async explainWait({ state }: Job): Promise<WaitExplanation> {
    const explanation = (summary: string, advice: string | null, isStuck = false) => ({
      summary,
      advice,
      isStuck,
      priority: [],
    });
    if (state === 'held') return explanation('You have held it.', 'Release it when it should start.');
    const { paused, workers, problem } = (await this.pool.report()).status;
    const usable = workers.filter((worker) => worker.state === 'up' && (worker.isHead || !problem));
    if (paused)
      return explanation('The pool is paused.', 'Resume it on the Nodes screen, or with "jobdeck pool resume".', true);
    const cause = usable.length > 0 ? null : (problem ?? workers.find((worker) => worker.problem)?.problem);
    if (cause) return explanation(cause.message, cause.hint ?? null, true);
    return explanation(
      'It waits for a free slot, or for the runs that go before it.',
      'The Nodes screen says how many slots there are.',
      usable.length === 0,
    );
  }

  override async enter(job: Job): Promise<JobEntry> {
    const worker = (await this.pool.report()).status.workers.find(({ jobs }) => jobs.includes(job.id));
    if (!worker || worker.isHead) return entryTo(job, undefined);
    const hop = this.pool.hopTo(worker.name);
    const said = await runForText(this.shell, { label: `Reaching ${worker.name}`, script: hop('id -un', false) });
    return { ...entryTo(job, hop), user: said.trimEnd().split('\n').at(-1) };
  }

  logPaths(job: Job): Promise<Record<LogStream, string>> {
    const path = (job.command ?? '').replace(/job\.sh$/, `task-${job.arrayIndex ?? ''}.log`);
    return Promise.resolve({ stdout: path, stderr: path });
  }

  async act(action: JobAction, jobs: Job[]): Promise<void> {
    // Last first, so that a freed slot is not taken by a task that is about to be cancelled.
    const ids = jobs.map((job) => job.id).reverse();
    await this.program.run(
      { label: 'Changing the queue', timeoutSeconds: 600 },
      action,
      `printf '%s\\n' ${words(ids)}`,
    );
  }

  private async list(sinceSeconds: number, arrayIds: string[]): Promise<Listing> {
    const minutes = Math.ceil(sinceSeconds / 60) + 1;
    return parseListing(await this.program.run({ label: 'Listing jobs' }, `list ${minutes} ${words(arrayIds)}`));
  }

  private submitScript({ name, folder, tasks, options, maxConcurrent, after, afterSuccess }: Submission): string {
    const limit = options.find((option) => option.startsWith(TIME_OPTION))?.slice(TIME_OPTION.length);
    const spec = {
      name,
      folder,
      limit: limit ?? '',
      throttle: maxConcurrent ?? '',
      after: [...after, ...afterSuccess].join(' '),
      needs: afterSuccess.join(' '),
      // The program of a version 2 queue, which serves it until it is idle, keeps a task on the head without this.
      portable: 'yes',
    };
    const lines = Object.entries(spec).map(([field, value]) => `${field}=${value}`);
    return this.program.wholeScript(`submit ${tasks} ${words(lines)}`);
  }
}

/** It is never detected, since it would run work on a login node. */
export const POOL: SchedulerType = {
  kind: 'pool',
  label: 'None: a pool of plain machines',
  jobId: /^\d+(_\d+)?$/,
  open: (shell, _version, settings) => new Pool(shell, settings),
};
