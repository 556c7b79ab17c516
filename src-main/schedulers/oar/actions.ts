import { setTimeout as delay } from 'node:timers/promises';
import { abridged, allOf, type Shell } from '../../platform/connection/shell';
import type { Job, JobAction } from '../../contract/jobs';
import { ACTION_LABELS } from '../scheduler';
import { chunks, failure, JobdeckError, toProblem } from '../../contract/common';
import { runForJson, runOar, sqlAmong } from './command';

const IDS_PER_COMMAND = 500;
const PAUSES_MS = [300, 500, 700, 1000, 1500, 2000, 3000, 4000];
/** For a step that the next one depends on. */
const PATIENT_PAUSES_MS = [...PAUSES_MS, ...Array<number>(9).fill(5000)];
const ENDED = ['Terminated', 'Error'];

const idsOf = (jobs: Job[]): number[] => jobs.map(({ id }) => Number(id));

/** Each command only registers a request. `isDone` tells from a job's state that it was carried out. */
const REQUESTS: Record<Exclude<JobAction, 'requeue'>, { command: string; isDone: (state: unknown) => boolean }> = {
  cancel: { command: 'oardel', isDone: (state) => ENDED.includes(String(state)) },
  hold: { command: 'oarhold', isDone: (state) => state !== 'Waiting' },
  release: { command: 'oarresume', isDone: (state) => state !== 'Hold' },
  checkpoint: { command: 'oardel -c', isDone: () => true },
};

async function runAll(shell: Shell, label: string, lines: string[]): Promise<void> {
  await runOar(shell, { label, script: allOf(lines), timeoutSeconds: 600 });
}

/** Gives whether it was seen to be carried out. */
async function request(
  shell: Shell,
  action: keyof typeof REQUESTS,
  given: number[],
  pauses = PAUSES_MS,
): Promise<boolean> {
  if (given.length === 0) return true;
  const { command, isDone } = REQUESTS[action];
  // Last first, so that no job starts because the one that it waited for has gone.
  const ids = [...given].sort((a, b) => b - a);
  await runAll(
    shell,
    ACTION_LABELS[action],
    chunks(ids, IDS_PER_COMMAND).map((some) => `${command} ${some.join(' ')}`),
  );
  const watched = ids
    .slice(-IDS_PER_COMMAND)
    .map((id) => `-j ${id}`)
    .join(' ');
  for (const pause of action === 'checkpoint' ? [] : pauses) {
    await delay(pause);
    const [states = {}] = await runForJson(shell, ACTION_LABELS[action], [`oarstat -J -s ${watched}`]);
    if (Object.values(states).every(isDone)) return true;
  }
  return false;
}

/** The user's jobs that wait for any of these. */
async function dependentsOf(shell: Shell, ids: number[]): Promise<number[]> {
  const lines = chunks(ids, IDS_PER_COMMAND).map((some) => {
    const waiting = `SELECT job_id FROM job_dependencies WHERE ${sqlAmong('job_id_required', some)}`;
    return `oarstat -J --sql "state = 'Waiting' AND job_user = '$(id -un)' AND job_id IN (${waiting})"`;
  });
  const replies = await runForJson(shell, ACTION_LABELS.requeue, lines);
  return [...new Set(replies.flatMap((reply) => Object.keys(reply).map(Number)))];
}

/**
 * Only a job that has ended can be resubmitted. OAR then makes those that waited for it wait for the new one, but they
 * would start in between, so they are held for that time.
 */
async function requeue(shell: Shell, jobs: Job[]): Promise<void> {
  const live = idsOf(jobs.filter((job) => !job.ended));
  const dependents = await dependentsOf(shell, live);
  try {
    if (!(await request(shell, 'hold', dependents, PATIENT_PAUSES_MS)))
      throw failure('OAR has not held the jobs that wait for this one, so nothing was resubmitted.');
  } catch (error) {
    await request(shell, 'release', dependents).catch(() => undefined);
    throw error;
  }
  try {
    await request(shell, 'cancel', live, PATIENT_PAUSES_MS);
    await runAll(
      shell,
      ACTION_LABELS.requeue,
      idsOf(jobs).map((id) => `oarsub --resubmit ${id}`),
    );
    await request(shell, 'release', dependents);
  } catch (error) {
    if (dependents.length === 0) throw error;
    const hint = `The jobs that waited for it stay held. Resume them once it is resubmitted: ${abridged(dependents.join(' '), 200)}`;
    throw JobdeckError.from({ ...toProblem(error), hint });
  }
}

/** Waits some seconds for the result, so that the next listing shows it. */
export async function act(shell: Shell, action: JobAction, jobs: Job[]): Promise<void> {
  if (action === 'requeue') await requeue(shell, jobs);
  else await request(shell, action, idsOf(jobs));
}
