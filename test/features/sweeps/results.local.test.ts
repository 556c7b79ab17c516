import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openApp, scratch, writeIn } from '../../support/fixtures';
import { InProcessCli } from '../../support/in-process-cli';
import { ROOT } from '../../support/paths';
import { sweepTools } from '../../support/scheduler-suite';
import { AWAIT_GO } from '../../support/workloads';

function open() {
  const cli = new InProcessCli(scratch());
  const tools = sweepTools({ cli, cluster: 'local' });
  const finish = async (definition: object) => tools.wait((await tools.submit(definition)).id);
  return { cli, ...tools, finish };
}

test("a benchmark's tables join the parameters with no set-up, and outlast the folder", async () => {
  const { cli, finish } = open();
  const { id, directory } = await finish({
    script: `[ {tag} != bad ] && cat ${ROOT}test/fixtures/outputs/imb.txt && sleep 1`,
    parameters: { tag: ['=1+1', 'bad'] },
  });
  const rows = await cli.json('sweep', 'results', id);
  expect(rows.map(({ run, benchmark, bytes }) => [run, benchmark, bytes])).toEqual([
    ...[0, 4, 8, 16].map((bytes) => [0, 'Allreduce', bytes]),
    [0, 'Barrier', null],
    [1, null, null],
  ]);
  expect(rows[1]).toMatchObject({
    tag: '=1+1',
    processes: 2,
    t_avg_usec: expect.any(Number),
    state: 'completed',
    runSeconds: expect.any(Number),
    peakMemoryBytes: expect.any(Number),
  });
  expect((await cli.run('sweep', 'results', id, '--csv')).stdout).toMatch(
    /^run,tag,benchmark,processes,bytes,.*\n0,'=1\+1,Allreduce,2,0,/,
  );

  expect((await cli.json('sweep', 'size', id)).bytes).toBeGreaterThan(0);
  rmSync(directory, { recursive: true });
  const { status, stdout, stderr } = await cli.run('sweep', 'results', id, '--json');
  expect([status, JSON.parse(stdout), stderr]).toEqual([0, rows, expect.stringContaining('fetched earlier')]);
  await cli.json('sweep', 'delete', id, '--yes');
  expect([await cli.json('sweep', 'list'), readdirSync(`${cli.home}/results`)]).toEqual([[], []]);
});

test('a value that is printed many times is read while it grows, and reduced', async () => {
  const { cli, submit, go, wait } = open();
  const { id: sweep, runs } = await submit({
    script: `printf 'step=1 loss=4\\nstep=2 loss=1\\nstep=3 loss=2'; ${AWAIT_GO}; printf .5`,
  });
  const { api } = await openApp({ home: cli.home });
  const losses = async () => {
    await api.refreshSweep({ sweep });
    const { columns, rows } = await api.readResults({ sweep, reduce: 'all' });
    return rows.map((row) => row[columns.findIndex(({ name }) => name === 'loss')]);
  };
  await expect.poll(losses).toEqual([4, 1]);
  go(runs[0]);
  await wait(sweep);
  expect(await losses()).toEqual([4, 1, 2.5]);
  const reduced = async (...options: string[]) =>
    (await cli.json('sweep', 'results', sweep, ...options)).map(({ loss }) => loss);
  expect([await reduced(), await reduced('--reduce', 'min'), await reduced('--reduce', 'max')]).toEqual([
    [2.5],
    [1],
    [4],
  ]);
});

test("a result file is found in the run's folder or its working folder, and files are fetched by pattern", async () => {
  const { cli, finish } = open();
  const workdir = scratch();
  const { id } = await finish({
    script: `printf 'epoch;acc\\r\\n1;0.5\\r\\n2;0.{repeat}7\\r\\n' >out-{index}.csv; mkdir -p {run_dir}/a/b; echo {v} >{run_dir}/a/b/x.png; : >{data_dir}{index}.bin`,
    parameters: { v: ['../a b', '.._a b'] },
    constants: { unused: '{data_dir}x' },
    workdir,
    results: { file: 'out-{index}.csv' },
  });
  expect((await cli.json('sweep', 'results', id)).map(({ run, epoch, acc }) => [run, epoch, acc])).toEqual([
    [0, 1, 0.5],
    [0, 2, 0.07],
    [1, 1, 0.5],
    [1, 2, 0.07],
  ]);
  const fetched = async (pattern: string) => {
    const to = scratch();
    await cli.json('sweep', 'fetch', id, pattern, '--to', to, '--runs', '1');
    return readdirSync(to, { recursive: true }).at(-1);
  };
  expect(await Promise.all(['**/*.png', 'a', 'out-{index}.*', '{data_dir}{index}.bin'].map(fetched))).toEqual(
    ['a/b/x.png', 'a/b/x.png', 'out-1.csv', '1.bin'].map((path) => `v=.._a_b,run=1/${path}`),
  );
  // Without a placeholder, no file of the shared working folder is a run's own.
  for (const pattern of ['$(touch x)*.txt', '*.csv'])
    expect(await cli.run('sweep', 'fetch', id, pattern, '--to', scratch())).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('No file of any run matches'),
    });
});

