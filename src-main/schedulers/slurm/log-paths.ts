import { posix } from 'node:path';
import { quote } from '../../platform/connection/quote';
import type { Job, JobFields, LogStream } from '../../contract/jobs';
import { failure } from '../../contract/common';
import { settingsOfJob } from './records';

const NOT_AN_ARRAY_TASK = '4294967294';
const PATTERN = /%(\d*)([%AabJjNnrSstux])/g;

const widthOf = (digits: string): number => Math.min(Number(digits), 10);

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
    (_, width: string, key: string) => texts[key] ?? (numbers[key] ?? '').padStart(widthOf(width), '0'),
  );
}

/** The same pattern as a shell word, for the wrapper to expand inside the job. */
export function patternAsWord(pattern: string, runName: string, taskId: string | null): string {
  if (/^none$/i.test(pattern)) return '/dev/null';
  if (pattern.includes('\\')) return quote(pattern.replaceAll('\\', ''));
  const task = taskId ?? NOT_AN_ARRAY_TASK;
  const known: Record<string, string> = { a: task, b: task.slice(-1), n: '0', t: '0' };
  const numbers: Record<string, string> = { A: '${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}', r: '$jd_restarts' };
  const texts: Record<string, string> = {
    '%': '%',
    N: '"$(jd_log_node)"',
    S: '"${SLURM_JOB_SLUID:-$SLURM_JOB_ID}"',
    s: 'batch',
    u: '"$(id -un)"',
    x: quote(runName),
  };
  const wordFor = (part: string): string => {
    const [, digits = '', key] = new RegExp(`^${PATTERN.source}$`).exec(part) ?? [];
    if (key === undefined) return quote(part);
    const [value, width] = [known[key], widthOf(digits)];
    if (value !== undefined) return quote(value.padStart(width, '0'));
    return texts[key] ?? `"$(printf %0${width || 1}d "${numbers[key] ?? '$SLURM_JOB_ID'}")"`;
  };
  return pattern
    .split(/(%\d*[%AabJjNnrSstux])/)
    .filter(Boolean)
    .map(wordFor)
    .join('');
}

const codesIn = (pattern: string): string =>
  pattern.includes('\\') ? '' : [...pattern.matchAll(PATTERN)].map(([, , key]) => key).join('');
/** Whether a pattern comes out differently for each task of an array, and for each submission. */
export const namesTask = (pattern: string): boolean =>
  /[aJjS]/.test(codesIn(pattern)) || /^(\/dev\/null|none)$/i.test(pattern);
export const namesJob = (pattern: string): boolean => /[AJjS]/.test(codesIn(pattern)) || pattern === '/dev/null';

export const defaultLog = (isArray: boolean): string => (isArray ? 'slurm-%A_%a.out' : 'slurm-%j.out');

export function logPathsAt(
  logs: Record<LogStream, string>,
  workdir: string,
  job: Job,
  sluid = '',
): Record<LogStream, string> {
  const absolute = (pattern: string): string => {
    const path = expandPattern(pattern.replace(NOT_AN_ARRAY_TASK, '%a'), job, sluid);
    if (posix.isAbsolute(path)) return path;
    if (workdir) return posix.join(workdir, path);
    throw failure(`Slurm does not say where job ${job.id} ran.`, { hint: 'Accounting can be some seconds behind.' });
  };
  return { stdout: absolute(logs.stdout), stderr: absolute(logs.stderr) };
}

/** Where a job's logs are, if the fields that scontrol or sacct gave say so. */
export function logPathsIn(fields: JobFields, job: Job): Record<LogStream, string> | null {
  const field = settingsOfJob(fields);
  // The queue's default name is not kept, so a job that was seen there without a name has that one.
  const stdout = field('StdOut') || (job.fields.WorkDir && defaultLog(job.arrayId !== null));
  return stdout
    ? logPathsAt({ stdout, stderr: field('StdErr') || stdout }, field('WorkDir'), job, field('SLUID'))
    : null;
}
