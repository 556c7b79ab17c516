// The names that sweeps use. They stand apart from the schemas, which the renderer has no need to load.

export const BUILT_IN_NAMES = [
  'index',
  'repeat',
  'job_name',
  'time_stamp',
  'run_dir',
  'files_dir',
  'output_dir',
  'err_dir',
  'data_dir',
] as const;
export type BuiltInName = (typeof BUILT_IN_NAMES)[number];

export const RESOURCE_NAMES = [
  'partition',
  'account',
  'qos',
  'nodes',
  'tasks',
  'tasksPerNode',
  'cpus',
  'memory',
  'time',
  'gpus',
  'gpuModel',
  'constraint',
  'exclusive',
  'types',
  'extra',
] as const;
export type ResourceName = (typeof RESOURCE_NAMES)[number];

/** The ranges that a search draws from. */
export const DISTRIBUTIONS = ['uniform', 'logUniform', 'integer'] as const;
export type Distribution = (typeof DISTRIBUTIONS)[number];

export const RETRY_CAUSES = ['out-of-memory', 'timeout', 'node-failed', 'preempted', 'failed'] as const;

export const WARNING_SIGNALS = ['USR1', 'USR2', 'TERM', 'INT', 'HUP'] as const;

export const RESULT_FORMATS = ['auto', 'imb', 'osu', 'keyvalue', 'json', 'csv', 'regex', 'tensorboard'] as const;
export type ResultFormat = (typeof RESULT_FORMATS)[number];

/** What stands for a value that a run prints many times. */
export const REDUCTIONS = ['last', 'min', 'max'] as const;
export type Reduction = (typeof REDUCTIONS)[number];

/** The environment variable that holds a parameter's value in each run. */
export const variableOf = (parameter: string): string => `JOBDECK_PARAM_${parameter.replaceAll('.', '_')}`;

/** The part of a sweep's id that tells it from others of the same name. */
export function newToken(): string {
  return Math.floor(Math.random() * 36 ** 6)
    .toString(36)
    .padStart(6, '0');
}