test('a pattern that runs away is stopped, and another can be chosen afterwards', async () => {
  const { cli, finish } = open();
  const { id } = await finish({
    script: `echo ${'a'.repeat(60)}b took 12 s`,
    results: { format: 'regex', pattern: '^(a+)+$' },
  });
  expect(await cli.run('sweep', 'results', id)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('was stopped'),
  });
  await cli.json('sweep', 'results', id, '--pattern', 'took (?P<seconds>\\d+)');
  expect(await cli.json('sweep', 'results', id)).toMatchObject([{ seconds: 12 }]);
});

test('each attempt records the commit of the code that it ran in', async () => {
  const { cli, finish, wait } = open();
  const code = scratch();
  const git = (...args: string[]) =>
    execFileSync('git', ['-C', code, '-c', 'user.name=t', '-c', 'user.email=t@example.org', ...args], {
      encoding: 'utf8',
    }).trim();
  writeIn(code, 'run.sh', 'exit 1');
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'first');
  const { id: sweep } = await finish({ script: `cd "${code}"\nsh run.sh` });
  writeIn(code, 'run.sh', 'exit 0');
  await cli.json('sweep', 'retry', sweep);
  await wait(sweep);
  const hash = git('rev-parse', 'HEAD');
  expect(await (await openApp({ home: cli.home })).api.listAttempts({ sweep, run: 0 })).toMatchObject([
    { exitCode: 1, commit: { hash, dirty: false } },
    { exitCode: 0, commit: { hash, dirty: true } },
  ]);
});

test('a set-up is used by its name, and deleting asks first and spares a sweep that runs', async () => {
  const { cli, submit, until, go, wait } = open();
  await (await openApp({ home: cli.home })).api.saveSetup({ cluster: 'local', name: 'my tools', lines: 'TOOL=ready' });
  const { id, runs, directory } = await submit({ script: `echo $TOOL; ${AWAIT_GO}`, setup: 'my tools' });
  await until(id, ['running']);
  expect(await cli.run('sweep', 'delete', id, '--yes')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Cancel it first'),
  });
  go(runs[0]);
  await wait(id);
  expect(await cli.run('sweep', 'delete', id)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/KiB in .*\n.*--yes/),
  });
  expect(readFileSync(`${runs[0].directory}/stdout.log`, 'utf8')).toBe('ready\n');
  await cli.json('sweep', 'delete', id, '--yes');
  expect(existsSync(directory)).toBe(false);
});

test('once another file is read, a run without it has no value, and the objective is kept', async () => {
  const { cli, finish } = open();
  const script = `echo acc=0.9{n}; [ {n} = 2 ] || echo '{"acc": 0.5}' >test.json`;
  const { id: sweep } = await finish({ script, parameters: { n: [1, 2] }, objective: { minimize: 'acc' } });
  expect(await cli.json('sweep', 'results', sweep)).toMatchObject([{ acc: 0.91 }, { acc: 0.92 }]);
  const { stdout, stderr } = await cli.run('sweep', 'results', sweep, '--file', 'test.json', '--json');
  expect([JSON.parse(stdout), stderr]).toMatchObject([
    [{ acc: 0.5 }, { acc: null }],
    expect.stringContaining('run 1 was not found'),
  ]);
  await (await openApp({ home: cli.home })).api.setObjective({ sweep, objective: { maximize: 'acc' } });
  const { api } = await openApp({ home: cli.home });
  expect((await api.getDefinition({ sweep })).objective).toEqual({ maximize: 'acc' });
});

test("what the login shell prints is no result, a login that never gets to the script is a failure, and Python's output is not held back", async () => {
  const { cli, finish } = open();
  const home = scratch();
  writeIn(home, '.bash_profile', 'echo used=95; echo quota=3 >&2; [ $JOBDECK_RUN_INDEX = 0 ] || exec true');
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const script = `/usr/bin/python3 -c 'import os; print("loss=0.5"); os._exit(0)'`;
  const { id, runs } = await finish({ script, repeats: 2 });
  expect(runs.map(({ state }) => state)).toEqual(['completed', 'failed']);
  const [row] = await cli.json('sweep', 'results', id);
  expect([row.loss, row.used, readFileSync(`${runs[0].directory}/stderr.log`, 'utf8')]).toEqual([0.5, undefined, '']);
  expect(readFileSync(`${runs[1].directory}/stderr.log`, 'utf8')).toMatch(/used=95.*before the first line/s);
});
