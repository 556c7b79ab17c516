import type { z } from 'zod';
import { cluster, takes } from './call';
import { CLUSTER_CALLS } from './clusters';
import type { CheckResult, ClusterList, Prompt } from '../clusters/clusters';
import { DATASET_CALLS } from './dataset';
import { FILE_CALLS } from './files';
import type { Transfer } from '../files/files';
import { HISTORY_CALLS } from './history';
import { JOB_CALLS, type JobBoardUpdate } from './jobs';
import { NODE_CALLS } from './nodes';
import type { PackedJobs } from '../jobs/packed-jobs';
import { POOL_CALLS } from './pool';
import { PREEMPTION_CALLS } from './preemption';
import { preferencesSchema, profileDraftSchema, sweepDraftSchema } from '../preferences/preferences';
import type { Preferences, ProfileDraft, SweepDraft } from '../preferences/preferences';
import type { Problem } from '../common/problem';
import { SWEEP_CALLS } from './sweeps';
import type { SnapshotSize, SweepSummary } from '../sweeps/sweeps';
import { TELEMETRY_CALLS } from './telemetry';

export interface About {
  version: string;
  runtime: string;
  dataFolder: string;
  logFile: string;
}

/** Every call, declared once. Each host is a thin adapter over this table. */
export const CALLS = {
  ...CLUSTER_CALLS,
  ...JOB_CALLS,
  ...TELEMETRY_CALLS,
  ...DATASET_CALLS,
  ...NODE_CALLS,
  ...POOL_CALLS,
  ...HISTORY_CALLS,
  ...PREEMPTION_CALLS,
  ...SWEEP_CALLS,
  ...FILE_CALLS,

  getAbout: takes({}).gives<About>(),
  /** Text for a bug report. */
  getDiagnostics: takes({}).gives<string>(),
  getPreferences: takes({}).gives<Preferences>(),
  savePreferences: takes({ preferences: preferencesSchema }).gives<null>(),
  getSweepDraft: takes({ cluster }).gives<SweepDraft | null>(),
  saveSweepDraft: takes({ cluster, draft: sweepDraftSchema }).gives<null>(),
  getProfileDraft: takes({}).gives<ProfileDraft | null>(),
  saveProfileDraft: takes({ draft: profileDraftSchema.nullable() }).gives<null>(),
};

export type CallName = keyof typeof CALLS;
export type CallInput<Name extends CallName> = z.input<(typeof CALLS)[Name]['input']>;
export type CallOutput<Name extends CallName> = Exclude<(typeof CALLS)[Name]['output'], undefined>;

/** The API as callers see it. */
export type Api = { [Name in CallName]: (input: CallInput<Name>) => Promise<CallOutput<Name>> };

/** The API as the core implements it, on checked input. A call that gives null need not return it. */
export type Handlers = {
  [Name in CallName]: (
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
  | { type: 'loading'; token: string; step: string; share: number | null }
  | { type: 'transfers'; transfers: Transfer[] }
  | { type: 'core-lost'; problem: Problem };

export type Emit = (event: AppEvent) => void;
