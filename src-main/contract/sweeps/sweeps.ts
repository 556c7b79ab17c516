import { isFailure } from '../jobs';
import { NOT_STARTED, RUN_STATES, type RunCounts } from './run-states';
import { z } from 'zod';
import type { JobClass } from '../preemption';
import type { Problem } from '../common';
import type { Resources, Search, SweepDefinition } from './definition';

/** Fixes a sweep's id and time stamp, so that the previewed script is the one sent and a second click sends nothing. */
export const ticketSchema = z.object({ token: z.string().regex(/^[a-z0-9]{6}$/), createdAt: z.int().min(0) });
export type Ticket = z.output<typeof ticketSchema>;

export interface PlannedRun {
  index: number;
  parameters: Record<string, string>;
  script: string;
  /** The options that the scheduler gets for this run. */
  options: string[];
}

/** What the runs would use if each ran to its time limit. */
export interface Cost {
  /** Null if some run has no time limit. */
  coreHours: number | null;
  gpuHours: number | null;
}

export interface Plan extends Cost {
  runs: PlannedRun[];
  runCount: number;
  /** For a search: how many runs it will have in all. The cost is that of those. */
  searchRuns?: number | undefined;
  /** Fewer than the runs where they are packed. */
  jobs: number;
  /** How many arrays the runs are submitted as. */
  submissions: number;
  warnings: string[];
}

/** A plan with only one of its runs written out. */
export interface PlanPreview extends Omit<Plan, 'runs'> {
  ticket: Ticket;
  directory: string;
  /** For each parameter, how many values it has and the first of them, ticked off or not. */
  parameters: Record<string, { count: number; first: string[] }>;
  /** The shape of the table of runs, and its first rows. */
  table: { columns: string[]; count: number; first: string[][] };
  /** The numbers that multiply to the count of runs, before exclusions. */
  factors: number[];
  /** The run at `position` among those planned. */
  run: PlannedRun;
  position: number;
  /** Where that run goes, from the form or the script; null for the default. */
  partition: string | null;
  preemptionClass: JobClass;
  /** For a change during a trial: how many of the runs are not submitted until the sweep is resumed. */
  heldRuns?: number;
  /** How long earlier runs of this script took, if that speaks for packing. */
  shortRunSeconds?: number | undefined;
  /** For a batch script: what it asks for by itself. */
  meaning: Resources | null;
}

/** The local files that go along with a sweep. */
export interface SnapshotSize {
  files: number;
  bytes: number;
  /** How many files and folders `.gitignore` keeps back. */
  ignored: number;
  ignoredPaths: string[];
  /** What else was left out, and why. */
  skipped: string[];
}

/** A change to a sweep that was submitted: these runs go again, and combinations that it lacks are added. */
export const changeSchema = z.object({
  sweep: z.string(),
  retry: z.array(z.int().min(0)).default([]),
  /** Other resources for those runs alone. */
  overrides: z.record(z.string(), z.string()).default({}),
  /** Whether to take a new snapshot of the local files. */
  freshFiles: z.boolean().default(false),
});
export type Change = z.output<typeof changeSchema>;

/** What sends a job again: a new sweep of this definition, or with `change` a retry in its own. */
export interface Resubmission {
  definition: SweepDefinition;
  change: Change | null;
}

export const runSchema = z.object({
  index: z.int(),
  name: z.string(),
  parameters: z.record(z.string(), z.string()),
  repeat: z.int(),
  /** The resources that a retry has given it in place of the sweep's. */
  overrides: z.record(z.string(), z.string()).optional(),
  /** By revision, the time, memory and such that its earlier attempts were given. */
  earlierResources: z.record(z.string(), z.record(z.string(), z.string())).optional(),
  /** How often it went again by itself, and why it does so no more. */
  retries: z.int().optional(),
  noRetry: z.string().optional(),
  /** Set while it is pending without a job: its packed one ended before its turn, or a predecessor is to be retried. */
  awaits: z.enum(['job', 'retry']).optional(),
  /** Set if it was dropped, since what it waited for did not complete. */
  isBlocked: z.literal(true).optional(),
  /** Set if a change has removed its values from the sweep. It is then retried only when it is named. */
  isObsolete: z.literal(true).optional(),
  /** The digest of the image that was pulled for it. */
  image: z.string().optional(),
  state: z.enum(RUN_STATES),
  /** Whether nothing more will happen to it by itself. */
  ended: z.boolean(),
  reason: z.string().nullable(),
  /** Set while it waits for something that will not happen unless it is changed. */
  isStuck: z.literal(true).optional(),
  /** Set while its worker does not answer. */
  noNewsSince: z.number().optional(),
  /** Set while its end is known from its own record alone, and the scheduler may yet give another cause. */
  isUnconfirmed: z.literal(true).optional(),
  /** Set if it was pruned and then retried, after which it is left to finish. */
  wasPruned: z.literal(true).optional(),
  jobId: z.string().nullable(),
  attempts: z.int(),
  exitCode: z.int().nullable(),
  nodes: z.array(z.string()),
  startedAt: z.number().nullable(),
  endedAt: z.number().nullable(),
  directory: z.string(),
  peakMemoryBytes: z.number().nullable(),
  /** The starts of its attempts that the wrapper saw preempted, if there are any. */
  preempted: z.array(z.number()).optional(),
  /** After several attempts: how long those before the latest ran, or null if that is not known. */
  earlierSeconds: z.number().nullable().optional(),
  /** Of the git repository on the cluster that it last ran in, with `-dirty` if tracked files were changed. */
  commit: z.string().optional(),
  /** The token of the retry or addition that it was last planned by; empty for the first submission. */
  revision: z.string(),
});
export type Run = z.output<typeof runSchema>;

