import { z } from 'zod';
import { DISTRIBUTIONS, REDUCTIONS } from '../common';
import { whose } from '../jobs';
import { SCREENS } from './commands';
import { changeSchema, resultSpecSchema } from '../sweeps';
import { telemetryFile } from '../telemetry';

const routeSchema = z.object({
  cluster: z.string(),
  screen: z.enum(SCREENS),
  sweep: z.string().optional(),
});
export type Route = z.output<typeof routeSchema>;

const jobTableSchema = z.object({
  /** Null for the user's own jobs. */
  users: whose.nullable(),
  /** Null for the usual ones. */
  columns: z.array(z.string()).nullable(),
  /** The properties of nodes and fields of jobs that are added as columns. */
  properties: z.array(z.string()),
});
export type JobTableChoice = z.output<typeof jobTableSchema>;

/** What the user has chosen for a chart of results. What is left out follows from the data. */
const chartChoicesSchema = z.object({
  kind: z.enum(['lines', 'heat']).optional(),
  y: z.string().optional(),
  x: z.string().optional(),
  /** Empty for one line. */
  series: z.string().optional(),
  logX: z.boolean().optional(),
  logY: z.boolean().optional(),
  withFailed: z.boolean().optional(),
  filters: z.record(z.string(), z.string()),
  scaling: z.enum(['speed-up', 'efficiency', 'weak']).optional(),
  isRate: z.boolean().optional(),
  /** The place on the axis that others are held against, and the line, if it is the same for all. */
  baseline: z.string().optional(),
  baselineLine: z.string().optional(),
});
export type ChartChoices = z.output<typeof chartChoicesSchema>;

const resultViewSchema = z.object({
  sweep: z.string(),
  shape: z.enum(['chart', 'rows', 'parallel', 'ranks']),
  /** By default as the sweep says. */
  reduce: z.enum([...REDUCTIONS, 'all', 'best']).optional(),
  /** The sweeps that it is compared with. */
  others: z.array(z.string()),
  final: chartChoicesSchema,
  overTime: chartChoicesSchema,
});
export type ResultView = z.output<typeof resultViewSchema>;

export const preferencesSchema = z.object({
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  /** The screen to reopen; null for the welcome screen. */
  route: routeSchema.nullable().default(null),
  notifies: z.boolean().default(true),
  /** The files and folders that were last opened, newest first. */
  recentTelemetry: z.array(telemetryFile).default([]),
  /** By cluster. */
  tables: z.record(z.string(), jobTableSchema).default({}),
  /** How the results of sweeps were last shown, newest first. */
  resultViews: z.array(resultViewSchema).default([]),
});
export type Preferences = z.output<typeof preferencesSchema>;

const parameterDraftSchema = z.object({
  name: z.string(),
  kind: z.enum(['list', 'range', 'factor', ...DISTRIBUTIONS]),
  values: z.string(),
  from: z.string(),
  to: z.string(),
  step: z.string(),
  raw: z.boolean(),
  /** Values that are ticked off. */
  skip: z.array(z.string()).default([]),
  /** Parameters with the same label here vary together. */
  pair: z.string().default(''),
});
export type ParameterDraft = z.output<typeof parameterDraftSchema>;

const settingDraftSchema = z.object({ name: z.string(), value: z.string(), raw: z.boolean() });
export type SettingDraft = z.output<typeof settingDraftSchema>;

/** The submit form exactly as typed, valid or not. */
export const sweepDraftSchema = z.object({
  name: z.string(),
  script: z.string(),
  parameters: z.array(parameterDraftSchema),
  resources: z.record(z.string(), z.string()),
  workdir: z.string(),
  setup: z.string(),
  repeats: z.string(),
  maxConcurrent: z.string(),
  telemetry: z.boolean(),
  intervalSeconds: z.string(),
  syntax: z.enum(['shell', 'python']).default('shell'),
  /** Set while the form holds a batch script that goes as it is. */
  batch: z
    .object({
      fileName: z.string(),
      path: z.string().optional(),
      from: z.string(),
      options: z.string(),
      args: z.string(),
      only: z.string(),
      skipsDirectives: z.boolean().optional(),
      unknown: z.array(z.string()),
    })
    .optional(),
  constants: z.array(settingDraftSchema).default([]),
  env: z.array(settingDraftSchema).default([]),
  /** As pasted. */
  table: z.string().default(''),
  /** For each exclusion, a list of values by parameter. */
  exclude: z.array(z.record(z.string(), z.string())).default([]),
  files: z.array(z.object({ path: z.string(), as: z.string().optional() })).default([]),
  root: z.string().default(''),
  after: z.string().default(''),
  until: z.enum(['completed', 'ended']).default('completed'),
  stopOnFailure: z.boolean().default(false),
  onPreempt: z
    .object({
      isOn: z.boolean(),
      signal: z.string(),
      requeue: z.boolean(),
      maxAttempts: z.string(),
      warnSeconds: z.string(),
    })
    .default({ isOn: false, signal: 'USR1', requeue: true, maxAttempts: '', warnSeconds: '' }),
  results: resultSpecSchema.default({ format: 'auto' }),
  /** Only their names, as typed. */
  secrets: z.string().default(''),
  objective: z
    .object({ goal: z.enum(['', 'minimize', 'maximize']), value: z.string(), over: z.string() })
    .default({ goal: '', value: '', over: '' }),
  search: z
    .object({ method: z.enum(['', 'random', 'tpe']), runs: z.string(), parallel: z.string(), seed: z.string() })
    .default({ method: '', runs: '20', parallel: '', seed: '' }),
  earlyStop: z
    .object({ method: z.enum(['', 'median', 'halving']), step: z.string(), after: z.string() })
    .default({ method: '', step: '', after: '' }),
  each: z.string().default(''),
  retry: z
    .object({ on: z.array(z.string()), max: z.string(), memory: z.string(), time: z.string() })
    .default({ on: [], max: '', memory: '2x', time: '2x' }),
  pack: z.object({ runs: z.string(), parallel: z.string() }).default({ runs: '', parallel: '' }),
  container: z.object({ image: z.string(), binds: z.string() }).default({ image: '', binds: '' }),
  /** For each cluster, its own keys in YAML. */
  clusters: z.array(z.object({ name: z.string(), keys: z.string() })).default([]),
});
export type SweepDraft = z.output<typeof sweepDraftSchema>;

/** A change to a submitted sweep that is being made in the form. */
export const changeDraftSchema = z.object({
  change: changeSchema,
  draft: sweepDraftSchema,
  /** The sweep's definition when the change began, as JSON. */
  original: z.string(),
  /** Whether Submit shows it in place of the form's own draft. */
  isOpen: z.boolean(),
});
export type ChangeDraft = z.output<typeof changeDraftSchema>;

/** A form that was saved under a name. It need not be complete. */
export const templateSchema = z.object({
  name: z.string().trim().min(1, 'Give the template a name.'),
  draft: sweepDraftSchema,
});
export type Template = z.output<typeof templateSchema>;

/** The form for a new cluster exactly as typed. It never holds a secret. */
export const profileDraftSchema = z.record(z.string(), z.string());
export type ProfileDraft = z.output<typeof profileDraftSchema>;
