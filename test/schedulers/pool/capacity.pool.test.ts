import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { placeAmdSmi, placeNvidiaSmi } from '../../lab/gpu-tools';
import { Cli } from '../../support/cli';
import { scratch, writeIn } from '../../support/fixtures';
import { sweepTools } from '../../support/scheduler-suite';
import { CONDA_PREFIX, hasCondaPrograms, which } from '../../../scripts/tools.js';
import { openPool, overlap, textIn } from '../../support/pool-harness';

const now = () => Date.now() / 1000;

test("resizing mid-sweep: by the runs' own clocks, no worker runs more than its slots, across sweeps", async () => {
  const { cli, submit, on, events, logged, gate, open, started, wait, workers } = await openPool([1, 1]);
  const script = logged(`${gate()}; sleep 1`);
  const sweeps = [await submit({ name: 'a', script, repeats: 4 }), await submit({ name: 'b', script, repeats: 12 })];
  // It holds the profile as it is now, and must not bring that back.
  const waiter = cli.start('sweep', 'wait', sweeps[1].id);
  const on1 = () => events().filter(({ worker }) => worker === 'w1');
  await started(2);

  const grownAt = now();
  expect((await on('resize', 'w1', '4')).stdout).toBe('w1 runs 4 jobs at a time.\n');
  await started(5);
  await on('resize', 'w1', '2');
  await on('resize', 'w2', '0');
  const shrunkAt = now();
  expect(await workers()).toMatchObject({ w1: { running: 4, slots: 2 }, w2: { running: 1, state: 'draining' } });
  open();
  for (const { id } of sweeps) expect((await wait(id)).status).toBe(0);
  expect((await waiter.done).status).toBe(0);

  expect(overlap(on1().filter(({ at }) => at < grownAt))).toBe(1);
  expect([overlap(on1()), overlap(on1(), shrunkAt)]).toEqual([4, 2]);
  expect(events('start').filter(({ worker }) => worker === 'w2')).toHaveLength(1);
  expect([events('end').length, new Set(events('end').map(({ run }) => run)).size]).toEqual([16, 16]);
  expect(await cli.json('nodes', '-c', 'lab')).toMatchObject([
    { name: 'w1', available: true, cpus: { total: 2, used: 0 } },
    { name: 'w2', available: false, cpus: { total: 0, used: 0 } },
  ]);
});

test('workers join and leave mid-sweep, and the head can take runs too', async () => {
  const { submit, on, pool, logged, gate, open, started, wait, workers } = await openPool([1]);
  const { id } = await submit({ script: logged(gate()), repeats: 6 });
  await started(1);
  await pool('add', 'w2', '2');
  await started(3);
  await on('resize', 'head', '1');
  await started(4);
  await pool('remove', 'w1');
  expect(await workers()).toMatchObject({ w1: { state: 'leaving', running: 1 }, w2: { running: 2 } });
  open();
  const { status, runs } = await wait(id);
  const [{ name: head }] = (await pool('status')).workers;
  expect([status, ...runs.slice(0, 4).map(({ nodes }) => nodes[0])]).toEqual([0, 'w1', 'w2', 'w2', head]);
  expect(runs.slice(4).flatMap(({ nodes }) => nodes)).not.toContain('w1');
  await expect.poll(async () => Object.keys(await workers())).toEqual(['w2']);
});

test('a second computer sees the same pool, and its changes keep those of the first', async () => {
  const { lab, on, pool, workers } = await openPool([1, 1]);
  await on('resize', 'w1', '3');
  const other = new Cli(scratch());
  await other.json('cluster', 'add', 'lab', ...lab.options([]));
  await other.json('resize', '-c', 'lab', 'w2', '5');
  expect(await workers()).toMatchObject({ w1: { slots: 3 }, w2: { slots: 5 } });
  await Promise.all([on('resize', 'w1', '2'), pool('add', 'w3', '7')]);
  expect(await workers()).toMatchObject({ w1: { slots: 2 }, w2: { slots: 5 }, w3: { slots: 7 } });
});

test('a worker whose nvidia-smi fails is a worker without GPUs', async () => {
  const { lab, pool, workers } = await openPool([0]);
  lab.workers[1].write('nvidia-smi', '#!/bin/sh\necho No driver; exit 9\n', 0o755);
  lab.workers[1].write('bash/.bashrc', `PATH=${lab.workers[1].folder}:$PATH\n`);
  await pool('add', 'w2', '1');
  expect(await workers()).toMatchObject({ w2: { state: 'up', machine: { gpus: [] } } });
});

