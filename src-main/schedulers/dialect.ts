// How a scheduler takes work. Nothing here touches the cluster.
import { quote } from '../platform/connection/quote';
import type { JobClass } from '../contract/preemption';
import type { OnPreempt, Resources, SweepDefinition } from '../contract/sweeps';
import type { SamplerHooks } from './runner/sampler-files';
import type { ScriptDialect, ScriptReader } from './batch-scripts';
import type { ParsedScript, Queued, RequestMaker, Submission } from './submission';

/** A cluster as the planner needs it. */
export interface SiteRules {
  /** Null for a scheduler without arrays, which gets a job for each run. */
  maxArraySize: number | null;
  /** Whether an array can have any indices below that. */
  choosesIndices?: boolean;
  /** Where there is a scheduler to hand a script to. */
  readScript?: ScriptReader;
  /** Reads a script's directives once. */
  requests(script: string, onPreempt?: OnPreempt): RequestMaker;
  /** What the rules of preemption would go by, for a job with these options. */
  preemptionClass?(options: string[]): JobClass;
  /** False only if it is certain that nothing preempts such a job, wherever the site puts it. */
  isPreemptible?(options: string[]): boolean;
  /** The partitions in which nothing preempts a job. The wrapper sees which one it is in. */
  safePartitions?: string[];
  /** The longest time and the most memory per node that a job with these options can get, where the site says so. */
  mostFor?(options: string[]): { seconds?: number; memory?: number };
  /** Set where a job must be one run. */
  refusesPacks?: boolean;
  /** How many jobs with these options a user may have in the queue, where the site says so. */
  queueLimit?(options: string[]): number | null;
}

interface RequiredDialect {
  /** Shell lines that define what `runner/hooks.sh` lists. */
  hooks: string;
  submitScript(submission: Submission): string;
  /** What the submit script's output says was queued. `succeeded` is false too while it still runs. */
  queuedIn(reply: string, tasks: number, succeeded: boolean): Queued | null;
}

export interface BatchDialect extends RequiredDialect {
  sampling: SamplerHooks;
  /** What in the submit script's output is worth telling the user: a notice, or the reason for a refusal. */
  remarksIn(reply: string, errors: string): string;
  /** Whether a submission that failed with this output may have been queued all the same. */
  mayHaveQueued(reply: string, errors: string): boolean;
  /** Whether these remarks refuse only because the queue is full for now. */
  isQueueLimit(remarks: string): boolean;

  /** The index of an array's first task. */
  firstIndex: number;
  /** The variable that tells a task its index. */
  taskVariable?: string;
  /** All that tell a task its place in an array of this size. */
  arrayVariables?(index: number, count: number): Record<string, string>;
  /** Whether it can limit how many tasks of an array run at once. If not, `after` must name jobs and not arrays. */
  throttles: boolean;
  /** Whether it knows `afterSuccess`. */
  waitsForSuccess: boolean;

  /** What its directives start with; null if it has none. */
  directivePrefix: string | null;
  /** Where a script can go to it as it is. */
  scripts?: ScriptDialect;
  /** Moves a script's directives into resources. */
  parseBatchScript(script: string): ParsedScript;
  /** The lines of a script that say what these words of a command line do. */
  asDirectives(options: string[]): string[];
  /** Where `cpus` counts per task: whether a script with these resources has just one. */
  asksForOneTask?(script: string, resources: Resources): boolean;
  /** Throws if a script would not do as a run of this sweep what it does as a plain job. */
  checkSweep?(definition: SweepDefinition, unusedParameters: string[]): void;
  /** A log path of a directive as a shell word that expands inside the job. A single run has no task id. */
  logPathWord(pattern: string, runName: string, taskId: string | null): string;
  /** Whether no other job or task can come to write the log that a pattern names. */
  isOwnLog(pattern: string): boolean;

  /** The variables that tell a job these facts, for those that are given. All values are shell words. */
  runVariables(facts: Partial<Record<'name' | 'submitFolder' | 'workdir', string>>): Record<string, string>;
  /** Programs by name, which go first on the PATH of a run that has siblings. */
  commands?: Record<string, string>;
  /** Whether it calls a job preempted that was warned of a preemption and then succeeded. */
  misjudgesWarnedJobs?: boolean;
  /**
   * Set where it enforces limits of memory, and so can overrule a script's exit status: an extended regular expression
   * for what it writes into the log of a job that it kills for that.
   */
  memoryKillWords?: string;
}

/** Fills in what a scheduler leaves out, as for one without directives, throttles or limits on its queue. */
export const batchDialect = (given: RequiredDialect & Partial<BatchDialect>): BatchDialect => ({
  sampling: { onNode: '' },
  remarksIn: (_reply, errors) => errors,
  // A submission in doubt is looked up before it is sent again.
  mayHaveQueued: () => true,
  isQueueLimit: () => false,
  firstIndex: 0,
  throttles: false,
  waitsForSuccess: false,
  directivePrefix: null,
  parseBatchScript: (script) => ({ script, resources: {} }),
  asDirectives: () => [],
  logPathWord: (pattern) => quote(pattern),
  isOwnLog: () => false,
  runVariables: () => ({}),
  ...given,
});
