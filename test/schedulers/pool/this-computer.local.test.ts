import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openApp, scratch, writeIn } from '../../support/fixtures';
import { repairSuite } from '../../support/repair-suite';
import { schedulerSuite } from '../../support/scheduler-suite';
import { AWAIT_GO } from '../../support/workloads';
import { open, textOf } from '../../support/this-computer';

function isAlive(pid: string) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', pid.trim()], { encoding: 'utf8' }).startsWith('Z');
  } catch {
    return false;
  }
}

schedulerSuite(open);
repairSuite(open);

test('a set number of jobs run at a time, across sweeps, and the number can change', async () => {
  const { submit, until, on, go } = await open({}, 1);
  const first = await submit({ script: AWAIT_GO, repeats: 2 });
  const second = await submit({ script: AWAIT_GO, repeats: 2 });
  await until(first.id, ['running', 'pending']);
  await on('resize', '3');
  await until(second.id, ['running', 'pending']);
  await on('resize', '0');
  for (const run of [...first.runs, ...second.runs]) go(run);
  await until(first.id, ['completed', 'completed']);
  await until(second.id, ['completed', 'pending']);
  await on('resize', '1');
  await until(second.id, ['completed', 'completed']);
});

test('jobs outlive the app, waiting ones included', async () => {
  const { cli, submit, go } = await open({}, 1);
  const server = await cli.serve('serve');
  const { runs } = await submit({ script: `${AWAIT_GO}; echo done`, repeats: 3 });
  server.child.kill('SIGKILL');
  runs.forEach(go);
  // Only files are read here, so nothing of Jobdeck's runs that could move the queue on.
  await expect.poll(() => runs.map((run) => textOf(run, 'stdout.log'))).toEqual(['done\n', 'done\n', 'done\n']);
});

test('a time limit ends the whole process tree, even what ignores TERM', async () => {
  const { submit, wait } = await open();
  const script = `sh -c 'trap "" TERM; echo $$ >pid; while :; do sleep 1; done' &\nwait`;
  const { runs } = await wait((await submit({ script, resources: { time: '2s' } })).id);
  expect(runs).toMatchObject([{ state: 'timeout' }]);
  await expect.poll(() => isAlive(textOf(runs[0], 'pid'))).toBe(false);
});

test('a requeued run keeps its log and counts its attempts', async () => {
  const { submit, on, wait, go } = await open();
  const { id, runs } = await submit({ script: `echo attempt; ${AWAIT_GO}` });
  await expect.poll(() => textOf(runs[0], 'stdout.log')).toBe('attempt\n');
  await on('requeue', runs[0].jobId);
  await expect.poll(() => textOf(runs[0], 'stdout.log')).toBe('attempt\nattempt\n');
  go(runs[0]);
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', attempts: 2 }]);
});

test('a job whose processes vanish, as in a restart, fails and frees its slot', async () => {
  const { cli, submit, until, go } = await open({}, 1);
  const { id, runs } = await submit({ script: `echo $PPID >wrapper; ${AWAIT_GO}`, repeats: 2 });
  await expect.poll(() => textOf(runs[0], 'wrapper')).not.toBe('');
  const [task] = readdirSync(`${cli.home}/queue/running`);
  for (const leader of [readFileSync(`${cli.home}/queue/running/${task}`, 'utf8'), textOf(runs[0], 'wrapper')])
    process.kill(-parseInt(leader, 10), 'SIGKILL');
  go(runs[1]);
  await until(id, ['node-failed', 'completed']);
});

test('a signal for the batch script reaches the script, whose exit code stays its own', async () => {
  const { submit, wait } = await open();
  const { id, runs } = await submit({ script: `trap 'echo saved; exit 7' USR1; echo $PPID >wrapper; ${AWAIT_GO}` });
  await expect.poll(() => textOf(runs[0], 'wrapper')).not.toBe('');
  process.kill(Number(textOf(runs[0], 'wrapper')), 'SIGUSR1');
  expect((await wait(id)).runs).toMatchObject([{ state: 'failed', exitCode: 7 }]);
  expect(textOf(runs[0], 'stdout.log')).toBe('saved\n');
});

