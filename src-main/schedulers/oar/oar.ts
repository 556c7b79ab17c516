import {
  Scheduler,
  type NodeProperties,
  type SchedulerType,
  type Attachment,
  type Capacity,
  type JobEntry,
  type JobSelection,
  type WaitExplanation,
} from '../scheduler';
import { posix } from 'node:path';
import { runForText, type Shell } from '../../platform/connection/shell';
import type { SchedulerInfo, Site } from '../../contract/clusters';
import { compareNaturally, JOB_ACTIONS, placementOf } from '../../contract/jobs';
import type { Job, JobAction, JobFields, LogStream } from '../../contract/jobs';
import type { ClusterNode } from '../../contract/nodes';
import type { PreemptionPolicy } from '../../contract/preemption';
import { epochSeconds, RESOURCE_NAMES } from '../../contract/common';
import type { Queued } from '../submission';
import type { BatchDialect, SiteRules } from '../dialect';
import type { Original } from '../batch-scripts';
import { scriptReader } from './script-submission';
import { act } from './actions';
import { oarCapacity } from './capacity';
import { listOf, textOf, type JsonObject } from './command';
import { FIELD_NAMES, jobsOf } from './job';
import { originalOf } from './job-script';
import { byHost, distinct, gpusIn, isCore, nodesOf, propertyNames, Resources, type Resource } from './oarnodes';
import { oarstat2, oarstat3, RECENT_SECONDS, type Oarstat } from './oarstat';
import { oar3Batch, oarBatch } from './oarsub';
import { isPreemptible, policyOf, preemptionClassOf } from './preemption';
import { requests } from './request';
import { entryTo } from './job-entry';
import { attach } from './sampling';
import { hardwareOf, MAX_ARRAY_SIZE, queuesIn, siteOf } from './site';
import { explainWait } from './waiting';

function idsIn(placement: string): number[] {
  return (placement.match(/(?<=^|,)\d+(-\d+)?(?=,|$)/g) ?? []).flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, step) => first + step);
  });
}

export class Oar extends Scheduler {
  readonly info: SchedulerInfo;
  readonly batch: BatchDialect;
  override readonly capacity: Capacity;
  override readonly fieldNames = FIELD_NAMES;
  private readonly major: number;
  private readonly oarstat: Oarstat;
  private readonly resources: Resources;

  constructor(
    private readonly shell: Shell,
    versionOutput: string,
  ) {
    super();
    const version = /OAR version\s*:\s*(\d[\w.]*)/i.exec(versionOutput)?.[1] ?? null;
    const major = parseInt(version ?? '2', 10);
    this.major = major;
    this.batch = major > 2 ? oar3Batch : oarBatch;
    this.oarstat = major > 2 ? oarstat3(shell) : oarstat2(shell);
    this.resources = new Resources(shell, major);
    this.capacity = oarCapacity(shell, major, this.oarstat, (raws) => this.withHardware(raws));
    this.info = {
      kind: 'oar',
      label: 'OAR',
      version,
      capabilities: {
        actions: [...JOB_ACTIONS],
        resources: RESOURCE_NAMES.filter((name) => name !== 'qos' && name !== 'memory'),
        minorResources: ['tasks', 'tasksPerNode', 'exclusive'],
        preempts: true,
        batchScripts: true,
        workers: false,
        edits: false,
        killsAtOnce: true,
        listsAll: false,
      },
      words: {
        partition: 'Queue',
        account: 'Project',
        nodes: 'Hosts',
        cpus: 'Cores per host',
        gpus: 'GPUs per host',
        time: 'Walltime',
        constraint: 'Property filter',
        release: 'Resume',
      },
      examples: {
        cpus: '1, or all of each host',
        constraint: 'An SQL condition',
        extra: '--notify mail:me@example.org',
      },
    };
  }

  override async site(): Promise<Site> {
    const user = runForText(this.shell, { label: 'Asking for the user name', script: 'printf %s "$(id -un)"' });
    return siteOf(...(await Promise.all([this.resources.all(), this.oarstat.samples(), user])), this.major);
  }

  async rules(): Promise<SiteRules> {
    const hardware = hardwareOf(await this.resources.all(), this.major);
    return {
      maxArraySize: MAX_ARRAY_SIZE,
      requests: (script, onPreempt) => requests(script, hardware, onPreempt),
      readScript: scriptReader(hardware),
      preemptionClass: preemptionClassOf,
      isPreemptible,
    };
  }

  override async nodes(): Promise<ClusterNode[]> {
    const resources = await this.resources.read();
    if (this.major < 3) return nodesOf(resources);
    // OAR 3 does not say of a resource which job has it.
    const holders = new Map(
      (await this.oarstat.list({ users: 'all' }, 0)).flatMap((job) =>
        listOf(job.assigned_resources).map((id) => [textOf(id), textOf(job.Job_Id)] as const),
      ),
    );
    return nodesOf(resources.map((one) => new Map(one).set('jobs', holders.get(one.get('id') ?? '') ?? null)));
  }

