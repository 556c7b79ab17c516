import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Cli } from './cli';
import { writeIn } from './fixtures';
import { AWAIT_GO } from './workloads';

export interface Target {
  cli: Cli;
  /** The name of a saved cluster that runs at least three jobs at once. */
  cluster: string;
}

export function sweepTools({ cli, cluster }: Target) {
  const file = (definition: object) =>
    writeIn(cli.home, 'sweep.json', JSON.stringify({ name: 'suite', ...definition }));
  const statesOf = async (id: string) => (await cli.json('sweep', 'status', id)).runs.map(({ state }) => state);
  return {
    file,
    statesOf,
    submit: (definition: object) => cli.json('sweep', 'submit', file(definition), '-c', cluster),
    on: (command: string, ...args: string[]) => cli.run(command, '-c', cluster, ...args),
    logOf: async (job: string) => (await cli.run('logs', '-c', cluster, job)).stdout,
    jobs: (...args: string[]) => cli.json('jobs', '-c', cluster, ...args),
    until: (id: string, states: string[]) => expect.poll(() => statesOf(id)).toEqual(states),
    // The labs share this machine's disk.
    go: (run: { directory: string }) => writeFileSync(`${run.directory}/go`, ''),
    async wait(id: string) {
      const { status, stdout } = await cli.run('sweep', 'wait', id, '--json');
      return { status, ...JSON.parse(stdout) };
    },
  };
}

