import type { Profile, SchedulerInfo, Site } from '../contract/clusters';
import { isRunning, NONE } from '../contract/jobs';
import type { Job, JobAction, JobChanges, JobFields, LogStream } from '../contract/jobs';
import { makePolicy, type PreemptionPolicy } from '../contract/preemption';
import type { Hop } from '../platform/connection/program';
import type { Shell } from '../platform/connection/shell';
import type { BatchDialect, SiteRules } from './dialect';
import type { Queued, FreeQueueSlots, Submission } from './submission';
import type { WorkerPool } from './worker-pool';
import type { Explanation } from '../contract/details';
import type { Allowance, ClusterNode, Partitions, Properties, Reservation } from '../contract/nodes';
import type { Original } from './batch-scripts';

export const ACTION_LABELS: Record<JobAction, string> = {
  cancel: 'Cancelling',
  hold: 'Holding',
  release: 'Releasing',
  requeue: 'Requeueing',
  checkpoint: 'Asking for a checkpoint',
};

/** Whose jobs, or which. An array's id stands for all its tasks. `nodes` lets accounting leave out the jobs that ran elsewhere. */
export type JobSelection = { users: 'me' | 'all' | string[]; nodes?: string[] } | { ids: string[] };

export interface NodeProperties {
  names: string[];
  of(placement: string): Properties;
}

export type WaitExplanation = Omit<Explanation, 'errors'>;

/** What a job has used in all. `isEstimate` means that the peak of the largest task was taken for every task. */
export interface Usage {
  cpuSeconds: number | null;
  peakBytes: number | null;
  isEstimate: boolean;
  /** Whether it was sampled well enough to ask for less memory on the strength of its peak. */
  isPeakReliable: boolean;
  /** The same for fewer CPUs, which also needs a job of one task. */
  isCpuReliable: boolean;
}

/** Where the sampler is on the cluster, where it is to write, and how often. */
export interface Attachment {
  sampler: string;
  folder: string;
  seconds: number;
}

/** The way into a running job. */
export interface JobEntry {
  /** To its first node; none if that is the login node. */
  hop: Hop | undefined;
  /** The account there, if it may have another name than on the login node. */
  user?: string | undefined;
  /** Extended regular expressions without blanks. Each matches a NAME=VALUE in the environment of the job's script. */
  marks: string[];
  /** A variable that only the job's other processes have, such as the ranks of a step. */
  strangers?: string;
  /** Matches the start of the variables that the hop sets, and that the script's own replace. */
  ownVariables?: string;
  /** Set if what is started there neither depends on the job nor ends with it. */
  isUnconfined?: boolean;
}

/** One step of a running job, summed over its tasks: its memory now, and the rest since it began. */
export interface StepCounters {
  step: string;
  cpuSeconds: number;
  rssBytes: number;
  virtualBytes: number;
  pageFaults: number;
  readBytes: number;
  writeBytes: number;
}

/** What a user can learn about who holds the nodes, and on what terms. Each call asks the cluster. */
export interface Capacity {
  /** Those of all users, as far as the site shows them. */
  jobsOn(node: string): Promise<Job[]>;
  partitions(): Promise<Partitions>;
  /** Those in force, and those to come. */
  reservations(): Promise<Reservation[]>;
  allowance(user: string): Promise<Allowance>;
}

/** What every scheduler must do. */
abstract class SchedulerCore {
  abstract readonly info: SchedulerInfo;
  abstract readonly batch: BatchDialect;
  abstract rules(): Promise<SiteRules>;
  /** What waits or runs, and what ended a moment ago, with a job per array task. */
  abstract queue(selection: JobSelection): Promise<Job[]>;
  /** The array or the job that was submitted under this name. */
  abstract findSubmission(name: string, sinceSeconds: number, tasks: number): Promise<Queued | null>;
  abstract logPaths(job: Job): Promise<Record<LogStream, string>>;
  /** `wholeArrays` names the arrays of which no unfinished task is left out. */
  abstract act(action: JobAction, jobs: Job[], wholeArrays: Set<string>): Promise<void>;
}