test('with a slot per GPU each run has its own, also after a resize, and is sampled there', async () => {
  const { cli, lab, submit, on, pool, events, logged, gate, open, started, wait } = await openPool([0]);
  const cards = [0, 1, 2].map((card) => ({ values: { name: 'NVIDIA A100', 'utilization.gpu': `${card + 1}0 %` } }));
  placeNvidiaSmi(lab.workers[1].folder, { cards });
  lab.workers[1].write('bash/.bashrc', `PATH=${lab.workers[1].folder}:$PATH\n`);
  const added = await cli.run('pool', 'add', '-c', 'lab', 'w2');
  expect(added.stdout).toMatch(
    /^w2 is \S+: \d+ cores?, [\d.]+ \w+, 3 × NVIDIA A100. It sees the work folder.\nIt has 3 slots/,
  );

  const { id } = await submit({ script: logged(`${gate()}; sleep 2`), repeats: 5 });
  await started(3);
  expect(
    events()
      .map(({ gpu }) => gpu)
      .sort(),
  ).toEqual(['0', '1', '2']);
  expect((await cli.json('nodes', '-c', 'lab'))[1].gpus).toEqual([{ model: 'NVIDIA A100', total: 3, used: 3 }]);
  await on('resize', 'w2', '1');
  open();
  const { runs } = await wait(id);
  expect(events('start').slice(3)).toMatchObject([{ gpu: '0' }, { gpu: '0' }]);
  const last = runs.find(({ name }) => name === events().find(({ gpu }) => gpu === '2').run);
  const { streams } = await cli.json('telemetry', '-c', 'lab', '--job', last.jobId);
  expect(streams.filter(({ kind }) => kind === 'gpu')).toMatchObject([
    { node: 'w2', metrics: { gpuPercent: { max: 30 } } },
  ]);

  await on('resize', 'w2', '2', '--no-gpu-each');
  await wait((await submit({ script: logged('') })).id);
  expect([events().at(-1).gpu, (await pool('status')).workers[2].assignsGpus]).toEqual(['', false]);
});

test('AMD GPUs are assigned in the same way', async () => {
  const { cli, lab, submit, events, logged, gate, open, started, wait } = await openPool([0]);
  placeAmdSmi(lab.workers[1].folder);
  lab.workers[1].write('bash/.bashrc', `PATH=${lab.workers[1].folder}:$PATH\nexport HIP_VISIBLE_DEVICES=2,5\n`);
  expect((await cli.run('pool', 'add', '-c', 'lab', 'w2')).stdout).toMatch(
    /2 × AMD Instinct MI300X\..*\nIt has 2 slots/,
  );
  const { id } = await submit({
    script: logged(`${gate()}; [ -z "\${HIP_VISIBLE_DEVICES+set}" ] || exit 1`),
    repeats: 2,
  });
  await started(2);
  open();
  expect([
    (await wait(id)).status,
    ...events('start')
      .map(({ gpu }) => gpu)
      .sort(),
  ]).toEqual([0, '2', '5']);
});

test('a paused worker starts nothing, and has its slots again when it is resumed from anywhere', async () => {
  const { lab, submit, on, pool, events, logged, gate, open, started, until, wait, workers } = await openPool([2]);
  await on('resize', 'head', '1');
  const { id } = await submit({ script: logged(gate('go-{index}')), repeats: 6 });
  await started(3);
  await pool('pause', 'w1');
  expect((await pool('pause', 'head')).workers).toMatchObject([
    { state: 'paused', slots: 1, running: 1 },
    { state: 'paused', slots: 2, running: 2 },
  ]);
  for (const run of [0, 1, 2]) open(`go-${run}`);
  await until(id, [...Array(3).fill('completed'), ...Array(3).fill('pending')]);
  expect(events('start')).toHaveLength(3);

  const other = new Cli(scratch());
  await other.json('cluster', 'add', 'lab', ...lab.options([]));
  await other.json('pool', 'resume', '-c', 'lab', 'w1');
  await started(5);
  expect(await workers()).toMatchObject({ w1: { state: 'up', slots: 2, running: 2 } });
  await pool('resume', 'head');
  await started(6);
  for (const run of [3, 4, 5]) open(`go-${run}`);
  expect((await wait(id)).status).toBe(0);
});

test('the check names a worker that lacks Perl, or rsync for its copies', async () => {
  const { cli, lab } = await openPool([1, 1, 1], { shared: [true, false, true] });
  for (const [index, tool] of ['perl', 'rsync', 'rsync'].entries()) {
    const folder = lab.workers[index].path('bin');
    mkdirSync(folder);
    for (const name of readdirSync('/usr/bin')) if (name !== tool) symlinkSync(`/usr/bin/${name}`, `${folder}/${name}`);
    lab.workers[index].write('bash/.bashrc', `PATH=${folder}\n`);
  }
  expect(JSON.parse((await cli.run('cluster', 'check', 'lab', '--json')).stdout).steps.slice(6)).toMatchObject([
    { outcome: 'failed', detail: expect.stringContaining('perl is not on the PATH of w1') },
    { outcome: 'failed', detail: expect.stringContaining('rsync is not on the PATH of w2') },
    { outcome: 'passed' },
  ]);
});

