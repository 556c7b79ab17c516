import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { PoolLab, type PoolSetup } from '../lab/pool';
import { scratch } from './fixtures';
import { InProcessCli } from './in-process-cli';
import { sweepTools } from './scheduler-suite';

export const textIn = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

export const lives = (pid: string) => /^State:\s+[^Z]/m.test(textIn(`/proc/${pid.trim()}/status`));
export const runsOf = (events: { run: string }[]) => events.map(({ run }) => run).sort();
export const namesOf = ({ runs }) => runs.map(({ name }) => name).sort();

export const BOTH_FOLDERS = [
  { shared: true, folder: 'a shared folder' },
  { shared: false, folder: 'copies' },
];

/** The saved cluster "lab", whose first workers have these slots. */
export async function openPool(slots = [1, 1, 1], setup: PoolSetup = {}) {
  const lab = new PoolLab();
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(lab.describe());
    await lab.remove();
  });
  await lab.start(setup);
  const cli = new InProcessCli(scratch());
  await cli.json('cluster', 'add', 'lab', ...lab.options(slots));
  const target = { cli, cluster: 'lab' };
  const pool = (command: string, ...args: string[]) => cli.json('pool', command, '-c', 'lab', ...args);

  /** What the runs themselves have said, in order. */
  const events = (kind?: string) =>
    textIn(`${lab.board}/events`)
      .split('\n')
      .filter((line) => line && line.startsWith(kind ?? ''))
      .map((line) => line.split(' '))
      .map(([event, run, worker, at, gpu]) => ({ event, run, worker, at: Number(at), gpu }));

  return {
    ...target,
    ...sweepTools(target),
    lab,
    pool,
    events,
    /** A script that puts its start and its end on the board, with `work` between them. */
    logged: (work: string) => {
      const say = (event: string) =>
        `echo "${event} {job_name} $JOBDECK_POOL_WORKER $(date +%s.%N) $CUDA_VISIBLE_DEVICES$ROCR_VISIBLE_DEVICES" >>${lab.board}/events`;
      return `#!/bin/sh\n${say('start')}\n${work}\n${say('end')}`;
    },
    /** Shell that waits for `open`. */
    gate: (name = 'go') => `until [ -e ${lab.board}/${name} ]; do sleep 0.2; done`,
    open: (name = 'go') => writeFileSync(`${lab.board}/${name}`, ''),
    started: (count: number) => expect.poll(() => events('start').length).toBe(count),
    workers: async () => Object.fromEntries((await pool('status')).workers.slice(1).map((one) => [one.name, one])),
  };
}

/** The most runs that were under way at once, by their own clocks, at any start from `from` on. */
export function overlap(events: { event: string; at: number }[], from = 0) {
  let [now, most] = [0, 0];
  for (const { event, at } of events.toSorted((a, b) => a.at - b.at)) {
    now += event === 'start' ? 1 : -1;
    if (event === 'start' && at >= from) most = Math.max(most, now);
  }
  return most;
}

/** Its workers see nothing of the head's, and each has another login shell. */
export const openCopyingPool = (slots?: number[]) =>
  openPool(slots, { shared: false, accounts: ['bash', 'tcsh', 'fish'] });

export const linesIn = (path: string) => textIn(path).trim().split('\n').sort();
