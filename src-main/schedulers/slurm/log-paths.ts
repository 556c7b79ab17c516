import { posix } from 'node:path';
import { quote } from '../../connection/quote';
import type { Job, JobFields, LogStream } from '../../contract/jobs';
import { failure } from '../../contract/problem';
import { settingsOfJob } from './records';

const NOT_AN_ARRAY_TASK = '4294967294';
const PATTERN = /%(\d*)([%AabJjNnrSstux])/g;

/** Fills in a file name pattern as Slurm does for a batch script. */
function expandPattern(pattern: string, job: Job, sluid: string): string {
  if (pattern.includes('\\')) return pattern.replaceAll('\\', '');
  const jobId = job.rawId ?? job.arrayId ?? job.id;
  const numbers: Record<string, string> = {
    A: job.arrayId ?? jobId,
    a: job.arrayIndex ?? NOT_AN_ARRAY_TASK,
    b: (job.arrayIndex ?? NOT_AN_ARRAY_TASK).slice(-1),
    J: jobId,
    j: jobId,
    n: '0',
    r: String(job.restarts),
    t: '0',
  };
  const texts: Record<string, string> = {
    '%': '%',
    N: job.nodes[0] ?? '%N',
    S: sluid || '%S',
    s: 'batch',
    u: job.user ?? '',
    x: job.name,
  };
  return pattern.replace(
    PATTERN,
    (_, width: string, key: string) => texts[key] ?? (numbers[key] ?? '').padStart(Number(width), '0'),
  );
}

/** The same pattern as a shell word, for the wrapper to expand inside the job. */
export function patternAsWord(pattern: string, runName: string): string {
  const numbers: Record<string, string> = {
    A: '$SLURM_ARRAY_JOB_ID',
    a: '$SLURM_ARRAY_TASK_ID',
    b: '$((SLURM_ARRAY_TASK_ID % 10))',
    r: '$jd_restarts',
    J: '$SLURM_JOB_ID',
    j: '$SLURM_JOB_ID',
  };
  const texts: Record<string, string> = {
    '%': '%',
    N: '"$jd_node"',
    S: '"${SLURM_JOB_SLUID:-$SLURM_JOB_ID}"',
    s: 'batch',
    u: '"$USER"',
    x: quote(runName),
  };
  const wordFor = (part: string): string => {
    const [, width = '', key] = new RegExp(`^${PATTERN.source}$`).exec(part) ?? [];
    if (key === undefined) return quote(part);
    return texts[key] ?? `"$(printf %0${width || 1}d "${numbers[key] ?? 0}")"`;
  };
  return pattern
    .split(/(%\d*[%AabJjNnrSstux])/)
    .filter(Boolean)
    .map(wordFor)
    .join('');
}

/** Accounting before 24.05 has no log paths, but from 21.08 it has the command line, without its quoting. */
function optionIn(submitLine: string, short: string, long: string): string | undefined {
  return new RegExp(` (?:-${short} ?|--${long}[= ])(\\S+)`).exec(submitLine)?.[1];
}

/** Where a job's logs are, from the fields that scontrol or sacct gave. */
export function logPathsIn(fields: JobFields, job: Job): Record<LogStream, string> {
  const field = settingsOfJob(fields);
  const given = (name: string, short: string, long: string): string | undefined =>
    // The command line also holds the script's own arguments, so it counts only where Slurm names no log.
    field('StdOut')
      ? field(name).replace(NOT_AN_ARRAY_TASK, '%a') || undefined
      : optionIn(field('SubmitLine'), short, long);
  const stdout = given('StdOut', 'o', 'output') ?? (job.arrayId === null ? 'slurm-%j.out' : 'slurm-%A_%a.out');
  const stderr = given('StdErr', 'e', 'error') ?? stdout;
  const absolute = (pattern: string): string => {
    const path = expandPattern(pattern, job, field('SLUID'));
    if (posix.isAbsolute(path)) return path;
    if (field('WorkDir')) return posix.join(field('WorkDir'), path);
    throw failure(`Slurm does not say where job ${job.id} ran.`, { hint: 'Accounting can be some seconds behind.' });
  };
  return { stdout: absolute(stdout), stderr: absolute(stderr) };
}
