import {
  Scheduler,
  type NodeProperties,
  type SchedulerType,
  type Attachment,
  type Capacity,
  type JobEntry,
  type JobSelection,
  type StepCounters,
  type Usage,
  type WaitExplanation,
} from '../scheduler';
import type { Shell } from '../../platform/connection/shell';
import type { SchedulerInfo, Site } from '../../contract/clusters';
import { JOB_ACTIONS } from '../../contract/jobs';
import type { Job, JobAction, JobChanges, JobFields, LogStream } from '../../contract/jobs';
import type { ClusterNode } from '../../contract/nodes';
import type { PreemptionPolicy } from '../../contract/preemption';
import { RESOURCE_NAMES } from '../../contract/common';
import type { Original } from '../batch-scripts';
import { numberedTasks, type Queued, type FreeQueueSlots, type Submission } from '../submission';
import type { BatchDialect, SiteRules } from '../dialect';
import { act, edit } from './actions';
import { slurmCapacity } from './capacity';
import { EarlierAttempts } from './earlier-attempts';
import { ENVIRONMENT_SCRIPT, onCluster, parseEnvironment, type Environment } from './environment';
import { findLogs } from './job-logs';
import { originalOf, tracesOf } from './job-script';
import { readNodes } from './nodes';
import { readPolicy } from './preemption';
import { extractProfile } from './profile';
import { sacct, sacctFields } from './sacct';
import { entryTo } from './job-entry';
import { attach } from './sampling';
import { freeQueueSlots, slurmBatch } from './sbatch';
import { showJob } from './scontrol';
import { findScriptJob } from './script-submission';
import { readSite, rulesOf, type SiteReport } from './site';
import { QueueReader } from './squeue';
import { sstat } from './sstat';
import { readUsage } from './usage';
import { REFUSED_ONCE_GONE } from './values';
import { explainWait } from './waiting';
import { WaitingLimits } from './waiting-limits';

const SITE_LIFETIME_MS = 3600_000;

export class Slurm extends Scheduler {
  readonly info: SchedulerInfo;
  readonly batch: BatchDialect;
  override readonly capacity: Capacity;
  override readonly refusedOnceGone = REFUSED_ONCE_GONE;
  private readonly shell: Shell;
  private readonly environment: Environment;
  private readonly release: number;
  private readonly queues: QueueReader;
  private readonly limits: WaitingLimits;
  private readonly earlier = new EarlierAttempts((ids) => sacct(this.shell, { ids }));
  private report: { value: Promise<SiteReport>; readAt: number } | null = null;

  /** `found` is what detection printed, and `cluster` the profile's choice among several. */
  constructor(login: Shell, found: string, cluster?: string) {
    super();
    const version = /^slurm\S* (\d+\.\d+\S*)/m.exec(found)?.[1] ?? null;
    // What is safe on the newest release is safe on all.
    this.release = version === null ? Infinity : parseFloat(version);
    this.environment = parseEnvironment(found, cluster);
    this.shell = onCluster(login, this.environment.cluster);
    this.batch = slurmBatch(this.environment, this.release);
    this.queues = new QueueReader(this.shell, this.release);
    this.limits = new WaitingLimits(this.shell);
    this.capacity = slurmCapacity(this.shell);
    this.info = {
      kind: 'slurm',
      label: 'Slurm',
      version,
      ...(this.environment.cluster !== null && { cluster: this.environment.cluster }),
      capabilities: {
        actions: JOB_ACTIONS.filter((action) => action !== 'checkpoint'),
        resources: RESOURCE_NAMES.filter((name) => name !== 'types'),
        minorResources: [],
        edits: true,
        killsAtOnce: false,
        listsAll: true,
        preempts: true,
        batchScripts: true,
        workers: false,
      },
      words: {},
      examples: { extra: '--mail-type=END' },
    };
  }

  override baseId(id: string): string {
    return id.replace(/[_+].*/, '');
  }

  override async site(): Promise<Site> {
    return (await this.siteReport()).site;
  }

  async rules(): Promise<SiteRules> {
    return rulesOf(await this.siteReport(), this.environment);
  }

  override freeQueueSlots(request: Pick<Submission, 'options' | 'tasks' | 'folder'>): Promise<FreeQueueSlots> {
    return freeQueueSlots(this.shell, this.environment, request);
  }

  override nodes(): Promise<ClusterNode[]> {
    return readNodes(this.shell, this.info.version);
  }

  override preemption(): Promise<PreemptionPolicy> {
    return readPolicy(this.shell);
  }

  override async properties(): Promise<NodeProperties> {
    const { nodes } = await this.siteReport();
    const names = ['features', 'gpu_model', 'host', 'partitions'] as const;
    const valuesOf = (placement: string, name: (typeof names)[number]): string[] => [
      ...new Set(placement.split(',').flatMap((node) => nodes.get(node)?.[name] ?? [])),
    ];
    return {
      names: [...names],
      of: (placement) => Object.fromEntries(names.map((name) => [name, valuesOf(placement, name)])),
    };
  }

