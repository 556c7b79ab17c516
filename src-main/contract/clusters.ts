import { z } from 'zod';
import type { JobAction } from './jobs';
import type { Problem } from './problem';
import type { ResourceName } from './sweep-names';
import { rosterSchema, slotCount } from './workers';

export const LOCAL_CLUSTER = 'local';
export const SCHEDULER_KINDS = ['slurm', 'oar', 'pool'] as const;
export type SchedulerKind = (typeof SCHEDULER_KINDS)[number];

const line = z.string().trim().regex(/^.*$/, 'must be a single line');

export const TRANSPORTS = ['ssh2', 'openssh'] as const;
export type TransportName = (typeof TRANSPORTS)[number];
const address = line.regex(/^(?!-)[^\s'"`$;|&<>()]*$/, 'must be an alias from your SSH config, or [user@]host[:port]');

export const sshSettingsSchema = z.object({
  /** An alias from the SSH config, or `[user@]host[:port]`. */
  host: address.min(1, 'is required'),
  /** Hosts to pass first, parted by commas, as for `ssh -J`. */
  jump: address.nullable().default(null),
  /** Null to choose by what the host needs. */
  transport: z.enum(TRANSPORTS).nullable().default(null),
  configFile: line.nullable().default(null),
  identityFile: line.nullable().default(null),
  /** Runs in the login shell before anything else, as `module load slurm` may have to. */
  setup: line.nullable().default(null),
});
export type SshSettings = z.output<typeof sshSettingsSchema>;

export const profileSettingsSchema = z.object({
  name: line.min(1, 'is required').max(60, 'can have at most 60 characters'),
  /** Null for this computer. */
  ssh: sshSettingsSchema.nullable(),
  /** Null to detect it. */
  scheduler: z.enum(SCHEDULER_KINDS).nullable().default(null),
  /** Where sweeps go on the cluster; null for the default. */
  root: line.nullable().default(null),
  /** 0 refreshes only on request. */
  pollSeconds: z.int('must be a whole number of seconds').min(0, 'cannot be negative').max(86400).default(60),
  /** How many jobs the head of a pool runs at once; null for one per core, or for none if it has workers. */
  slots: slotCount.nullable().default(null),
  /** A pool's workers. Left out, those that are saved stay. */
  roster: rosterSchema.optional(),
  /** Set-up lines for sweeps, by name. Left out, those that are saved stay. */
  setups: z.record(z.string(), z.string()).optional(),
});
export type ProfileSettings = z.output<typeof profileSettingsSchema>;

/** In milliseconds. A pool's head keeps the latest of each, so that no process or computer undoes another's change. */
const poolChangesSchema = z.object({ slots: z.int().min(0), roster: z.int().min(0) });
export type PoolChanges = z.output<typeof poolChangesSchema>;

/** The id never changes, so that sweeps and drafts survive a new name. */
export const profileSchema = profileSettingsSchema.extend({
  id: z.string().regex(/^[\w-]+$/),
  changedAt: poolChangesSchema.optional(),
});
export type Profile = z.output<typeof profileSchema>;

export type LinkStatus =
  | { state: 'offline' }
  | { state: 'connecting'; step: string }
  | { state: 'online' }
  | { state: 'needs-sign-in'; problem: Problem }
  | { state: 'failed'; problem: Problem };

/** What a scheduler can do. Screens and features ask this, never the scheduler's name. */
export interface Capabilities {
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
  /** Whether the user sets how many jobs run at once. */
  slots: boolean;
}

export interface SchedulerInfo {
  kind: SchedulerKind;
  /** For people: `Slurm`. */
  label: string;
  version: string | null;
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
