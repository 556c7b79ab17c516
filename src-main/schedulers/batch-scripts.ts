// What a scheduler offers for sending a user's own batch script as it is, without the wrapper.
import { z } from 'zod';
import type { Job, LogStream } from '../contract/jobs';
import type { BatchScript, Resources } from '../contract/sweeps';
import type { RunRequest, RunResources } from './submission';

/** What a script and its command line come to. It is stored with the sweep, since no wrapper records it. */
export const scriptJobSchema = z.object({
  name: z.string(),
  /** The indices of its whole array; null if it is none. */
  tasks: z.array(z.string()).nullable(),
  isHeterogeneous: z.boolean().default(false),
  /** Absolute: the folder that it is submitted from, and the one that it starts in. */
  from: z.string(),
  workdir: z.string(),
  /** The script's own file on the cluster; null if a copy is sent. */
  path: z.string().nullable(),
  /** The scheduler's patterns. */
  logs: z.object({ stdout: z.string(), stderr: z.string() }),
  /** The absolute pattern of its standard input, if it names one. */
  input: z.string().optional(),
  /** `job`: no other job writes them. `task`: a later submission may. `shared`: they hold other jobs' output too. */
  logOwner: z.enum(['job', 'task', 'shared']),
  /** The long names of the options that the script and its command line have. */
  given: z.array(z.string()),
});
export type ScriptJob = z.output<typeof scriptJobSchema>;

export interface ScriptRequest extends Pick<RunRequest, 'options' | 'partition' | 'demand' | 'warnings'> {
  job: Omit<ScriptJob, 'path'>;
  /** The options of the directives and the command line together. */
  allOptions: string[];
  /** What the script and its own options say, by the form's fields. */
  meaning: Resources;
  /** A file with a line of arguments for each task, from the folder of the submission. */
  argumentFile?: string;
}

/** `batch.from` is absolute. `changes` are what the form or a retry sets over the script's own. */
export type ScriptReader = (
  script: string,
  batch: BatchScript & { from: string },
  changes: RunResources,
) => ScriptRequest;

export interface ScriptSubmission {
  /** Unique, so that it can be found again after a lost reply. */
  token: string;
  folder: string;
  /** The file to submit. */
  path: string;
  script: string;
  job: ScriptJob;
  options: string[];
  args: string[];
  /** The tasks to run, which may be some of the array's. `line` is a task's own arguments, as shell text. */
  tasks: { id: string; line: string | undefined }[] | null;
  /** A shell script that samples a job, given its pid, its node and its task; null for no sampling. */
  recorder: string | null;
}

/** How a job was submitted, as far as that can still be learnt. */
export interface Original {
  script: string;
  batch: BatchScript;
}

export interface ScriptDialect {
  /** Whether some of an array's tasks can go again in one submission. If not, each goes alone. */
  sendsParts: boolean;
  /** The files of the submission, among them `intent`, which submits it, and maybe `tasks` and `select.sh`. */
  files(submission: ScriptSubmission): Record<string, string>;
  /** For a job that has started. */
  logPaths(job: Job, known: ScriptJob): Record<LogStream, string>;
}