test('the check says how to fix what keeps a worker out', async () => {
  const { cli, lab } = await openPool();
  lab.workers[1].write('authorized_keys', '');
  lab.workers[2].write('known_hosts', '');
  const check = await cli.run('cluster', 'check', 'lab', '--json');
  expect([check.status, ...JSON.parse(check.stdout).steps.slice(5)]).toMatchObject([
    1,
    { step: 'parallel', outcome: 'passed' },
    { outcome: 'passed', detail: expect.stringMatching(/^w1 is /) },
    { outcome: 'failed', problem: { hint: expect.stringContaining('"ssh-copy-id w2"') } },
    { outcome: 'failed', problem: { hint: expect.stringContaining('run "ssh w3" once') } },
  ]);

  // The one of moreutils.
  lab.head.write('tools/parallel', '#!/bin/sh\necho "parallel: invalid option" >&2; exit 1\n', 0o755);
  lab.head.write('bash/.profile', `PATH=${lab.head.path('tools')}:$PATH\n`);
  // A process of its own signs in anew, and so reads that file.
  const fresh = new Cli(cli.home);
  expect(await fresh.run('cluster', 'check', 'lab')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/GNU parallel.* is not on the PATH[^]*apt install parallel/),
  });
  const { runs } = await sweepTools({ cli: fresh, cluster: 'lab' }).submit({ script: 'true' });
  expect((await fresh.run('explain', '-c', 'lab', runs[0].jobId)).stdout).toContain('GNU parallel');
});

test('wrong input is refused by name', async () => {
  const { cli, lab, on } = await openPool([1, 1]);
  const add = (...options: string[]) => cli.run('cluster', 'add', 'other', ...lab.options([]), ...options);
  const pool = (...args: string[]) => cli.run('pool', ...args, '-c', 'lab');
  for (const [command, words] of [
    [() => add('--worker', 'w1'), 'HOST:SLOTS'],
    [() => add('--worker', '-oProxyCommand=x:1'), 'must be an alias'],
    [() => add('--worker', 'w1:1', '--worker', 'w1:2'), 'one host twice'],
    [() => add('--worker', 'w1:1', '--scheduler', 'slurm'), 'must be "pool"'],
    [() => on('resize', '2'), 'Name the worker to resize: w1, w2'],
    [() => on('resize', 'w1'), 'whole number'],
    [() => on('resize', 'w9', '2'), 'no worker "w9"'],
    [() => pool('add', 'w1'), 'in the pool already'],
    [() => pool('add', 'a;b'), 'must be an alias'],
    [() => pool('remove', 'head'), 'head cannot be removed'],
    [() => pool('pause', 'w9'), 'no worker "w9"'],
  ] as const)
    expect(await command()).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});

test('this computer can be the head, and goes on with its own runs when the first worker joins', async () => {
  const { lab, logged, gate, open, started } = await openPool([]);
  const tools = scratch();
  const config = writeIn(tools, 'config', lab.workers[0].hostBlock('w1'));
  symlinkSync(config, lab.head.path('config-for-here'));
  writeIn(tools, 'ssh', `#!/bin/sh\nexec ${which('ssh')} -F ${lab.head.path('config-for-here')} "$@"\n`, 0o755);
  const cli = new Cli(scratch(), { PATH: `${tools}:${process.env.PATH}` });
  const { submit, wait } = sweepTools({ cli, cluster: 'local' });
  await cli.json('resize', '-c', 'local', '1');
  const { id } = await submit({ script: `${logged(gate())}; echo "$USER" >{run_dir}/who`, repeats: 3 });
  await started(1);
  await cli.json('pool', 'add', '-c', 'local', 'w1', '2');
  await started(3);
  open();
  const { status, runs } = await wait(id);
  expect([status, runs[2].nodes, textIn(`${runs[2].directory}/who`)]).toEqual([0, ['w1'], 'bash\n']);
});

test('more slots than sshd takes sessions or logins at once all fill, and cost no attempt', async () => {
  const { lab, submit, logged, gate, open, started, wait, workers } = await openPool([14]);
  await lab.workers[0].stop();
  await lab.workers[0].start(['MaxSessions 1', 'MaxStartups 6']);
  const { id } = await submit({ script: logged(gate()), repeats: 14, telemetry: false });
  await started(14);
  expect(await workers()).toMatchObject({ w1: { state: 'up', running: 14, sharesFolder: true } });
  open();
  expect((await wait(id)).runs).toMatchObject(Array(14).fill({ state: 'completed', attempts: 1 }));
});

test.runIf(hasCondaPrograms())("today's GNU parallel runs the work too", async () => {
  const { lab, submit, logged, gate, open, started, wait } = await openPool([11, 1], { shared: [true, false] });
  mkdirSync(lab.head.path('tools'));
  symlinkSync(`${CONDA_PREFIX}/bin/parallel`, lab.head.path('tools/parallel'));
  lab.head.write('bash/.profile', `PATH=${lab.head.path('tools')}:$PATH\n`);
  const { id } = await submit({ script: logged(gate()), repeats: 13, telemetry: false });
  await started(12);
  open();
  expect([(await wait(id)).status, textIn(`${lab.queue}/parallel-path`)]).toEqual([
    0,
    `${lab.head.path('tools/parallel')}\n`,
  ]);
});