test("a script's #! line is honoured, after the set-up", async () => {
  const { submit, wait } = await open();
  const script = `#!${process.execPath}\nconsole.log({n} * 2, process.env.FROM_SETUP)`;
  const { runs } = await wait((await submit({ script, setup: 'export FROM_SETUP=yes', parameters: { n: [21] } })).id);
  expect(textOf(runs[0], 'stdout.log')).toBe('42 yes\n');
});

test('"conda activate" works although ~/.bashrc stops early in a batch shell', async () => {
  const home = scratch();
  const block = '# >>> conda initialize >>>\nconda() { CONDA_DEFAULT_ENV=$2; }\n# <<< conda initialize <<<\n';
  writeIn(home, '.bashrc', `case $- in *i*) ;; *) return ;; esac\n${block}`);
  const { submit, wait } = await open({ HOME: home });
  const { runs } = await wait((await submit({ setup: 'conda activate ml', script: 'echo "$CONDA_DEFAULT_ENV"' })).id);
  expect(textOf(runs[0], 'stdout.log')).toBe('ml\n');
});

test('a run does not go on in an environment that failed to load', async () => {
  const { submit, wait } = await open({ HOME: scratch() });
  const { runs } = await wait((await submit({ setup: 'conda activate no-such-environment', script: 'echo ran' })).id);
  expect([runs[0].state, textOf(runs[0], 'stdout.log')]).toEqual(['failed', '']);
});

test('a missing working folder fails the run, and says so', async () => {
  const { submit, wait } = await open();
  const { runs, notices } = await wait((await submit({ script: 'echo ran', workdir: '/no/such/folder' })).id);
  expect(notices).toEqual([expect.stringContaining('/no/such/folder does not exist')]);
  expect(runs).toMatchObject([{ state: 'failed' }]);
  expect([textOf(runs[0], 'stdout.log'), textOf(runs[0], 'stderr.log')]).toEqual([
    '',
    expect.stringContaining('/no/such/folder'),
  ]);
});

test('the previewed script is the one that runs, and a second click queues nothing', async () => {
  const { api, home } = await openApp();
  const definition = { name: 'once', script: 'echo {time_stamp} {run_dir}', repeats: 2 };
  const { ticket, run } = await api.previewSweep({ cluster: 'local', definition, token: 'abc123', run: 1 });
  const other = await openApp({ home });
  const [first, ...again] = await Promise.all(
    [api, api, other.api].map((each) => each.submitSweep({ cluster: 'local', definition, ticket })),
  );
  expect(again.map(({ id }) => id)).toEqual([first.id, first.id]);
  expect(await api.readRunScript({ sweep: first.id, run: 1 })).toBe(run.script);
  expect((await api.queryJobs({ cluster: 'local', sinceSeconds: 600 })).jobs).toHaveLength(2);
});

test.runIf(process.platform === 'linux')(
  'memory that forked workers share counts once, and a short curve reaches its end',
  async () => {
    const { cli, submit, wait } = await open();
    const script = `python3 -c '
import os, time
held = b"x" * 200 * 2**20
for _ in range(4):
    if os.fork() == 0: break
time.sleep(5.5)'`;
    const [run] = (await wait((await submit({ script })).id)).runs;
    const [{ metrics }] = (await cli.json('telemetry', '-c', 'local', '--job', run.jobId, '--points', '99')).streams;
    expect(metrics.rssBytes.max / 2 ** 20).toBeGreaterThan(200);
    expect(metrics.rssBytes.max / 2 ** 20).toBeLessThan(240);
    expect(metrics.rssBytes.points.at(-1)[0]).toBeGreaterThan(4);
  },
);

test('messages call it "This computer"', async () => {
  const { on } = await open();
  expect((await on('explain', '99')).stderr).toContain('This computer knows no job 99');
});