/** What every scheduler must do, tried through the command line. */
export function schedulerSuite(open: () => Promise<Target>) {
  const start = async () => {
    const target = await open();
    return { ...target, ...sweepTools(target) };
  };

  test('a 3 x 2 sweep runs as one array, with a folder, logs and a true outcome per run', async () => {
    const { cli, cluster, file, submit, wait, on, jobs } = await start();
    const definition = {
      script: 'echo {word} "$GREETING" "$FROM_SETUP"; echo "code {code}" >&2; pwd >where; exit {code}',
      parameters: { word: ["it's", '$HOME *', '007'], code: { from: 0, to: 3, step: 3 } },
      env: { GREETING: 'hi there' },
      setup: 'FROM_SETUP=ready',
    };
    expect(await cli.json('sweep', 'plan', file(definition), '-c', cluster)).toMatchObject({
      submissions: 1,
      warnings: [],
      runs: { length: 6 },
    });
    const { id } = await submit(definition);
    const { status, counts, runs } = await wait(id);
    expect(status).toBe(1);
    expect(counts).toMatchObject({ completed: 3, failed: 3, running: 0, unsent: 0, 'node-failed': 0 });
    expect(runs[3]).toMatchObject({
      index: 3,
      parameters: { word: '$HOME *', code: '3' },
      state: 'failed',
      exitCode: 3,
      attempts: 1,
      nodes: [expect.any(String)],
    });
    for (const run of runs) expect(readFileSync(`${run.directory}/where`, 'utf8')).toBe(`${run.directory}\n`);
    expect((await on('logs', runs[3].jobId)).stdout).toBe('$HOME * hi there ready\n');
    expect((await on('logs', runs[3].jobId, '--stderr')).stdout).toBe('code 3\n');

    await expect
      .poll(async () => (await cli.json('explain', '-c', cluster, runs[3].jobId)).explanation)
      .toMatchObject({ summary: 'It exited with code 3.', errors: 'code 3' });

    const [arrayId] = runs[0].jobId.split('_');
    await expect.poll(() => jobs('-a', arrayId)).toMatchObject([{ id: arrayId, tasks: 6, state: 'failed' }]);
    expect((await jobs('-a', arrayId, '--expand')).map((job) => [job.id, job.exitCode])).toEqual(
      runs.map((run) => [run.jobId, run.exitCode]),
    );
    await expect.poll(() => jobs()).toEqual([]);
    expect(await cli.json('sweep', 'list')).toMatchObject([{ id, counts }]);
  });

  test('a search adds runs as others end, and prunes a hopeless one and one that has diverged', async () => {
    const { cli, submit, wait } = await start();
    const { id } = await submit({
      script: `case {index} in
  3) echo epoch=1 loss=9; echo epoch=2 loss=8; trap 'exit 0' TERM; sleep 200 & wait ;;
  4) echo epoch=1 loss=nan; sleep 200 ;;
  *) for epoch in 1 2 3; do echo epoch=$epoch loss={x}; done ;;
esac`,
      parameters: { x: { uniform: [0, 1] } },
      objective: { minimize: 'loss' },
      search: { method: 'tpe', runs: 5, parallel: 3 },
      earlyStop: { method: 'median', step: 'epoch', after: 2 },
      telemetry: false,
    });
    const { status, counts, runs } = await wait(id);
    expect([status, counts.completed, runs[3].reason, runs[4].reason]).toEqual([
      ...[0, 3, expect.stringContaining('By epoch 2, its best loss was 8, and the median of 3')],
      'Its loss became NaN',
    ]);
    expect((await cli.json('sweep', 'retry', id)).counts).toMatchObject({ completed: 3, pruned: 2 });
    const curve = (await cli.json('sweep', 'results', id, '--reduce', 'all')).filter(({ run }) => run === 3);
    expect(curve).toMatchObject([{ loss: 9, state: 'pruned' }, { loss: 8 }]);
  });

  test('a log is followed until its job ends, and escapes never reach the terminal', async () => {
    const { cli, cluster, submit, go, wait } = await start();
    const { id, runs } = await submit({ script: `printf 'one\\033[2J\\n'; ${AWAIT_GO}; echo two` });
    const follower = cli.start('logs', '-c', cluster, runs[0].jobId, '--follow');
    await expect.poll(() => follower.seen.stdout).toBe('one\n');
    go(runs[0]);
    expect(await follower.done).toMatchObject({ status: 0, stdout: 'one\ntwo\n' });
    expect((await wait(id)).status).toBe(0);
  });

  test('hold, release and cancel act on just the named tasks', async () => {
    const { cli, submit, until, on, jobs, go, wait } = await start();
    const { id, runs } = await submit({ script: AWAIT_GO, repeats: 4, maxConcurrent: 1 });
    const ids = runs.map(({ jobId }) => jobId);
    await until(id, ['running', 'pending', 'pending', 'pending']);
    const rows = await jobs();
    expect([rows[0].state, rows.reduce((sum, { tasks }) => sum + tasks, 0)]).toEqual(['running', 4]);
    expect(await on('hold', ids[0])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('only a waiting job can be held'),
    });
    expect((await on('hold', ids[1])).status).toBe(0);
    await until(id, ['running', 'held', 'pending', 'pending']);
    expect((await on('explain', ids[1])).stdout).toMatch(/held.* it when it should start/);
    expect((await on('cancel', ids[2].replace(/_(\d+)/, '_[$1]'))).status).toBe(0);
    expect(await jobs('-j', ids[2])).toMatchObject([{ id: ids[2], state: 'cancelled', attempts: 0 }]);
    go(runs[0]);
    // Whether the last overtakes the held one depends on how the scheduler keeps the limit.
    const isOpen = expect.stringMatching(/^(pending|running)$/);
    await until(id, ['completed', 'held', 'cancelled', isOpen]);
    expect((await on('release', ids[1])).status).toBe(0);
    await until(id, ['completed', isOpen, 'cancelled', isOpen]);
    await cli.json('sweep', 'cancel', id);
    expect(await wait(id)).toMatchObject({ status: 1, counts: { completed: 1, cancelled: 3 } });
    await expect.poll(() => jobs()).toEqual([]);
  });

  test('a run that is cancelled from outside is not completed, even if it exits 0', async () => {
    const { submit, on, wait, logOf } = await start();
    const { id, runs } = await submit({ script: `trap 'exit 0' TERM; echo up; ${AWAIT_GO}` });
    await expect.poll(() => logOf(runs[0].jobId)).toBe('up\n');
    await on('cancel', runs[0].jobId);
    expect((await wait(id)).runs).toMatchObject([{ state: 'cancelled' }]);
  });

  test('a node shows what a job holds of it', async () => {
    const { cli, cluster, submit, until, jobs } = await start();
    await until((await submit({ script: AWAIT_GO })).id, ['running']);
    const [{ nodes, properties }] = await jobs('-p', 'host');
    expect(properties).toEqual({ host: nodes });
    const busy = (await cli.json('nodes', '-c', cluster)).filter(({ cpus }) => cpus.used > 0);
    expect(busy).toMatchObject([{ name: nodes[0], available: true, cpus: { used: 1 } }]);
  });

  test('an unknown job is named', async () => {
    const { on } = await start();
    for (const command of [['cancel'], ['logs'], ['jobs', '-j'], ['telemetry', '--job']]) {
      expect(await on(command[0], ...command.slice(1), '987654')).toMatchObject({
        status: 1,
        stdout: '',
        stderr: expect.stringContaining('knows no job 987654'),
      });
    }
  });

  test('a limit on concurrent runs holds across arrays', async () => {
    const { submit, wait } = await start();
    const script = 'mkdir {data_dir}lock || exit 9; sleep 1; rmdir {data_dir}lock';
    const { id } = await submit({
      script,
      parameters: { minutes: [5, 6] },
      repeats: 2,
      resources: { time: '{minutes}' },
      maxConcurrent: 1,
    });
    const { counts, runs } = await wait(id);
    expect(counts).toMatchObject({ completed: 4 });
    expect(new Set(runs.map(({ jobId }) => jobId.split('_')[0])).size).toBeGreaterThan(1);
  });
}
