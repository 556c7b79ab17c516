import { z } from 'zod';
import type { ActivityEntry } from './activity';
import { cluster, jobId, run, runSubject, subject, sweep, takes, userName, whose } from './call';
import { profileSettingsSchema, type CheckResult, type ClusterList, type Profile, type Prompt } from './clusters';
import type { Environments, ProfileSettings, SchedulerInfo, Site } from './clusters';
import { DATASET_CALLS } from './dataset-calls';
import type { Efficiency, Explanation, SweepEfficiency } from './explanation';
import type { Folder, TextFile, Transfer, TransferStart } from './files';
import { HISTORY_CALLS } from './history-calls';
import type { PropertyNames } from './job-properties';
import { JOB_ACTIONS, type Job, type JobFields, type LogChunk, type LogMatch } from './jobs';
import { NODE_CALLS } from './node-calls';
import type { Properties } from './nodes';
import type { PackedJobs } from './packed-jobs';
import { preferencesSchema, profileDraftSchema, sweepDraftSchema, templateSchema } from './preferences';
import type { Preferences, ProfileDraft, SweepDraft, Template } from './preferences';
import { PREEMPTION_CALLS } from './preemption-calls';
import type { Problem } from './problem';
import type { ResultPreview, ResultTable } from './results';
import type { SweepDefinition } from './sweep-definition';
import { REDUCTIONS } from './sweep-names';
import { changeSchema, ticketSchema, type Plan, type PlanPreview, type RunAttempt } from './sweeps';
import type { SnapshotSize, SubmissionReport, Sweep, SweepList, SweepSummary } from './sweeps';
import { TELEMETRY_CALLS } from './telemetry-calls';

/** How up to date the user's own jobs on one cluster are. */
export interface BoardStatus {
  /** Counts the updates, so that a client can tell that it missed one. */
  revision: number;
  /** When the scheduler last answered, by this computer's clock; null if it never has. */
  updatedAt: number | null;
  /** The time on the cluster as this was sent. It is read only once a job is being preempted. */
  clusterTime: number | null;
  refreshing: boolean;
  /** Why the latest poll failed. */
  problem: Problem | null;
}

export interface JobBoardUpdate<Jobs = Job[]> extends BoardStatus {
  cluster: string;
  changed: Jobs;
  removed: string[];
}

const absolutePath = z.string().startsWith('/', 'must be absolute');
const oneLine = z.string().regex(/^.+$/, 'must be one line');
const definition = z.unknown();
const stream = z.enum(['stdout', 'stderr']);
export type Subject = z.output<typeof subject>;

