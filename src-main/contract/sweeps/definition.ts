import { z } from 'zod';
import { NAME } from './placeholders';
import { REDUCTIONS, RESULT_FORMATS, RETRY_CAUSES, WARNING_SIGNALS, type ResourceName } from '../common';

export const MAX_RUNS = 100_000;

/** Sweep files are read with every scalar as text, so that `007` keeps its spelling. Callers may still pass numbers. */
const text = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string({ error: (issue) => (issue.input === undefined ? 'is required' : 'must be a single value') }),
);
const flag = z.preprocess((value) => {
  if (typeof value !== 'string') return value;
  return /^(true|yes|on)$/i.test(value) ? true : /^(false|no|off)$/i.test(value) ? false : value;
}, z.boolean('must be true or false'));
const wholeNumber = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  z.preprocess(
    (value) => (typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value),
    z
      .int({ error: (issue) => (issue.input === undefined ? 'is required' : 'must be a whole number') })
      .min(least, `must be ${least} or more`)
      .max(most, { error: () => `can be at most ${most.toLocaleString('en')}` }),
  );
const count = wholeNumber(1);
const oneOrMany = z.preprocess((value): unknown => (Array.isArray(value) ? value : [value]), z.array(text));
const variableName = z
  .string()
  .regex(/^(?!__proto__$)[A-Za-z_]\w*$/, 'must start with a letter and hold only letters, digits and _');
const identifier = z
  .string()
  .regex(new RegExp(`^(?!__proto__$)${NAME}$`), 'must start with a letter and hold only letters, digits, _ and dots');
const named = <T extends z.ZodType>(value: T, key = identifier) =>
  z.record(key, value, 'must be a set of name: value pairs');

const BOUNDS = 'must be two numbers, as in [0.1, 0.5]';
const bounds = z.array(text, BOUNDS).length(2, BOUNDS).optional();

/** A bare list or value is short for `{ values: ... }`. */
const parameterSchema = z.preprocess(
  (value) => (typeof value === 'object' && !Array.isArray(value) ? value : { values: value }),
  z.strictObject({
    values: oneOrMany.optional(),
    from: text.optional(),
    to: text.optional(),
    step: text.optional(),
    factor: text.optional(),
    uniform: bounds,
    logUniform: bounds,
    integer: bounds,
    /** Values that are ticked off. */
    skip: oneOrMany.optional(),
    raw: flag.optional(),
  }),
);
export type Parameter = z.output<typeof parameterSchema>;

const constantSchema = z.preprocess(
  (value) => (typeof value === 'object' ? value : { value }),
  z.strictObject({ value: text, raw: flag.optional() }),
);

/** Any of these may hold a placeholder, so they stay text until a run fills them in. */
const resourcesSchema = z.strictObject({
  partition: text.optional(),
  account: text.optional(),
  qos: text.optional(),
  nodes: text.optional(),
  tasks: text.optional(),
  tasksPerNode: text.optional(),
  cpus: text.optional(),
  memory: text.optional(),
  time: text.optional(),
  gpus: text.optional(),
  gpuModel: oneOrMany.optional(),
  constraint: text.optional(),
  exclusive: text.optional(),
  types: oneOrMany.optional(),
  extra: oneOrMany.optional(),
} satisfies Record<ResourceName, z.ZodType>);
export type Resources = z.output<typeof resourcesSchema>;

const telemetrySchema = z.preprocess(
  (value) => (typeof value === 'object' ? value : { enabled: value }),
  z.strictObject({ enabled: flag.default(true), intervalSeconds: count.default(10) }),
);

/** A local file or folder, and its path within the snapshot: by default its own name. */
const fileSchema = z.preprocess(
  (value) => (typeof value === 'object' ? value : { path: value }),
  z.strictObject({ path: text.pipe(z.string().min(1, 'is empty')), as: text.optional() }),
);
export type LocalFile = z.output<typeof fileSchema>;

const afterSchema = z.preprocess(
  (value) => (typeof value === 'object' && !Array.isArray(value) ? value : { ids: value }),
  z.strictObject({
    ids: oneOrMany,
    until: z.enum(['completed', 'ended'], 'must be completed or ended').default('completed'),
    /** A run waits only for the runs there that have the same values of these parameters. */
    each: oneOrMany.transform((names) => (names.length > 0 ? names : undefined)).optional(),
  }),
);

