import type { SchedulerInfo, Site } from '../contract/clusters/clusters';
import type { PoolChanges, Roster } from '../contract/clusters/profiles';
import type { Explanation } from '../contract/details/explanation';
import type { Job, JobAction, JobChanges, JobFields, LogStream } from '../contract/jobs/jobs';
import type { ClusterNode, Properties } from '../contract/nodes/nodes';
import type { PreemptionPolicy, Standing } from '../contract/preemption/preemption';
import type { Problem } from '../contract/common/problem';
import type { Allowance, Partitions, Reservation } from '../contract/nodes/site-policy';
import type { OnPreempt, Resources, SweepDefinition } from '../contract/sweeps/definition';
import type { PoolStatus, Worker } from '../contract/clusters/workers';
import type { SamplerHooks } from './runner/sampler-files';
import type { Original, ScriptDialect, ScriptReader } from './batch-scripts';

export const ACTION_LABELS: Record<JobAction, string> = {
  cancel: 'Cancelling',
  hold: 'Holding',
  release: 'Releasing',
  requeue: 'Requeueing',
  checkpoint: 'Asking for a checkpoint',
};

/** Whose jobs, or which. An array's id stands for all its tasks. */
export type JobSelection = { users: 'me' | 'all' | string[] } | { ids: string[] };

/** A run's resources with placeholders filled in and amounts checked. */
export interface RunResources {
  partition?: string;
  account?: string;
  qos?: string;
  nodes?: number;
  tasks?: number;
  tasksPerNode?: number;
  cpus?: number;
  /** Bytes per node; 0 for all of it. */
  memory?: number;
  /** Seconds; Infinity for no limit. */
  time?: number;
  gpus?: number;
  gpuModel?: string[];
  constraint?: string;
  exclusive?: boolean;
  types?: string[];
  extra?: string[];
}

/** What one run asks for, once the script's directives and `resources` are merged. */
export interface RunRequest {
  /** Runs with equal options can share an array. */
  options: string[];
  /** The one that the options name, if any. */
  partition?: string;
  /** What it holds while it runs, and for how long at most. */
  demand: { cpus: number; gpus: number; seconds: number | null };
  warnings: string[];
  /** The rest may differ within an array, since the wrapper sees to them. */
  name?: string;
  workdir?: string;
  logs: Partial<Record<LogStream, string>>;
  /** Where it says what happens to a log that exists. */
  openMode?: 'append' | 'truncate';
}

export interface Submission {
  /** Unique, so that it can be found again after a lost reply. */
  name: string;
  /** Holds `job.sh`. The scheduler's own output for task N goes to `task-N.log` there. */
  folder: string;
  tasks: number;
  /** The indices that they are to have, where that is not 0, 1, 2. None for one job that is no array. */
  indices?: number[] | undefined;
  options: string[];
  maxConcurrent: number | null;
  /** Arrays and jobs that must end first. */
  after: string[];
  /** Those that must complete first. If one does not, the array is cancelled. */
  afterSuccess: string[];
}

/** An array in the queue. `jobIds` has each task's id in order, with null for one that does not exist. */
export interface Queued {
  arrayId: string;
  jobIds: (string | null)[];
  /** Where a login reaches several clusters, the one that took it. */
  cluster?: string | undefined;
}

/** How many tasks the queue would take now, or why it will never take one. */
export type Room = number | { refusal: string };

