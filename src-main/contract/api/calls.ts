import { DETAIL_CALLS } from './details';
import { PREFERENCE_CALLS } from './preferences';
import type { z } from 'zod';
import { CLUSTER_CALLS } from './clusters';
import type { CheckResult, ClusterList, Prompt } from '../clusters';
import { TELEMETRY_CALLS } from './telemetry';
import type { Telemetry } from '../telemetry';
import { FILE_CALLS } from './files';
import type { Transfer } from '../files';
import { INTERACTIVE_CALLS } from './interactive';
import type { Forward, Terminal } from '../interactive';
import { JOB_CALLS } from './jobs';
import type { JobBoardUpdate, PackedJobs } from '../jobs';
import { NODE_CALLS } from './nodes';
import { PREEMPTION_CALLS } from './preemption';
import type { Problem } from '../common';
import { SWEEP_CALLS } from './sweeps';
import type { SnapshotSize, SweepSummary } from '../sweeps';

/** Every call, declared once. Each host is a thin adapter over this table. */
export const CALLS = {
  ...CLUSTER_CALLS,
  ...JOB_CALLS,
  ...TELEMETRY_CALLS,
  ...NODE_CALLS,
  ...DETAIL_CALLS,
  ...PREEMPTION_CALLS,
  ...SWEEP_CALLS,
  ...FILE_CALLS,
  ...INTERACTIVE_CALLS,
  ...PREFERENCE_CALLS,
};

export type CallName = keyof typeof CALLS;
export type CallInput<Name extends CallName> = z.input<(typeof CALLS)[Name]['input']>;
export type CallOutput<Name extends CallName> = Exclude<(typeof CALLS)[Name]['output'], undefined>;

/** The API as callers see it. */
export type Api = { [Name in CallName]: (input: CallInput<Name>) => Promise<CallOutput<Name>> };

/** The API as the core implements it, on checked input. A call that gives null need not return it. */
export type Handlers<Calls = typeof CALLS> = {
  [Name in CallName & keyof Calls]: (
    input: z.output<(typeof CALLS)[Name]['input']>,
  ) => [CallOutput<Name>] extends [null] ? unknown : CallOutput<Name> | Promise<CallOutput<Name>>;
};

export type AppEvent =
  | { type: 'clusters'; list: ClusterList }
  | { type: 'prompts'; prompts: Prompt[] }
  | { type: 'check'; results: CheckResult[] }
  | { type: 'jobs'; update: JobBoardUpdate<PackedJobs> }
  | { type: 'sweep'; sweep: SweepSummary; runsChanged: boolean }
  | { type: 'sweep-removed'; id: string }
  | { type: 'snapshot'; token: string; size: SnapshotSize; doneBytes: number }
  | { type: 'staging'; token: string; done: number; total: number }
  /** `soFar` is for drawing only: its figures are those of a part of the file. */
  | { type: 'loading'; token: string; step: string; share: number | null; soFar?: Telemetry }
  | { type: 'transfers'; transfers: Transfer[] }
  | { type: 'terminals'; terminals: Terminal[] }
  | { type: 'terminal-output'; id: string; text: string; end: number }
  | { type: 'forwards'; forwards: Forward[] }
  | { type: 'core-lost'; problem: Problem };

export type Emit = (event: AppEvent) => void;
