import { expect, test } from 'vitest';
import { onOar } from '../../lab/oar';
import { openApp } from '../../support/fixtures';
import { openOar, openWatchedOar } from '../../support/oar-profile';

const oarsub = (args: string, folder = '.') =>
  onOar(`cd ${folder}; oarsub ${args} | sed -n 's/^OAR_JOB_ID=//p'`).split('\n');

test('OAR is found by itself, and no jobs is an empty table', async () => {
  const { cli, on, jobs } = await openOar();
  const { ok, steps } = await cli.json('cluster', 'check', 'lab');
  expect([ok, steps[2].detail]).toEqual([true, process.env.OAR_LAB_ROOT ? 'OAR 2.6.1' : 'OAR 2.5.9']);
  expect([await jobs(), await on('jobs', '-p', 'gpu_model')]).toEqual([
    [],
    { status: 0, stdout: 'No jobs.\n', stderr: '' },
  ]);
  expect(await on('jobs', '-p', 'gpu_modle')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Did you mean "gpu_model"\?.* cluster, .* host, .*launchingDirectory/),
  });
});

test('each way to end is told apart, with its events in order', async () => {
  const { jobs, on, root } = await openOar();
  const ids = [
    ...[
      `'echo hi; echo oh >&2'`,
      `'exit 3'`,
      `'kill -9 $$'`,
      `-l walltime=0:0:1 'sleep 99'`,
      `-d /nowhere true`,
      `-O /nowhere/out true`,
      `--hold true`,
    ].flatMap((args) => oarsub(args, root)),
    ...oarsub(`-t besteffort -p "host = 'node-4'" 'sleep 99'`, root),
  ];
  await on('cancel', ids[6]);
  await expect.poll(() => jobs('-j', ids[7])).toMatchObject([{ state: 'running' }]);
  oarsub(`-l /host=1 -p "host = 'node-4'" true`, root);
  await expect.poll(() => jobs(), { interval: 2000 }).toEqual([]);
  const found = await jobs('-j', ...ids);
  expect(found).toMatchObject([
    {
      state: 'completed',
      exitCode: 0,
      command: 'echo hi; echo oh >&2',
      user: 'oarlab',
      partition: 'default',
      timeLimitSeconds: 7200,
    },
    { state: 'failed', exitCode: 3, signal: null },
    { state: 'failed', exitCode: null, signal: 9 },
    { state: 'timeout', exitCode: null },
    { state: 'failed', reason: expect.stringContaining('working folder') },
    { state: 'failed', reason: expect.stringContaining('output files') },
    { state: 'cancelled', attempts: 0, startedAt: null, endedAt: expect.any(Number) },
    { state: 'preempted', partition: 'besteffort' },
  ]);
  expect((await on('jobs', '-j', ids[1], ids[2])).stdout).toMatch(/failed \(3\).*\n.*failed \(SIGKILL\)/);
  const times = found[3].events.map(({ at }) => at);
  expect([times.length > 1, times]).toEqual([true, [...times].sort()]);
  expect([(await on('logs', ids[0])).stdout, (await on('logs', ids[0], '--stderr')).stdout]).toEqual(['hi\n', 'oh\n']);
  expect((await jobs('--since', '5m')).map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
});

test('users, jobs and arrays add up, and any property or field is a column', async () => {
  const { cli, jobs, on, root } = await openOar();
  const [wide] = oarsub(`-l /host=2 -p "cluster = 'beta'" --project physics 'sleep 99 # a, "b"'`, root);
  const [waiting] = oarsub(`-l /host=4,walltime=1:30 true`, root);
  const array = oarsub('--array 3 --hold true', root);
  await expect
    .poll(() => jobs('-j', wide, waiting))
    .toMatchObject([{ state: 'running' }, { state: 'pending', predictedStartAt: expect.any(Number) }]);
  expect(
    await jobs('-j', wide, '-a', array[0], '-p', 'gpu_model', 'host', 'mem', 'project', 'command', 'state'),
  ).toMatchObject([
    {
      cpus: 16,
      gpuModels: ['A100,80GB', 'Tesla V100'],
      properties: {
        gpu_model: ['A100,80GB', 'Tesla V100'],
        host: ['node-3', 'node-4'],
        mem: ['131072', '262144'],
        project: ['physics'],
        command: ['sleep 99 # a, "b"'],
        state: ['Running'],
      },
    },
    { id: array[0], tasks: 3, state: 'held', timeLimitSeconds: 7200, properties: { gpu_model: [] } },
  ]);
  expect(await jobs('-u', 'nobody', 'oarlab')).toHaveLength(3);
  expect(await jobs('-u', 'nobody', '-j', array[0], '999999')).toMatchObject([
    { id: array[0], tasks: 1, arrayIndex: '1' },
  ]);
  expect((await cli.json('nodes', '-c', 'lab'))[3]).toMatchObject({
    name: 'node-4',
    state: 'Alive',
    available: true,
    cpus: { total: 8, used: 8 },
    gpus: [{ model: 'A100,80GB', total: 1, used: 1 }],
    properties: { cluster: ['beta'] },
  });

  const { api } = await openApp({ home: cli.home });
  expect(await api.describeSite({ cluster: 'lab' })).toMatchObject({
    site: { accounts: expect.arrayContaining(['physics']), gpuModels: ['A100,80GB', 'T4', 'Tesla V100'] },
  });
  const { definition } = await api.planResubmission({ cluster: 'lab', job: wide });
  expect((await api.previewSweep({ cluster: 'lab', definition, token: 'abc123', run: 0 })).meaning).toEqual({
    nodes: '2',
    time: '2:00:00',
    constraint: "cluster = 'beta'",
    account: 'physics',
    partition: 'default',
  });

  expect(await on('cancel', array[0])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('2 other jobs too, add --array'),
  });
  await on('resume', array[0], '--array');
  expect(
    (await jobs('-a', array[0], '--expand')).map(({ state }) => state === 'cancelled' || state === 'held'),
  ).toEqual([true, false, false]);
});

test('a reply that is not JSON is an error, and a refresh takes one command', async () => {
  const { cli, on, fault, calls, root } = await openWatchedOar();
  oarsub('--array 40 --hold true', root);
  const { api } = await openApp({ home: cli.home });
  await api.refresh({ cluster: 'lab' });
  const before = calls().length;
  await api.refresh({ cluster: 'lab' });
  expect(
    calls()
      .slice(before)
      .filter((name) => name === 'oarstat'),
  ).toHaveLength(1);
  for (const reply of ['{"31": "Waiting",}', 'Welcome to the cluster', '{"31": "Waiting"}']) {
    fault('oarstat', `[ "$1" != -V ] || exec /usr/bin/oarstat -V; echo '${reply}'`);
    expect(await on('jobs')).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('JSON') });
  }
});
