import { z } from 'zod';
import { cluster, run, sweep, takes } from './call';
import type { TransferStart } from '../files';
import { templateSchema, type Template } from '../preferences';
import { changeSchema, objectiveSchema, ticketSchema } from '../sweeps';
import type {
  Plan,
  PlanPreview,
  ResultPreview,
  ResultTable,
  SnapshotSize,
  SubmissionReport,
  Sweep,
  SweepDefinition,
  SweepList,
} from '../sweeps';
import { REDUCTIONS } from '../common';

const definition = z.unknown();
const files = z.array(z.object({ path: z.string(), as: z.string().optional() }));

export const SWEEP_CALLS = {
  listTemplates: takes({}).gives<Template[]>(),
  saveTemplate: takes({ template: templateSchema }).gives<null>(),
  removeTemplate: takes({ name: z.string() }).gives<null>(),
  listExamples: takes({}).gives<{ title: string; definition: SweepDefinition }[]>(),
  /** Reads a sweep file, a batch script or a template, from this computer or with `remote` from the cluster. */
  openDefinition: takes({ cluster, path: z.string(), remote: z.boolean() }).gives<SweepDefinition>(),
  /** Reads any file as a batch script that goes as it is. */
  openScript: takes({ cluster, path: z.string(), remote: z.boolean() }).gives<SweepDefinition>(),
  /** A parameter sweep that does what this batch script does. */
  convertToSweep: takes({ cluster, definition }).gives<SweepDefinition>(),

  /** The text of a sweep file. */
  formatDefinition: takes({ definition }).gives<string>(),
  measureFiles: takes({ files }).gives<SnapshotSize>(),
  /** Whether these are the files of the sweep's snapshot, with other content by now. */
  haveFilesChanged: takes({ sweep, files }).gives<boolean>(),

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
  /** A sweep of this definition whose submission was interrupted. */
  findUnfinished: takes({ cluster, definition }).gives<Sweep | null>(),
  /** With `trial`, only that run is sent until the sweep is resumed. */
  submitSweep: takes({ cluster, definition, ticket: ticketSchema.optional(), trial: run.optional() }).gives<Sweep>(),
  /** Retries runs and adds new ones, with the sweep's definition or a corrected one. */
  changeSweep: takes({
    ...changeSchema.shape,
    definition: definition.optional(),
    ticket: ticketSchema.optional(),
  }).gives<Sweep>(),
  /** Gives a search so many more runs. */
  extendSearch: takes({ sweep, runs: z.int('must be a whole number').min(1, 'must be 1 or more') }).gives<Sweep>(),
  submitExample: takes({}).gives<Sweep>(),
  listSweeps: takes({}).gives<SweepList>(),
  /** The id of the sweep that has this id, or alone has this name. */
  findSweep: takes({ name: z.string() }).gives<string>(),
  /** Gives the sweep as last seen, without touching the cluster. */
  getSweep: takes({ sweep }).gives<Sweep>(),
  /** With `run`, as it was when that run was submitted. */
  getDefinition: takes({ sweep, run: run.optional() }).gives<SweepDefinition>(),
  /**
   * Reads the runs' own records. Without `askScheduler`, the queue is read only when that is due. With `send`, unsent
   * runs are then submitted if they are due.
   */
  refreshSweep: takes({
    sweep,
    askScheduler: z.boolean().default(true),
    send: z.boolean().default(false),
  }).gives<Sweep>(),
  resumeSweep: takes({ sweep }).gives<Sweep>(),
  /** Cancels these runs, or all. */
  cancelSweep: takes({ sweep, runs: z.array(run).optional() }).gives<Sweep>(),

  listSubmissions: takes({ sweep }).gives<SubmissionReport[]>(),
  /** The folders of sweeps in the cluster's work folder that this computer does not know. */
  findSweepFolders: takes({ cluster }).gives<string[]>(),
  adoptSweep: takes({ cluster, folder: z.string().trim().min(1, 'is required') }).gives<Sweep>(),
  /** Bytes on the cluster's disk; null if its folder is gone. */
  measureSweep: takes({ sweep }).gives<number | null>(),

  /** Removes a sweep from this computer, and unless `keepFolder` from the cluster. */
  deleteSweep: takes({ sweep, keepFolder: z.boolean().default(false) }).gives<null>(),

  /** With `fetch`, first reads what the runs have printed since. `reduce: all` gives every value that they printed, and `best` each run at its objective's best step. */
  readResults: takes({
    sweep,
    fetch: z.boolean().default(true),
    reduce: z.enum([...REDUCTIONS, 'all', 'best']).optional(),
    /** The sweep that it is compared with, whose objective and reduction then hold. */
    like: sweep.optional(),
  }).gives<ResultTable>(),
  previewResults: takes({ sweep, run, spec: z.unknown() }).gives<ResultPreview>(),
  setResultSpec: takes({ sweep, spec: z.unknown() }).gives<null>(),
  setObjective: takes({ sweep, objective: objectiveSchema.nullable() }).gives<null>(),
  /** Downloads the files of these runs, or of all, that match a pattern. */
  fetchRunFiles: takes({
    sweep,
    pattern: z.string().trim().min(1, 'is required'),
    runs: z.array(run).optional(),
    to: z.string(),
    existing: z.enum(['ask', 'replace', 'skip']).default('ask'),
  }).gives<TransferStart>(),
  /** Cancels every job of a pool, and gives their number. */
  cancelEverything: takes({ cluster }).gives<number>(),
};
