import { quote, words } from '../../platform/connection/quote';
import { allOf, type Shell } from '../../platform/connection/shell';
import { chunks } from '../../contract/common';
import type { Job, JobAction, JobChanges } from '../../contract/jobs';
import { ACTION_LABELS } from '../scheduler';
import { runSlurm } from './command';

/** Keeps each argument list far below the system's limit. */
const IDS_PER_COMMAND = 500;

/** Tasks of one array go as `80_[1,2,5]`, which is one request to the controller. */
function compactIds(jobs: Job[]): string[] {
  const plain: string[] = [];
  const arrays = new Map<string, string[]>();
  for (const { id, arrayId, arrayIndex } of jobs) {
    if (arrayId === null || arrayIndex === null) plain.push(id);
    else arrays.set(arrayId, [...(arrays.get(arrayId) ?? []), arrayIndex]);
  }
  return [...plain, ...[...arrays].map(([arrayId, indices]) => `${arrayId}_[${indices.join(',')}]`)];
}

function scontrolLines(verb: string, jobs: Job[]): string[] {
  return chunks(jobs, IDS_PER_COMMAND).map((chunk) => `scontrol ${verb} ${quote(compactIds(chunk).join(','))}`);
}

function cancelLines(jobs: Job[], wholeArrays: Set<string>): string[] {
  const singles = jobs.filter(({ arrayId }) => arrayId === null || !wholeArrays.has(arrayId));
  // A task cancelled while still folded into its array leaves no trace. Holding it first gives it a record.
  const folded = singles.filter(({ arrayId, rawId }) => arrayId !== null && rawId === null);
  return [
    ...scontrolLines('uhold', folded).map((line) => `${line} 2>/dev/null || :`),
    ...chunks([...wholeArrays], IDS_PER_COMMAND).map((ids) => `scancel ${words(ids)}`),
    ...chunks(singles, IDS_PER_COMMAND).map((chunk) => `scancel ${words(compactIds(chunk))}`),
  ];
}

/** Slurm acts on a heterogeneous job as a whole, but for the cancelling of a part that runs. */
function withPartsJoined(action: JobAction, jobs: Job[]): Job[] {
  const idOf = ({ id, state }: Job): string =>
    action === 'cancel' && state === 'running' ? id : id.replace(/\+.*/, '');
  return [...new Map(jobs.map((job) => [idOf(job), { ...job, id: idOf(job) }])).values()];
}

export async function act(shell: Shell, action: JobAction, given: Job[], wholeArrays: Set<string>): Promise<void> {
  const jobs = withPartsJoined(action, given);
  // "uhold" can be undone by the job's owner even if an operator asks for it.
  const lines =
    action === 'cancel' ? cancelLines(jobs, wholeArrays) : scontrolLines(action === 'hold' ? 'uhold' : action, jobs);
  await runSlurm(shell, { label: ACTION_LABELS[action], script: allOf(lines) });
}

export async function edit(
  shell: Shell,
  jobs: Job[],
  { name, partition, timeLimitSeconds }: JobChanges,
): Promise<void> {
  const settings = [
    ...(partition === undefined ? [] : [`Partition=${partition}`]),
    ...(timeLimitSeconds === undefined ? [] : [`TimeLimit=${Math.ceil(timeLimitSeconds / 60)}`]),
    ...(name === undefined ? [] : [`JobName=${name}`]),
  ];
  const lines = chunks(jobs, IDS_PER_COMMAND)
    .flatMap(compactIds)
    .map((id) => `scontrol update ${words([`JobId=${id}`, ...settings])}`);
  await runSlurm(shell, { label: 'Changing the job', script: allOf(lines) });
}
