import { quote, words } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { SchedulerInfo, Site } from '../../contract/clusters/clusters';
import {
  isRunning,
  JOB_ACTIONS,
  type Job,
  type JobAction,
  type JobFields,
  type LogStream,
} from '../../contract/jobs/jobs';
import type { ClusterNode, Properties } from '../../contract/nodes/nodes';
import { makePolicy, type PreemptionPolicy } from '../../contract/preemption/preemption';
import { numberedTasks } from '../scheduler';
import type {
  BatchDialect,
  Capacity,
  JobSelection,
  Queued,
  Scheduler,
  SiteRules,
  Submission,
  WaitExplanation,
  WorkerPool,
} from '../scheduler';
import { jobsIn, parseListing, type Listing } from './listing';
import { nodesAmong, parsePoolReport } from './pool-report';
import preemptionHooks from './preemption-hooks.sh?raw';
import { QueueProgram, type PoolSettings } from './queue-program';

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
  queueLimit: () => null,
  standing: () => ({ partition: null, qos: null, mayRequeue: null, checkpointSeconds: null }),
  isPreemptible: () => false,
};

/** Machines with no scheduler: a head, which may be "This computer", and any workers. A shell program is their queue. */
export class Pool implements Scheduler {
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
      slots: true,
    },
    words: {},
    examples: {},
  };
  readonly fieldNames = [];

  readonly batch: BatchDialect = {
    hooks: [
      'jd_job=$JOBDECK_POOL_JOB jd_task=${JOBDECK_POOL_JOB#*_} jd_restarts=$JOBDECK_POOL_RESTARTS',
      'jd_node=${JOBDECK_POOL_WORKER:-$(uname -n)} jd_nodes=',
      'jd_cancel_waiting() { (cd "${JOBDECK_POOL_PROGRAM%/*}" && sh "$JOBDECK_POOL_PROGRAM" drop "${jd_job%_*}"); }',
      preemptionHooks,
    ].join('\n'),
    sampling: { onNode: 'gpus=${JOBDECK_POOL_GPU:-used}' },
    directivePrefix: null,
    runVariables: () => ({}),
    asDirectives: () => [],
    firstIndex: 0,
    throttles: true,
    waitsForSuccess: true,
    lift: (script) => ({ script, resources: {} }),
    logPathWord: (pattern) => quote(pattern),
    isOwnLog: () => false,
    submitScript: (submission) => this.submitScript(submission),
    queuedIn: (reply, tasks) => numberedTasks(/^\d+$/m.exec(reply)?.[0], tasks),
    remarksIn: (_reply, errors) => errors,
    mayHaveQueued: () => false,
    isQueueLimit: () => false,
  };

  readonly capacity: Capacity = {
    jobsOn: async (node) =>
      (await this.queue({ users: 'all' })).filter((job) => isRunning(job) && job.nodes.includes(node)),
    partitions: () => Promise.resolve({ partitions: [], notes: ['The built-in queue has no partitions.'] }),
    reservations: () => Promise.resolve([]),
    allowance: () =>
      Promise.resolve({
        accounts: [],
        qos: [],
        notes: ['The built-in queue has no accounts. Its slots are its only limit.'],
      }),
  };

  readonly pool: WorkerPool = {
    report: async () => parsePoolReport(await this.program.run({ label: 'Reading the pool' }, 'pool')),
    greet: async (hosts, folder) =>
      parsePoolReport(await this.program.run({ label: 'Greeting workers' }, `greet ${words([folder, ...hosts])}`)),
    setPaused: async (paused) => {
      await this.program.run({ label: paused ? 'Pausing the pool' : 'Resuming the pool' }, paused ? 'pause' : 'resume');
    },
  };

  private readonly program: QueueProgram;

  constructor(shell: Shell, settings: PoolSettings) {
    this.program = new QueueProgram(shell, settings);
  }

  site(): Promise<Site> {
    return Promise.resolve({
      partitions: [],
      accounts: [],
      qos: [],
      gpuModels: [],
      features: [],
      filters: [],
      maxArraySize: RULES.maxArraySize,
    });
  }

  rules(): Promise<SiteRules> {
    return Promise.resolve(RULES);
  }

  room({ tasks }: { tasks: number }): Promise<number> {
    return Promise.resolve(tasks);
  }

  preemption(): Promise<PreemptionPolicy> {
    return Promise.resolve(makePolicy({}));
  }

  async nodes(): Promise<ClusterNode[]> {
    return nodesAmong((await this.pool.report()).status.workers);
  }

  properties(): Promise<{ names: string[]; of(placement: string): Properties }> {
    return Promise.resolve({ names: ['host'], of: (placement) => ({ host: placement.split(',').filter(Boolean) }) });
  }

  queue(selection: JobSelection): Promise<Job[]> {
    return this.history(selection, RECENT_SECONDS);
  }

  async history(selection: JobSelection, sinceSeconds = RECENT_SECONDS): Promise<Job[]> {
    if ('ids' in selection) {
      const wanted = new Set(selection.ids);
      const arrayIds = selection.ids.map((id) => String(parseInt(id, 10)));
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

  async findArray(name: string, sinceSeconds: number, tasks: number): Promise<Queued | null> {
    return numberedTasks(
      (await this.history({ users: 'me' }, sinceSeconds)).find((job) => job.name === name)?.arrayId,
      tasks,
    );
  }

  describe(job: Job): Promise<JobFields> {
    const fields = { JobId: job.id, JobName: job.name, User: job.user, Command: job.command, Restarts: job.restarts };
    return Promise.resolve(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  }

  async explainWait({ state }: Job): Promise<WaitExplanation> {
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

  usage(): Promise<Map<string, never>> {
    return Promise.resolve(new Map<string, never>());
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
      // What went into a queue of version 1 has a wrapper that cannot be copied to a worker.
      portable: 'yes',
    };
    const lines = Object.entries(spec).map(([field, value]) => `${field}=${value}`);
    return this.program.wholeScript(`submit ${tasks} ${words(lines)}`);
  }
}