const onPreemptSchema = z.strictObject(
  {
    signal: z
      .preprocess(
        (value) => (typeof value === 'string' ? value.toUpperCase().replace(/^SIG/, '') : value),
        z.enum(WARNING_SIGNALS, `must be one of ${WARNING_SIGNALS.join(', ')}`),
      )
      .default('USR1'),
    requeue: flag.default(true),
    maxAttempts: count.default(20),
    warnSeconds: count.default(60),
  },
  'must be true, or settings such as { signal: USR1 }',
);
export type OnPreempt = z.output<typeof onPreemptSchema>;

/** `true` is short for the usual settings. */
const optionalOnPreempt = z.preprocess((value) => {
  const { success, data: isOn } = flag.safeParse(value);
  return success ? (isOn ? {} : undefined) : value;
}, onPreemptSchema.optional());

const reduction = z.enum(REDUCTIONS, `must be one of ${REDUCTIONS.join(', ')}`);
export const resultSpecSchema = z.preprocess(
  (value) => (typeof value === 'object' ? value : { format: value }),
  z.strictObject({
    format: z.enum(RESULT_FORMATS, `must be one of ${RESULT_FORMATS.join(', ')}`).default('auto'),
    pattern: text.optional(),
    file: text.optional(),
    /** For all values, or by a value's name. */
    reduce: z
      .union([reduction, z.record(z.string(), reduction)], `must be one of ${REDUCTIONS.join(', ')}, or those by name`)
      .optional(),
  }),
);
export type ResultSpec = z.output<typeof resultSpecSchema>;

const valueName = text.pipe(z.string().trim().min(1, 'needs the name of a value')).optional();
export const objectiveSchema = z
  .strictObject(
    {
      minimize: valueName,
      maximize: valueName,
      /** Parameters that are averaged over, as repeats are. */
      over: oneOrMany.optional(),
    },
    'must say which way is best, as in { minimize: val_loss }',
  )
  .refine(
    ({ minimize, maximize }) => (minimize === undefined) !== (maximize === undefined),
    'needs either minimize or maximize',
  );
export type Objective = z.output<typeof objectiveSchema>;

const searchSchema = z.strictObject(
  {
    method: z.enum(['tpe', 'random'], 'must be tpe or random'),
    runs: wholeNumber(1, MAX_RUNS),
    /** How many runs TPE keeps in the queue. */
    parallel: count.default(4),
    seed: wholeNumber(0, 2 ** 31 - 1).default(0),
  },
  'must be settings such as { method: tpe, runs: 60 }',
);
export type Search = z.output<typeof searchSchema>;

const earlyStopSchema = z.strictObject(
  {
    method: z.enum(['median', 'halving'], 'must be median or halving'),
    /** The value that counts a run's progress. */
    step: valueName,
    /** The first step at which a run may be stopped. */
    after: wholeNumber(0).default(3),
  },
  'must be settings such as { method: median, step: epoch, after: 3 }',
);
export type EarlyStop = z.output<typeof earlyStopSchema>;

const growth = text
  .pipe(z.string().regex(/^[1-9]\d?(\.\d+)?x$/, 'must be a factor of 1 or more, such as 2x or 1.5x'))
  .optional();
const retrySchema = z.strictObject(
  {
    on: oneOrMany
      .pipe(z.array(z.enum(RETRY_CAUSES, `must be some of ${RETRY_CAUSES.join(', ')}`)).min(1, 'needs a cause'))
      .default(['out-of-memory', 'timeout', 'node-failed']),
    /** How often a run may go again. */
    max: wholeNumber(1, 100).default(3),
    memory: growth,
    time: growth,
  },
  'must be settings such as { on: [timeout], time: 2x }',
);

const packSchema = z.preprocess(
  (value) => (typeof value === 'object' ? value : { runs: value }),
  z.strictObject({ runs: wholeNumber(1, MAX_RUNS), parallel: wholeNumber(1, 1024).default(1) }),
);

const containerSchema = z.preprocess(
  (value) => (typeof value === 'object' ? value : { image: value }),
  z.strictObject({
    image: text.pipe(
      z
        .string()
        .trim()
        .regex(/^[^-\s].*$/, 'must be a path or an address, as in docker://python:3.12'),
    ),
    binds: oneOrMany.default([]),
  }),
);