  async queue(selection: JobSelection): Promise<Job[]> {
    const jobs = await this.withGpuModels(await this.queues.read(selection));
    // Among other users' jobs, some are always requeued or at a limit, and each poll would cost more.
    if ('users' in selection && selection.users !== 'me') return jobs;
    return this.earlier.addTo(await this.limits.markTooLarge(jobs), 'users' in selection);
  }

  override async history(selection: JobSelection, sinceSeconds?: number, untilSeconds?: number): Promise<Job[] | null> {
    const jobs = await sacct(this.shell, selection, sinceSeconds, { untilSeconds, version: this.info.version });
    return jobs && this.withGpuModels(jobs);
  }

  async findSubmission(name: string, sinceSeconds: number, tasks: number): Promise<Queued | null> {
    // A request that no node can meet is refused, and still leaves a failed job that never started.
    const accepted = (job: Job): boolean => job.state !== 'failed' || job.attempts > 0;
    const queued = (await this.queues.read({ name })).find(accepted);
    const job = queued ?? (await sacct(this.shell, { name }, sinceSeconds))?.find(accepted);
    return numberedTasks(job?.arrayId ?? job?.id, tasks);
  }

  override async findScript(token: string, sinceSeconds: number, tasks: number): Promise<Queued | null> {
    return numberedTasks(await findScriptJob(this.shell, token, sinceSeconds, this.info.version), tasks);
  }

  override async describe(job: Job): Promise<JobFields> {
    return (await showJob(this.shell, job)) ?? sacctFields(this.shell, job);
  }

  override explainWait(job: Job): Promise<WaitExplanation> {
    return explainWait(this.shell, job, this.limits);
  }

  override async usage(jobs: Job[]): Promise<Map<string, Usage>> {
    const { gatherSeconds: intervalSeconds } = await this.siteReport();
    return readUsage(
      this.shell,
      jobs,
      intervalSeconds === null ? null : { intervalSeconds, hasTotals: this.release >= 24.11 },
    );
  }

  override async originalOf(job: Job): Promise<Original | null> {
    // The script and the command line of a heterogeneous job are those of its first part.
    const first = job.id.includes('+')
      ? { ...job, id: job.id.replace(/\+.*/, '+0'), rawId: job.id.replace(/\+.*/, '') }
      : job;
    const fields = await this.describe(first);
    return originalOf(job, fields, await tracesOf(this.shell, first, fields));
  }

  async logPaths(job: Job): Promise<Record<LogStream, string>> {
    return findLogs(this.shell, job, await this.describe(job));
  }

  act(action: JobAction, jobs: Job[], wholeArrays: Set<string>): Promise<void> {
    return act(this.shell, action, jobs, wholeArrays);
  }

  override edit(jobs: Job[], changes: JobChanges): Promise<void> {
    return edit(this.shell, jobs, changes);
  }

  override enter(job: Job): Promise<JobEntry> {
    return Promise.resolve(entryTo(job, this.environment.cluster));
  }

  override attach(job: Job, attachment: Attachment): Promise<void> {
    return attach(this.shell, job, attachment, this.environment.cluster);
  }

  override counters(job: Job): Promise<StepCounters[]> {
    return sstat(this.shell, job);
  }

  override extractProfile(job: Job, path: string): Promise<boolean> {
    return extractProfile(this.shell, job, path);
  }

  private siteReport(): Promise<SiteReport> {
    if (!this.report || Date.now() - this.report.readAt > SITE_LIFETIME_MS) {
      this.report = { value: readSite(this.shell), readAt: Date.now() };
      this.report.value.catch(() => (this.report = null));
    }
    return this.report.value;
  }

  /** Where a site does not account for GPUs by model, a job's nodes tell, unless they hold several. */
  private async withGpuModels(jobs: Job[]): Promise<Job[]> {
    const lacksModel = (job: Job): boolean => job.gpus > 0 && job.gpuModels.length === 0 && job.nodes.length > 0;
    if (!jobs.some(lacksModel)) return jobs;
    const nodes = await this.siteReport().then(
      (report) => report.nodes,
      () => null,
    );
    return jobs.map((job) => {
      if (!lacksModel(job)) return job;
      const perNode = job.nodes.map((name) => nodes?.get(name)?.gpu_model ?? []);
      return perNode.every((models) => models.length === 1) ? { ...job, gpuModels: [...new Set(perNode.flat())] } : job;
    });
  }
}

export const SLURM: SchedulerType = {
  kind: 'slurm',
  label: 'Slurm',
  // A job, an array's task, or a part of a heterogeneous job.
  jobId: /^\d+([_+]\d+)?$/,
  detection: {
    commands: ['squeue', 'sbatch'],
    isInUse: 'scontrol ping',
    version: `squeue --version 2>&1; echo; ${ENVIRONMENT_SCRIPT}`,
  },
  directives: {
    name: /^#SBATCH\s(?:.*\s)?(?:-J\s*|--job-name[= ]\s*)["']?([\w.+-]+)/m,
    workdir: /^#SBATCH\s(.*\s)?(-D|--chd)/m,
  },
  open: (shell, version, { profile }) => new Slurm(shell, version, profile().slurmCluster),
};