/** The core, and the optional parts. A scheduler overrides those that it has. */
export abstract class Scheduler extends SchedulerCore {
  /** The names that `Job.fields` can have. */
  readonly fieldNames: string[] = [];
  /** What can no longer be done with a job that has left its queue. */
  readonly refusedOnceGone: JobAction[] = NONE;
  readonly pool?: WorkerPool;
  readonly capacity: Capacity = {
    jobsOn: async (node) =>
      (await this.queue({ users: 'all' })).filter((job) => isRunning(job) && job.nodes.includes(node)),
    partitions: () => Promise.resolve({ partitions: [], notes: [`${this.info.label} has no partitions.`] }),
    reservations: () => Promise.resolve([]),
    allowance: () => Promise.resolve({ accounts: [], qos: [], notes: [`${this.info.label} has no accounts.`] }),
  };

  /** The id of the array or the heterogeneous job that an id may be a part of. */
  baseId(id: string): string {
    return id;
  }

  async site(): Promise<Site> {
    const { maxArraySize } = await this.rules();
    const none = { partitions: [], accounts: [], qos: [], gpuModels: [], features: [], filters: [] };
    return { ...none, maxArraySize: maxArraySize ?? 0 };
  }

  nodes(): Promise<ClusterNode[]> {
    return Promise.resolve([]);
  }

  /** The properties that its nodes have, and their values at these placements of jobs. */
  properties(_placements: string[]): Promise<NodeProperties> {
    return Promise.resolve({ names: ['host'], of: (placement) => ({ host: placement.split(',').filter(Boolean) }) });
  }

  /** What accounting knows; null where there is none. It may leave out what came after `untilSeconds` ago. */
  history(_selection: JobSelection, _sinceSeconds?: number, _untilSeconds?: number): Promise<Job[] | null> {
    return Promise.resolve(null);
  }

  describe(job: Job): Promise<JobFields> {
    const fields = { JobId: job.id, JobName: job.name, User: job.user, Command: job.command, Restarts: job.restarts };
    return Promise.resolve(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  }

  explainWait({ reason, isStuck }: Job): Promise<WaitExplanation> {
    return Promise.resolve({
      summary: reason ?? 'The scheduler gives no reason.',
      advice: null,
      isStuck,
      priority: [],
    });
  }

  /** Asks the cluster each time. */
  preemption(): Promise<PreemptionPolicy> {
    return Promise.resolve(makePolicy({}));
  }

  /** It queues nothing, and gives null if it cannot tell. */
  freeQueueSlots(_request: Pick<Submission, 'options' | 'tasks' | 'folder'>): Promise<FreeQueueSlots | null> {
    return Promise.resolve(null);
  }

  /** By job id, for those of which it keeps such records. */
  usage(_jobs: Job[]): Promise<Map<string, Usage>> {
    return Promise.resolve(new Map<string, Usage>());
  }

  /** As `findSubmission`, for a batch script that was submitted with this token. */
  findScript?(token: string, sinceSeconds: number, tasks: number): Promise<Queued | null>;
  /** How a job was submitted; null if its script is no longer to be had. */
  originalOf?(job: Job): Promise<Original | null>;
  /** Changes waiting jobs, where `capabilities.edits` is set. */
  edit?(jobs: Job[], changes: JobChanges): Promise<void>;
  /** Starts the sampler on the nodes of a running job, and leaves nothing on the login node. Fails if none begins. */
  attach?(job: Job, attachment: Attachment): Promise<void>;
  enter?(job: Job): Promise<JobEntry>;
  /** What it has itself measured of a running job. */
  counters?(job: Job): Promise<StepCounters[]>;
  /** Writes the curves that it recorded of an ended job to a file on the cluster. False if it has none. */
  extractProfile?(job: Job, path: string): Promise<boolean>;
}

/** A scheduler's entry in the registry. */
export interface SchedulerType {
  /** As a profile stores it. */
  kind: string;
  label: string;
  jobId: RegExp;
  /** Left out for one that must be chosen. */
  detection?: {
    /** All of them are on the PATH where it is installed. */
    commands: string[];
    /** Shell that succeeds if it is in use. Asked only where several are installed. */
    isInUse: string;
    /** Shell whose output `open` is given. */
    version: string;
  };
  /** Match a script whose directives name the job (as the first group), or set its working folder. */
  directives?: { name: RegExp; workdir: RegExp };
  /** Null if `version` shows that it is not this scheduler after all. */
  open(shell: Shell, version: string, settings: SchedulerSettings): Scheduler | null;
}

export interface SchedulerSettings {
  profile: () => Profile;
  /** Where a scheduler that keeps its own queue has it, as a shell word. */
  queueFolder: string;
}
