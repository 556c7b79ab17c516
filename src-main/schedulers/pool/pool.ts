import { createHash } from 'node:crypto';
import { quote, words } from '../../connection/quote';
import { runForText, type Shell } from '../../connection/shell';
import type { SchedulerInfo, Site } from '../../contract/clusters';
import { JOB_ACTIONS, type Job, type JobAction, type JobFields, type LogStream } from '../../contract/jobs';
import type { ClusterNode, Properties } from '../../contract/nodes';
import { makePolicy, type PreemptionPolicy } from '../../contract/preemption';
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
} from '../scheduler';
import { jobsIn, parseListing, type Listing } from './listing';
import program from './pool.sh?raw';
import preemptionHooks from './preemption-hooks.sh?raw';

const QUEUE_VERSION = 1;
/** Named by its content, so that a new release never changes a script that is running. */
const PROGRAM_FILE = `pool-${createHash('sha256').update(program).digest('hex').slice(0, 12)}.sh`;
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

export interface PoolSettings {
  /** The queue's folder, as a shell word. */
  folder: string;
  /** Null for one per core. */
  slots: () => number | null;
}

/** A machine with no scheduler, "This computer" among them. A few shell scripts are its queue. */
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
      'jd_job=$JOBDECK_POOL_JOB jd_task=${JOBDECK_POOL_JOB#*_} jd_restarts=$JOBDECK_POOL_RESTARTS jd_node=$(uname -n) jd_nodes=',
      'jd_cancel_waiting() { (cd "${JOBDECK_POOL_PROGRAM%/*}" && sh "$JOBDECK_POOL_PROGRAM" drop "${jd_job%_*}"); }',
      preemptionHooks,
    ].join('\n'),
    sampling: { onNode: '' },
    directivePrefix: null,
    startFolderVariables: [],
    firstIndex: 0,
    throttles: true,
    waitsForSuccess: true,
    lift: (script) => ({ script, resources: {} }),
    logPathWord: quote,
    differsByTask: () => false,
    submitScript: (submission) => this.submitScript(submission),
    queuedIn: (reply, tasks) => numberedTasks(/^\d+$/m.exec(reply)?.[0], tasks),
    remarksIn: (_reply, errors) => errors,
    mayHaveQueued: () => false,
    isQueueLimit: () => false,
  };

  readonly capacity: Capacity = {
    jobsOn: async () =>
      (await this.queue({ users: 'all' })).filter(({ state }) => state === 'running' || state === 'completing'),
    partitions: () => Promise.resolve({ partitions: [], notes: ['The built-in queue has no partitions.'] }),
    reservations: () => Promise.resolve([]),
    allowance: () =>
      Promise.resolve({
        accounts: [],
        qos: [],
        notes: ['The built-in queue has no accounts. Its slots are its only limit.'],
      }),
  };

  constructor(
    private readonly shell: Shell,
    private readonly settings: PoolSettings,
  ) {}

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

  room(_options: string[], tasks: number): Promise<number> {
    return Promise.resolve(tasks);
  }

  preemption(): Promise<PreemptionPolicy> {
    return Promise.resolve(makePolicy({}));
  }

  async nodes(): Promise<ClusterNode[]> {
    const { host, slots: total, places } = await this.list(0, []);
    const used = [...places.values()].filter((place) => place === 'running' || place === 'stop').length;
    return [
      {
        name: host,
        state: total > 0 ? 'up' : 'draining',
        condition: total > 0 ? 'up' : 'draining',
        available: total > 0,
        reason: total > 0 ? null : 'Its settings give it no slots',
        reasonAt: null,
        cpus: { total, used },
        memory: null,
        load: null,
        gpus: [],
        properties: {},
      },
    ];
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

  explainWait({ state }: Job): Promise<WaitExplanation> {
    const words =
      state === 'held'
        ? { summary: 'You have held it.', advice: 'Release it when it should start.' }
        : {
            summary: 'It waits for a free slot, or for the runs that go before it.',
            advice: "The cluster's settings say how many slots there are.",
          };
    return Promise.resolve({ ...words, isStuck: false, priority: [] });
  }

  usage(): Promise<Map<string, never>> {
    return Promise.resolve(new Map<string, never>());
  }

  /** Every job here is a run of a sweep, whose folder has its script. */
  scriptOf(): Promise<null> {
    return Promise.resolve(null);
  }

  logPaths(job: Job): Promise<Record<LogStream, string>> {
    const path = (job.command ?? '').replace(/job\.sh$/, `task-${job.arrayIndex ?? ''}.log`);
    return Promise.resolve({ stdout: path, stderr: path });
  }

  async act(action: JobAction, jobs: Job[]): Promise<void> {
    // Last first, so that a freed slot is not taken by a task that is about to be cancelled.
    const ids = jobs.map((job) => job.id).reverse();
    const script = `${this.prelude()}\nprintf '%s\\n' ${words(ids)} | sh ${PROGRAM_FILE} ${action}`;
    await runForText(this.shell, { label: 'Changing the queue', script, timeoutSeconds: 600 });
  }

  private async list(sinceSeconds: number, arrayIds: string[]): Promise<Listing> {
    const script = `${this.prelude()}\nsh ${PROGRAM_FILE} list ${Math.ceil(sinceSeconds / 60) + 1} ${words(arrayIds)}`;
    return parseListing(await runForText(this.shell, { label: 'Listing jobs', script }));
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
    };
    const lines = Object.entries(spec).map(([field, value]) => `${field}=${value}`);
    return `${this.prelude()}\nsh ${PROGRAM_FILE} submit ${tasks} ${words(lines)}`;
  }

  /** Enters the queue's folder, setting it up if need be, and brings the number of slots up to date. */
  private prelude(): string {
    const slots = this.settings.slots() ?? '$(getconf _NPROCESSORS_ONLN || echo 1)';
    return `queue=${this.settings.folder}
[ -d "$queue" ] || mkdir -p "$queue" || exit
cd "$queue" || exit
[ -s version ] || echo ${QUEUE_VERSION} >version
read -r version <version
[ "\${version:-0}" -le ${QUEUE_VERSION} ] || { echo "the queue in $queue belongs to a newer Jobdeck" >&2; exit 1; }
[ -f ${PROGRAM_FILE} ] || {
  mkdir -p arrays waiting held running stop && printf %s ${quote(program)} >new.$$ && mv new.$$ ${PROGRAM_FILE}
} || exit
slots=${slots}
[ "$(cat slots 2>/dev/null)" = "$slots" ] || { echo "$slots" >new.$$ && mv new.$$ slots; }`;
  }
}