const batchScriptSchema = z.strictObject({
  /** The file's name, which is the job's unless that has another. */
  fileName: text.pipe(z.string().regex(/^(?!\.\.?$)[^/\n]+$/, 'must be the name of a file')).default('job.sh'),
  /** Its own file on the cluster, if it has one. */
  path: text.optional(),
  /** The folder that it is submitted from: by default that of its file, or else home. */
  from: text.optional(),
  /** The words before the script on the scheduler's command line, and those after it. */
  options: z.array(text, 'must be a list').default([]),
  args: z.array(text, 'must be a list').default([]),
  /** The tasks of its array to run; by default all. */
  only: z.array(text, 'must be a list').optional(),
  /** For OAR, where a job may have been submitted without -S. */
  skipsDirectives: flag.optional(),
  /** For a job that is sent again: what could not be learnt of it. */
  unknown: z.array(text).default([]),
});
export type BatchScript = z.output<typeof batchScriptSchema>;

/** A sweep as a file or the form defines it. Parsing a parsed definition changes nothing. */
export const sweepDefinitionSchema = z.strictObject({
  version: count.pipe(z.literal(1, 'must be 1; a higher one needs a newer Jobdeck')).optional(),
  name: text.pipe(
    z
      .string()
      .trim()
      .min(1, 'is required')
      .max(100, 'can have at most 100 characters')
      .regex(/^.*$/, 'must be one line'),
  ),
  script: text.pipe(z.string().regex(/\S/, 'is empty')),
  /** With it, the script goes to the scheduler as it is, and `resources` become options. */
  batch: batchScriptSchema.optional(),
  syntax: z.enum(['shell', 'python'], 'must be shell or python').default('shell'),
  parameters: named(parameterSchema).default({}),
  constants: named(constantSchema).default({}),
  table: z.array(named(text), 'must be the path of a CSV file, or a list of rows').default([]),
  zip: z.array(z.array(text, 'must be a list of names, as in [[nodes, tasks]]'), 'must be a list').default([]),
  exclude: z.array(named(oneOrMany), 'must be a list').default([]),
  repeats: count.default(1),
  resources: resourcesSchema.default({}),
  setup: oneOrMany.transform((lines) => lines.join('\n')).optional(),
  env: named(text, variableName).default({}),
  /** The names of variables whose values are taken when submitting, and stored nowhere on this computer. */
  secrets: oneOrMany.pipe(z.array(variableName)).default([]),
  files: z.preprocess((value): unknown => (Array.isArray(value) ? value : [value]), z.array(fileSchema)).default([]),
  workdir: text.optional(),
  root: text.optional(),
  after: afterSchema.optional(),
  maxConcurrent: count.optional(),
  stopOnFailure: flag.default(false),
  telemetry: telemetrySchema.default({ enabled: true, intervalSeconds: 10 }),
  onPreempt: optionalOnPreempt.optional(),
  results: resultSpecSchema.default({ format: 'auto' }),
  objective: objectiveSchema.optional(),
  search: searchSchema.optional(),
  earlyStop: earlyStopSchema.optional(),
  retry: retrySchema.optional(),
  pack: packSchema.optional(),
  container: containerSchema.optional(),
  /** By a cluster's name, keys that replace the others there. A sweep that is submitted has them put in. */
  clusters: z
    .record(z.string(), z.record(z.string(), z.unknown(), 'must be a set of keys'), 'must have the names of clusters')
    .optional(),
  /** Set by Jobdeck for an interactive job, which is a sweep of one run. */
  interactive: z.enum(['shell', 'jupyter', 'command', 'debug']).optional(),
});
export type SweepDefinition = z.output<typeof sweepDefinitionSchema>;

/** The keys allowed at each place of a definition, for suggesting the one that was meant. */
export function knownKeysAt(path: readonly PropertyKey[]): string[] {
  const byField: Record<string, z.ZodObject> = {
    resources: resourcesSchema,
    parameters: parameterSchema.out,
    constants: constantSchema.out,
    telemetry: telemetrySchema.out,
    files: fileSchema.out,
    batch: batchScriptSchema,
    after: afterSchema.out,
    onPreempt: onPreemptSchema,
    results: resultSpecSchema.out,
    objective: objectiveSchema,
    search: searchSchema,
    earlyStop: earlyStopSchema,
    retry: retrySchema,
    pack: packSchema.out,
    container: containerSchema.out,
  };
  const schema = byField[String(path[0])];
  return schema ? Object.keys(schema.shape) : [...Object.keys(sweepDefinitionSchema.shape), 'template'];
}