  override async preemption(): Promise<PreemptionPolicy> {
    return policyOf(queuesIn(await this.oarstat.samples()));
  }

  override async properties(placements: string[]): Promise<NodeProperties> {
    const { sample, at } = await this.resourcesAt(placements);
    const names = propertyNames(sample);
    return { names, of: (placement) => Object.fromEntries(names.map((name) => [name, distinct(at(placement), name)])) };
  }

  queue(selection: JobSelection): Promise<Job[]> {
    return this.history(selection);
  }

  override async history(selection: JobSelection, sinceSeconds = RECENT_SECONDS, untilSeconds = 0): Promise<Job[]> {
    return this.withHardware(await this.oarstat.list(selection, sinceSeconds, untilSeconds));
  }

  async findSubmission(name: string, sinceSeconds: number): Promise<Queued | null> {
    // When oarsub is interrupted or refused, it leaves jobs that it has deleted itself.
    const jobs = jobsOf(await this.oarstat.named(name, sinceSeconds), 0).filter(
      (job) => !job.resubmitOf && (!job.ended || job.attempts > 0),
    );
    const jobIds: string[] = [];
    for (const { id, arrayIndex } of jobs) jobIds[Number(arrayIndex) - 1] = id;
    return jobs[0]?.arrayId
      ? { arrayId: jobs[0].arrayId, jobIds: Array.from(jobIds, (id?: string) => id ?? null) }
      : null;
  }

  override findScript(token: string, sinceSeconds: number): Promise<Queued | null> {
    return this.findSubmission(token, sinceSeconds);
  }

  override describe(job: Job): Promise<JobFields> {
    return Promise.resolve(
      Object.entries({ ...job.fields, ...(job.resourceIds && { assigned_resources: job.resourceIds }) }).sort(
        ([a], [b]) => compareNaturally(a, b),
      ),
    );
  }

  override explainWait(job: Job): Promise<WaitExplanation> {
    return Promise.resolve(explainWait(job));
  }

  override originalOf(job: Job): Promise<Original | null> {
    return originalOf(this.shell, job);
  }

  logPaths({ fields }: Job): Promise<Record<LogStream, string>> {
    const pathOf = (file = ''): string => posix.resolve('/', fields.launchingDirectory ?? '', file);
    return Promise.resolve({ stdout: pathOf(fields.stdout_file), stderr: pathOf(fields.stderr_file) });
  }

  act(action: JobAction, jobs: Job[]): Promise<void> {
    return act(this.shell, action, jobs);
  }

  /** A placement is a list of resource ids, or where OAR 3 gives none, of hosts. */
  private async resourcesAt(
    placements: string[],
  ): Promise<{ sample: Resource[]; at: (placement: string) => Resource[] }> {
    const hosts = placements.some((placement) => /[^\d,-]/.test(placement)) ? byHost(await this.resources.all()) : null;
    const known = await this.resources.including(placements.flatMap(idsIn));
    const [first] = known.values();
    return {
      sample: first ? [first] : [],
      at: (placement) => [
        ...idsIn(placement).flatMap((id) => known.get(id) ?? []),
        ...placement.split(',').flatMap((host) => hosts?.get(host) ?? []),
      ],
    };
  }

  override enter(job: Job): Promise<JobEntry> {
    return Promise.resolve(entryTo(job));
  }

  override attach(job: Job, attachment: Attachment): Promise<void> {
    return attach(this.shell, job, attachment);
  }

  /** Only a job's resources tell which GPUs it got. */
  private async withHardware(raws: JsonObject[]): Promise<Job[]> {
    const jobs = jobsOf(raws, epochSeconds());
    const placements = [...new Set(jobs.map(placementOf))].filter(Boolean);
    const found = placements.length > 0 ? await this.resourcesAt(placements).catch(() => null) : null;
    return jobs.map((job) => {
      const resources = found?.at(placementOf(job)) ?? [];
      if (resources.length === 0) return job;
      const gpus = [...gpusIn(resources).values()];
      const gpuModels = [...new Set(gpus.flatMap((model) => model ?? []))].sort(compareNaturally);
      return { ...job, cpus: resources.filter(isCore).length, gpus: gpus.length, gpuModels };
    });
  }
}

export const OAR: SchedulerType = {
  kind: 'oar',
  label: 'OAR',
  jobId: /^\d+$/,
  detection: { commands: ['oarstat', 'oarsub'], isInUse: 'oarstat -u "$(id -un)"', version: 'oarstat -V 2>&1' },
  directives: {
    name: /^#OAR\s(?:.*\s)?--name[= ]\s*["']?([\w.+-]+)/m,
    workdir: /^#OAR\s(.*\s)?(-d|--dir)/m,
  },
  open: (shell, version) => (/OAR version/i.test(version) ? new Oar(shell, version) : null),
};
