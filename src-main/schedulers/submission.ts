// What the planner and a scheduler exchange about runs that are to be submitted.
import type { LogStream } from '../contract/jobs';
import type { Resources } from '../contract/sweeps';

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
  demand: { cpus: number; gpus: number; seconds: number | null; nodes?: number; memory?: number };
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
export type FreeQueueSlots = number | { refusal: string };

/** For schedulers whose tasks are `80_0`, `80_1` and so on. */
export function numberedTasks(arrayId: string | null | undefined, tasks: number): Queued | null {
  return arrayId ? { arrayId, jobIds: Array.from({ length: tasks }, (_, task) => `${arrayId}_${task}`) } : null;
}

/** A batch script taken apart for the form. */
export interface ParsedScript {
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