/** Every call, declared once. Each host is a thin adapter over this table. */
export const CALLS = {
  listClusters: takes({}).gives<ClusterList>(),
  /** Adds a profile, or with `cluster` replaces that one's settings. With `signIn`, a sign-in then begins. */
  saveCluster: takes({
    cluster: cluster.optional(),
    settings: profileSettingsSchema,
    signIn: z.boolean().optional(),
  }).gives<Profile>(),
  removeCluster: takes({ cluster }).gives<null>(),
  /** Moves an unreadable profiles file out of the way, and gives its new path. */
  setProfilesAside: takes({}).gives<string>(),
  listSshHosts: takes({ configFile: z.string().nullable() }).gives<string[]>(),
  /** Signs in, asking the user whatever that takes. */
  connect: takes({ cluster }).gives<null>(),
  disconnect: takes({ cluster }).gives<null>(),
  /** Checks a saved profile, or with `settings` one that is being edited. */
  checkCluster: takes({ cluster: cluster.optional(), settings: profileSettingsSchema.optional() }).gives<
    CheckResult[]
  >(),
  describeSite: takes({ cluster }).gives<{ scheduler: SchedulerInfo; site: Site }>(),
  listPrompts: takes({}).gives<Prompt[]>(),
  /** Null declines. An empty list accepts a host key. */
  answerPrompt: takes({
    id: z.string(),
    answers: z.array(z.string()).nullable(),
    remember: z.boolean().default(false),
  }).gives<null>(),
  countSecrets: takes({ cluster }).gives<number>(),
  forgetSecrets: takes({ cluster }).gives<null>(),
  /** Signs in with settings that are being edited, and gives the cluster id under which their files can be browsed. */
  connectTrial: takes({ cluster: cluster.optional(), settings: profileSettingsSchema }).gives<string>(),
  /** The text of a file with these profiles, or with all. */
  exportProfiles: takes({ clusters: z.array(cluster).optional() }).gives<string>(),
  /** Gives the profiles of such a file that are new, and with `save` adds them. */
  importProfiles: takes({ text: z.string(), save: z.boolean() }).gives<ProfileSettings[]>(),
  /** The computer has woken, or its network has changed. */
  wake: takes({}).gives<null>(),
  listActivity: takes({ cluster, since: z.int().default(0) }).gives<ActivityEntry[]>(),

  /** Starts to poll the cluster, and gives what is known so far. */
  watchJobs: takes({ cluster }).gives<BoardStatus & { jobs: PackedJobs }>(),
  /** The queue of these users, as its changes from the listing `since` if that was the last, and else whole. */
  listJobsOf: takes({ cluster, users: whose, since: z.string().nullable() }).gives<{
    listing: string;
    isWhole: boolean;
    changed: PackedJobs;
    removed: string[];
  }>(),
  refresh: takes({ cluster }).gives<null>(),
  setVisible: takes({ visible: z.boolean() }).gives<null>(),
  queryJobs: takes({
    cluster,
    users: z.array(userName).default([]),
    ids: z.array(jobId).default([]),
    arrayIds: z.array(jobId).default([]),
    allUsers: z.boolean().default(false),
    sinceSeconds: z.int().min(1).optional(),
    properties: z.array(z.string()).default([]),
  }).gives<{ jobs: Job[]; warnings: string[] }>(),
  /** What a job table can show, and the properties at these placements of jobs. */
  readProperties: takes({
    cluster,
    names: z.array(z.string()).default([]),
    placements: z.array(z.string()).default([]),
  }).gives<{
    known: PropertyNames;
    byPlacement: Record<string, Properties>;
  }>(),
  describeJob: takes({ cluster, job: jobId }).gives<JobFields>(),
  /** The run of a sweep that a job is, if it is one. */
  findRun: takes({ cluster, job: jobId }).gives<{ sweep: string; sweepName: string; index: number } | null>(),
  /** An id that names both a task and its array means the task, unless `asArrays` is set. */
  actOnJobs: takes({
    cluster,
    action: z.enum(JOB_ACTIONS),
    ids: z.array(jobId).min(1),
    asArrays: z.boolean().default(false),
  }).gives<{
    /** How many jobs and array tasks it applied to. */
    count: number;
    warnings: string[];
  }>(),
  /** Changes those that wait, and gives their number. */
  editJobs: takes({
    cluster,
    ids: z.array(jobId).min(1),
    name: oneLine.optional(),
    partition: oneLine.optional(),
    time: z.string().trim().optional(),
  }).gives<number>(),
  /** Without `from`, reads the end of the log. */
  readLog: takes({
    subject,
    stream,
    from: z.int().min(0).optional(),
    bytes: z
      .int()
      .min(1)
      .max(2 ** 21)
      .optional(),
  }).gives<LogChunk>(),
  searchLog: takes({ subject, stream, text: oneLine }).gives<LogMatch[]>(),
  /** Null for a job that neither waits nor has failed. */
  explainJob: takes({ cluster, job: jobId }).gives<Explanation | null>(),
  /** Null for a job that has not ended, or never started. */
  measureJob: takes({ cluster, job: jobId }).gives<Efficiency | null>(),

  ...TELEMETRY_CALLS,
  ...DATASET_CALLS,
  ...NODE_CALLS,
  ...HISTORY_CALLS,
  ...PREEMPTION_CALLS,

  listEnvironments: takes({ cluster }).gives<Environments>(),
  /** Null removes it. */
  saveSetup: takes({
    cluster,
    name: z.string().trim().min(1, 'is required'),
    lines: z.string().nullable(),
  }).gives<null>(),
  listTemplates: takes({}).gives<Template[]>(),
  saveTemplate: takes({ template: templateSchema }).gives<null>(),
  removeTemplate: takes({ name: z.string() }).gives<null>(),
  listExamples: takes({}).gives<{ title: string; definition: SweepDefinition }[]>(),
  /** Reads a sweep file, a batch script or a template, from this computer or with `remote` from the cluster. */
  openDefinition: takes({ cluster, path: z.string(), remote: z.boolean() }).gives<SweepDefinition>(),
  /** A definition that would run a job again. */
  cloneJob: takes({ cluster, job: jobId }).gives<SweepDefinition>(),
  /** The text of a sweep file. */
  formatDefinition: takes({ definition }).gives<string>(),
  measureFiles: takes({
    files: z.array(z.object({ path: z.string(), as: z.string().optional() })),
  }).gives<SnapshotSize>(),

  /** With `page`, gives only those runs. Pages with the same token come from one plan. */
  planSweep: takes({
    cluster,
    definition,
    page: z.object({ token: ticketSchema.shape.token, first: run, count: z.int().min(1) }).optional(),
  }).gives<Plan>(),
  /** With `change`, plans only the runs that it sends. */
  previewSweep: takes({
    cluster,
    definition,
    token: ticketSchema.shape.token,
    run,
    change: changeSchema.optional(),
  }).gives<PlanPreview>(),
  /** With `trial`, only that run is sent until the sweep is resumed. */
  submitSweep: takes({ cluster, definition, ticket: ticketSchema.optional(), trial: run.optional() }).gives<Sweep>(),
  /** Retries runs and adds new ones, with the sweep's definition or a corrected one. */
  changeSweep: takes({
    ...changeSchema.shape,
    definition: definition.optional(),
    ticket: ticketSchema.optional(),
  }).gives<Sweep>(),
  submitExample: takes({}).gives<Sweep>(),
  listSweeps: takes({}).gives<SweepList>(),
  /** Gives the sweep as last seen, without touching the cluster. */
  getSweep: takes({ sweep }).gives<Sweep>(),
  getDefinition: takes({ sweep }).gives<SweepDefinition>(),
  /**
   * Reads the runs' own records. Without `askScheduler`, the queue is read only when that is due. With `send`, unsent
   * runs then go out if it is their time.
   */
  refreshSweep: takes({
    sweep,
    askScheduler: z.boolean().default(true),
    send: z.boolean().default(false),
  }).gives<Sweep>(),
  resumeSweep: takes({ sweep }).gives<Sweep>(),
  /** Cancels these runs, or all. */
  cancelSweep: takes({ sweep, runs: z.array(run).optional() }).gives<Sweep>(),
  readRunScript: takes(runSubject.shape).gives<string>(),
  listAttempts: takes({ sweep, run }).gives<RunAttempt[]>(),
  listSubmissions: takes({ sweep }).gives<SubmissionReport[]>(),
  /** The folders of sweeps in the cluster's work folder that this computer does not know. */
  findSweepFolders: takes({ cluster }).gives<string[]>(),
  adoptSweep: takes({ cluster, folder: z.string().trim().min(1, 'is required') }).gives<Sweep>(),
  /** Bytes on the cluster's disk; null if its folder is gone. */
  measureSweep: takes({ sweep }).gives<number | null>(),
  rateSweep: takes({ sweep }).gives<SweepEfficiency>(),
  /** Removes a sweep from this computer, and unless `keepFolder` from the cluster. */
  deleteSweep: takes({ sweep, keepFolder: z.boolean().default(false) }).gives<null>(),

  /** With `fetch`, first reads what the runs have printed since. `reduce: all` gives every value that they printed. */
  readResults: takes({
    sweep,
    fetch: z.boolean().default(true),
    reduce: z.enum([...REDUCTIONS, 'all']).optional(),
  }).gives<ResultTable>(),
  previewResults: takes({ sweep, run, spec: z.unknown() }).gives<ResultPreview>(),
  setResultSpec: takes({ sweep, spec: z.unknown() }).gives<null>(),
  /** Downloads the files of these runs, or of all, that match a pattern. */
  fetchRunFiles: takes({
    sweep,
    pattern: z.string().trim().min(1, 'is required'),
    runs: z.array(run).optional(),
    to: z.string(),
    existing: z.enum(['ask', 'replace', 'skip']).default('ask'),
  }).gives<TransferStart>(),

  /** A `typed` path may be relative, and its `~` and variables are expanded. */
  listFolder: takes({ cluster, path: z.string(), typed: z.boolean().default(false) }).gives<Folder>(),
  makeFolder: takes({ cluster, path: absolutePath }).gives<null>(),
  readFile: takes({ cluster, path: absolutePath }).gives<TextFile>(),
  /** Refuses if the file no longer has `stamp`, unless that is null. Gives the new stamp. */
  writeFile: takes({ cluster, path: absolutePath, text: z.string(), stamp: z.string().nullable() }).gives<string>(),
  startTransfer: takes({
    cluster,
    direction: z.enum(['upload', 'download']),
    sources: z.array(z.string()).min(1),
    /** The folder that receives them. */
    to: z.string(),
    existing: z.enum(['ask', 'replace', 'skip']).default('ask'),
  }).gives<TransferStart>(),
  listTransfers: takes({}).gives<Transfer[]>(),
  /** Cancels a running transfer, or takes one that has ended off the list. */
  stopTransfer: takes({ id: z.string() }).gives<null>(),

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
