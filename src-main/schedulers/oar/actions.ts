import { setTimeout as delay } from 'node:timers/promises';
import type { Shell } from '../../connection/shell';
import type { Job, JobAction } from '../../contract/jobs';
import { ACTION_LABELS } from '../scheduler';
import { chunks } from '../../contract/lists';
import { runForJson, runOar } from './command';

const IDS_PER_COMMAND = 500;
const PAUSES_MS = [300, 500, 700, 1000, 1500, 2000, 3000, 4000];
const ENDED = ['Terminated', 'Error'];

/** Each command only registers a request. `isDone` tells from a job's state that it was carried out. */
const REQUESTS: Record<Exclude<JobAction, 'requeue'>, { command: string; isDone: (state: unknown) => boolean }> = {
  cancel: { command: 'oardel', isDone: (state) => ENDED.includes(String(state)) },
  hold: { command: 'oarhold', isDone: (state) => state !== 'Waiting' },
  release: { command: 'oarresume', isDone: (state) => state !== 'Hold' },
  checkpoint: { command: 'oardel -c', isDone: () => true },
};

async function runAll(shell: Shell, label: string, lines: string[]): Promise<void> {
  const script = ['status=0', ...lines.map((line) => `${line} </dev/null || status=$?`), 'exit $status'].join('\n');
  await runOar(shell, { label, script, timeoutSeconds: 600 });
}

async function request(shell: Shell, action: keyof typeof REQUESTS, jobs: Job[]): Promise<void> {
  const { command, isDone } = REQUESTS[action];
  // Last first, so that no job starts because the one that it waited for has gone.
  const ids = jobs.map(({ id }) => Number(id)).sort((a, b) => b - a);
  await runAll(
    shell,
    ACTION_LABELS[action],
    chunks(ids, IDS_PER_COMMAND).map((some) => `${command} ${some.join(' ')}`),
  );
  const watched = ids
    .slice(-IDS_PER_COMMAND)
    .map((id) => `-j ${id}`)
    .join(' ');
  for (const pause of action === 'checkpoint' || ids.length === 0 ? [] : PAUSES_MS) {
    await delay(pause);
    const [states = {}] = await runForJson(shell, ACTION_LABELS[action], [`oarstat -J -s ${watched}`]);
    if (Object.values(states).every(isDone)) return;
  }
}

/** Waits some seconds for the result, so that the next listing shows it. Only a job that has ended can be resubmitted. */
export async function act(shell: Shell, action: JobAction, jobs: Job[]): Promise<void> {
  if (action !== 'requeue') return request(shell, action, jobs);
  await request(
    shell,
    'cancel',
    jobs.filter((job) => !job.ended),
  );
  await runAll(
    shell,
    ACTION_LABELS[action],
    jobs.map(({ id }) => `oarsub --resubmit ${Number(id)}`),
  );
}
