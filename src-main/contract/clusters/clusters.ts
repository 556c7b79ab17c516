import type { JobAction } from '../jobs';
import type { Problem, ResourceName } from '../common';
import type { Profile } from './profiles';

export const LOCAL_CLUSTER = 'local';
export const titleOf = ({ id, name }: Profile): string => (id === LOCAL_CLUSTER ? 'This computer' : name);

export type LinkStatus =
  | { state: 'offline' }
  | { state: 'connecting'; step: string }
  | { state: 'online' }
  | { state: 'needs-sign-in'; problem: Problem }
  | { state: 'failed'; problem: Problem };

/** What a scheduler can do. Screens and features ask this, never the scheduler's name. */
interface Capabilities {
  actions: JobAction[];
  resources: ResourceName[];
  /** Those that its own users would not look for. A form shows them only if they are filled in. */
  minorResources: ResourceName[];
  /** Whether a waiting job can be changed. */
  edits: boolean;
  /** Whether it stops a job without a signal that the job could record. */
  killsAtOnce: boolean;
  /** False if there may be partitions and accounts that it cannot list. */
  listsAll: boolean;
  preempts: boolean;
  /** Whether a batch script can go to it as it is. */
  batchScripts: boolean;
  /** Whether the user chooses its machines, and how many jobs each runs at once. */
  workers: boolean;
}

/** A scheduler that a profile can name. `jobId` is the source of a regular expression. */
export interface SchedulerChoice {
  kind: string;
  label: string;
  jobId: string;
}

export interface SchedulerInfo {
  kind: string;
  /** For people: `Slurm`. */
  label: string;
  version: string | null;
  /** Where the login reaches several clusters, the one that it is asked about. */
  cluster?: string;
  capabilities: Capabilities;
  /** What it calls things, where that is not the usual word. */
  words: Partial<Record<ResourceName | JobAction, string>>;
  /** What an empty field shows. */
  examples: Partial<Record<ResourceName, string>>;
}

export interface ClusterSummary extends Profile {
  link: LinkStatus;
  /** Null until the first connection. */
  detected: SchedulerInfo | null;
}

export interface ClusterList {
  clusters: ClusterSummary[];
  /** Why the saved profiles could not be read. This computer is listed all the same. */
  problem: Problem | null;
  /** Not on Windows. The page cannot tell: a browser there may show a Jobdeck that runs inside WSL. */
  canRunLocally: boolean;
}

export interface Partition {
  name: string;
  isDefault: boolean;
  maxSeconds: number | null;
  nodes: number;
  gpuModels: string[];
}

/** What a user can choose from on a cluster. */
export interface Site {
  partitions: Partition[];
  accounts: string[];
  qos: string[];
  gpuModels: string[];
  features: string[];
  /** The values that each property of the nodes has, with the condition that picks each. */
  filters: { property: string; choices: { value: string; condition: string }[] }[];
  maxArraySize: number;
}

/** What a cluster offers for a sweep's set-up. */
export interface Environments {
  modules: string[];
  /** Each with the command that activates it. */
  conda: { name: string; line: string }[];
}

export const CHECK_STEPS = ['reached', 'signed-in', 'scheduler', 'accounting', 'work-folder'] as const;
/** A pool with workers has two more kinds of step, the second once for each. */
export type CheckStep = (typeof CHECK_STEPS)[number] | 'parallel' | 'worker';

export const CHECK_LABELS: Record<CheckStep, string> = {
  reached: 'Reached',
  'signed-in': 'Signed in',
  scheduler: 'Scheduler',
  accounting: 'Accounting',
  'work-folder': 'Work folder writable',
  parallel: 'GNU parallel',
  worker: 'Worker',
};

export interface CheckResult {
  step: CheckStep;
  /** Jobdeck works in spite of a `warning`. */
  outcome: 'passed' | 'warning' | 'failed' | 'skipped';
  detail: string;
  problem: Problem | null;
}

export type Question =
  | { kind: 'host-key'; host: string; keyType: string; fingerprint: string; file: string }
  | {
      kind: 'secrets';
      title: string;
      instructions: string;
      fields: { label: string; echo: boolean }[];
      /** Where the answer would be kept if the user asks; null if it cannot be. */
      remember: 'keychain' | 'memory' | null;
      /** For a question that is no part of signing in: how to answer it without a terminal. */
      instead?: string;
    };

export interface Answer {
  /** One per field; none to accept a host key. */
  values: string[];
  remember: boolean;
}

/** A question that signing in needs answered. */
export interface Prompt {
  id: string;
  clusterName: string;
  question: Question;
}

export interface About {
  version: string;
  runtime: string;
  dataFolder: string;
  logFile: string;
}
