import { z } from 'zod';
import { STATES } from './jobs';
import type { Problem } from './problem';

export const RUN_STATES = [...STATES, 'unsent'] as const;
export type RunState = (typeof RUN_STATES)[number];
export type RunCounts = Record<RunState, number>;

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

export interface Plan {
  runs: PlannedRun[];
  /** How many arrays the runs go out as. */
  submissions: number;
  warnings: string[];
}

/** A plan with only one of its runs written out. */
export interface PlanPreview extends Omit<Plan, 'runs'> {
  ticket: Ticket;
  runCount: number;
  directory: string;
  /** For each parameter, how many values it has and the first few. */
  parameters: Record<string, { count: number; first: string[] }>;
  run: PlannedRun;
  /** Where that run goes, from the form or the script; null for the default. */
  partition: string | null;
}

export const runSchema = z.object({
  index: z.int(),
  name: z.string(),
  parameters: z.record(z.string(), z.string()),
  repeat: z.int(),
  state: z.enum(RUN_STATES),
  /** Whether nothing more will happen to it by itself. */
  ended: z.boolean(),
  reason: z.string().nullable(),
  jobId: z.string().nullable(),
  attempts: z.int(),
  exitCode: z.int().nullable(),
  nodes: z.array(z.string()),
  startedAt: z.number().nullable(),
  endedAt: z.number().nullable(),
  directory: z.string(),
});
export type Run = z.output<typeof runSchema>;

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
  /** When the cluster was last read. */
  updatedAt: number;
  /** Why the latest read failed; the runs are then as of `updatedAt`. */
  problem: Problem | null;
}

export interface Sweep extends SweepSummary {
  parameterNames: string[];
  /** Warnings and notices from its submission. */
  notices: string[];
  runs: Run[];
}

export interface SweepList {
  sweeps: SweepSummary[];
  /** Stored sweeps that could not be read. */
  problems: Problem[];
}

export function countRuns(runs: readonly Pick<Run, 'state'>[]): RunCounts {
  const counts = Object.fromEntries(RUN_STATES.map((state) => [state, 0])) as RunCounts;
  for (const run of runs) counts[run.state] += 1;
  return counts;
}