export type StopCause = 'preempted' | 'timeout';

/** One start of a run. */
export interface RunAttempt {
  /** Counts from 1. */
  number: number;
  jobId: string;
  startedAt: number;
  endedAt: number | null;
  exitCode: number | null;
  /** What has cut it short, or until its end what it was warned of. */
  cause: StopCause | null;
  warnedAt: number | null;
  nodes: string[];
  /** Of the git repository that its working folder is in. `dirty` means that tracked files were changed. */
  commit: { hash: string; dirty: boolean } | null;
  revision: string;
  /** Its time and memory, and what else a retry has changed. */
  resources: Record<string, string>;
  /** Holds its script, logs and samples. */
  directory: string;
}

/** Why runs are unsent. Those that wait for `room`, a `prerequisite` or the end of a `doubt` are submitted automatically. */
export const holdupSchema = z.object({
  kind: z.enum(['room', 'prerequisite', 'doubt', 'trial', 'refused', 'interrupted']),
  reason: z.string(),
});
export type Holdup = z.output<typeof holdupSchema>;

/** One try at queueing an array, in the scheduler's own words. */
export interface SubmissionReport {
  number: number;
  runs: number[];
  outcome: 'queued' | 'refused' | 'doubtful';
  arrayId: string | null;
  command: string;
  reply: string;
  errors: string;
}

export interface SearchStatus {
  method: Search['method'];
  /** How many it has once it is finished. */
  runs: number;
  /** `paused` has a reason, and `stopped` follows a cancel. */
  state: 'running' | 'paused' | 'stopped' | 'finished';
  reason: string | null;
}

export interface SweepSummary {
  id: string;
  name: string;
  /** The id of its cluster. */
  cluster: string;
  createdAt: number;
  directory: string;
  counts: RunCounts;
  /** Whether any run still waits or runs. */
  active: boolean;
  holdup: Holdup | null;
  search: SearchStatus | null;
  /** Whether some of its runs are to go again by themselves. */
  isRetrying: boolean;
  after: SweepDefinition['after'] | null;
  /** Set for an interactive job, which is listed apart. */
  isInteractive?: true;
  /** When the cluster was last read. */
  updatedAt: number;
  /** Why the latest read failed, in whole or in part; the runs are then as of `updatedAt`. */
  problem: Problem | null;
}

export interface Sweep extends SweepSummary {
  parameterNames: string[];
  /** Whether its script or constants give the runs names of their own. */
  hasNamedRuns: boolean;
  /** Whether it is a batch script that went as it is, with a run for each of its tasks. */
  isBatchScript: boolean;
  isPacked: boolean;
  /** Warnings and notices from its submission. */
  notices: string[];
  runs: Run[];
}

export interface SweepList {
  sweeps: SweepSummary[];
  /** Stored sweeps that could not be read. */
  problems: Problem[];
}

/** A pruned run has done what it was meant to. */
export const hasSucceeded = ({ state }: Run): boolean => state === 'completed' || state === 'pruned';

/** Whether the sweep's `retry` is to send it again. */
export const mayRetry = (
  { retry }: SweepDefinition,
  { state, ended, retries = 0, noRetry, isObsolete }: Run,
): boolean =>
  retry !== undefined &&
  ended &&
  !isObsolete &&
  noRetry === undefined &&
  retries < retry.max &&
  retry.on.some((cause) => cause === state);

/** Whether a retry takes it unless told otherwise. */
export function deservesRetry({ state, ended, reason, isObsolete }: Run): boolean {
  if (isObsolete) return false;
  return ended && (isFailure(state) || (state === 'cancelled' && (reason?.startsWith(NOT_STARTED) ?? false)));
}