/** For schedulers whose tasks are `80_0`, `80_1` and so on. */
export function numberedTasks(arrayId: string | null | undefined, tasks: number): Queued | null {
  return arrayId ? { arrayId, jobIds: Array.from({ length: tasks }, (_, task) => `${arrayId}_${task}`) } : null;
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

/** A batch script taken apart for the form. */
export interface LiftedScript {
  /** Without the directives that became resources. */
  script: string;
  resources: Resources;
  name?: string;
  workdir?: string;
  /** The indices of the array that it asked for, and the variables that tell a run which `{task}` it is. */
  tasks?: string[];
  env?: Record<string, string>;
  maxConcurrent?: number;
}

/** Makes a run's request. `fill` puts the run's values into the text of a directive. */
export type RequestMaker = (resources: RunResources, fill: (text: string) => string) => RunRequest;

/** A cluster as the planner needs it. Nothing here touches the cluster. */
export interface SiteRules {
  maxArraySize: number;
  /** Whether an array can have any indices below that. */
  choosesIndices?: boolean;
  /** Where there is a scheduler to hand a script to. */
  readScript?: ScriptReader;
  /** Reads a script's directives once. */
  requests(script: string, onPreempt?: OnPreempt): RequestMaker;
  /** What the rules of preemption would go by, for a job with these options. */
  standing(options: string[]): Standing;
  /** False only if it is certain that nothing preempts such a job, wherever the site puts it. */
  isPreemptible(options: string[]): boolean;
  /** The partitions in which nothing preempts a job. The wrapper sees which one it is in. */
  safePartitions?: string[];
  /** How many jobs with these options a user may have in the queue, where the site says so. */
  queueLimit(options: string[]): number | null;
}

/** How a scheduler takes work. Nothing here touches the cluster. */
export interface BatchDialect {
  /** Shell lines that define the variables and functions listed in `wrapper.sh` and `preemption.sh`. */
  hooks: string;
  sampling: SamplerHooks;
  /** What its directives start with; null if it has none. */
  directivePrefix: string | null;
  /** Where a script can go to it as it is. */
  scripts?: ScriptDialect;
  /** The variable that tells a task its index. */
  taskVariable?: string;
  /** The variables that tell a job these facts, for those that are given. All values are shell words. */
  runVariables(facts: Partial<Record<'name' | 'submitFolder' | 'workdir', string>>): Record<string, string>;
  /** Programs by name, which go first on the PATH of a run that has siblings. */
  commands?: Record<string, string>;
  /** Throws if a script would not do as a run of this sweep what it does as a plain job. */
  checkSweep?(definition: SweepDefinition, unusedParameters: string[]): void;
  /** The lines of a script that say what these words of a command line do. */
  asDirectives(options: string[]): string[];
  /** The index of an array's first task. */
  firstIndex: number;
  /** Whether it can limit how many tasks of an array run at once. If not, `after` must name jobs and not arrays. */
  throttles: boolean;
  /** Whether it knows `afterSuccess`. */
  waitsForSuccess: boolean;
  /** Whether it calls a job preempted that was warned of a preemption and then succeeded. */
  misjudgesWarnedJobs?: boolean;
  /**
   * Set where it enforces limits of memory, and so can overrule a script's exit status: an extended regular expression
   * for what it writes into the log of a job that it kills for that.
   */
  memoryKillWords?: string;
  /** Moves a script's directives into resources. */
  lift(script: string): LiftedScript;
  /** Where `cpus` counts per task: whether a script with these resources has just one. */
  asksForOneTask?(script: string, resources: Resources): boolean;
  /** A log path of a directive as a shell word that expands inside the job. A single run has no task id. */
  logPathWord(pattern: string, runName: string, taskId: string | null): string;
  /** Whether no other job or task can come to write the log that a pattern names. */
  isOwnLog(pattern: string): boolean;
  submitScript(submission: Submission): string;
  /** What the submit script's output says was queued. `succeeded` is false too while it still runs. */
  queuedIn(reply: string, tasks: number, succeeded: boolean): Queued | null;
  /** What in its output is worth telling the user: a notice, or the reason for a refusal. */
  remarksIn(reply: string, errors: string): string;
  /** Whether a submission that failed with this output may have been queued all the same. */
  mayHaveQueued(reply: string, errors: string): boolean;
  /** Whether these remarks refuse only because the queue is full for now. */
  isQueueLimit(remarks: string): boolean;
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

/** What the head of a pool knows. */
export interface PoolReport {
  status: PoolStatus;
  /** Those in force, which another computer may have made. */
  settings: { slots: number; roster: Roster; changedAt: PoolChanges };
  /** What it lacks to use workers, whether or not it has any. */
  headProblem: Problem | null;
  /** Also of a machine that was only greeted. */
  about(host: string): Worker;
}

/** Each call first brings the profile's settings to the head, if they are newer than those there. */
export interface WorkerPool {
  report(): Promise<PoolReport>;
  /** Reaches these machines now, and finds out whether they see the folder. */
  greet(hosts: string[], folder: string): Promise<PoolReport>;
  setPaused(paused: boolean): Promise<void>;
}

export interface Scheduler {
  readonly info: SchedulerInfo;
  readonly batch: BatchDialect;
  readonly capacity: Capacity;
  /** Where `capabilities.slots` is set. */
  readonly pool?: WorkerPool;
  /** The names that `Job.fields` can have. */
  readonly fieldNames: string[];
  site(): Promise<Site>;
  rules(): Promise<SiteRules>;
  /** It queues nothing, and gives null if it cannot tell. */
  room(request: Pick<Submission, 'options' | 'tasks' | 'folder'>): Promise<Room | null>;
  nodes(): Promise<ClusterNode[]>;
  /** Asks the cluster each time. */
  preemption(): Promise<PreemptionPolicy>;
  /** The properties that its nodes have, and their values at these placements of jobs. */
  properties(placements: string[]): Promise<{ names: string[]; of(placement: string): Properties }>;
  /** What waits or runs, and what ended a moment ago, with a job per array task. */
  queue(selection: JobSelection): Promise<Job[]>;
  /** What accounting knows; null where there is none. It may leave out what came after `untilSeconds` ago. */
  history(selection: JobSelection, sinceSeconds?: number, untilSeconds?: number): Promise<Job[] | null>;
  /** The array that was submitted under this name. */
  findArray(name: string, sinceSeconds: number, tasks: number): Promise<Queued | null>;
  /** The same for a batch script that was submitted with this token. */
  findScript?(token: string, sinceSeconds: number, tasks: number): Promise<Queued | null>;
  describe(job: Job): Promise<JobFields>;
  explainWait(job: Job): Promise<WaitExplanation>;
  /** By job id, for those of which it keeps such records. */
  usage(jobs: Job[]): Promise<Map<string, Usage>>;
  /** How a job was submitted; null if its script is no longer to be had. */
  originalOf?(job: Job): Promise<Original | null>;
  logPaths(job: Job): Promise<Record<LogStream, string>>;
  /** `wholeArrays` names the arrays of which no unfinished task is left out. */
  act(action: JobAction, jobs: Job[], wholeArrays: Set<string>): Promise<void>;
  /** Changes waiting jobs, where `capabilities.edits` is set. */
  edit?(jobs: Job[], changes: JobChanges): Promise<void>;
  /** Starts the sampler on the nodes of a running job, and leaves nothing on the login node. Fails if none begins. */
  attach?(job: Job, attachment: Attachment): Promise<void>;
  /** What it has itself measured of a running job. */
  counters?(job: Job): Promise<StepCounters[]>;
  /** Writes the curves that it recorded of an ended job to a file on the cluster. False if it has none. */
  extractProfile?(job: Job, path: string): Promise<boolean>;
}
