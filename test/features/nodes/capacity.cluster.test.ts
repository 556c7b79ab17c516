import { expect, onTestFinished, test } from 'vitest';
import { asSlurmAdmin, disturbSlurm } from '../../lab/admin';
import { LAB, onLab } from '../../lab/slurm';
import { openApp } from '../../support/fixtures';
import { openLab, openWatchedLab } from '../../support/slurm-profile';

const GIB = 1024 ** 3;

test('nodes tell what is free, what fits, why they are drained and who is on them', async () => {
  const { cli } = await openLab();
  const nodes = (...options: string[]) => cli.json('nodes', '-c', 'lab', ...options);
  onTestFinished(disturbSlurm());
  const sbatch = "sbatch --parsable -o /dev/null -p gpu -c 4 --mem 8G --gres gpu:a100:3 --wrap 'sleep 300'";
  const id = onLab(sbatch, LAB.tcshHost);
  await expect.poll(() => nodes('--jobs', 'gpu02')).toMatchObject([{ id, state: 'running', gpus: 3 }]);

  expect(await nodes()).toMatchObject([
    { name: 'cpu01', available: true, reason: null },
    { state: 'drained', available: false, reason: 'fan | <b>2</b> is broken', reasonAt: expect.any(Number) },
    { gpus: [{ model: 'v100', total: 2, used: 0 }] },
    { cpus: { total: 32, used: 4 }, memory: { total: 250 * GIB, used: 8 * GIB }, gpus: [{ total: 4, used: 3 }] },
  ]);
  expect(await nodes('--gpus', '2')).toMatchObject([{ fits: 'now' }, { name: 'gpu02', fits: 'when-empty' }]);
  expect((await cli.run('nodes', '-c', 'lab', '--partition', 'main')).stdout).toContain('Free: 18 of 36 CPUs');
  expect(await cli.run('nodes', '-c', 'lab', '--feature', 'nvlnk')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nvlink'),
  });

  const [maintenance] = await cli.json('reservations', '-c', 'lab');
  expect(maintenance).toMatchObject({ name: 'firmware', isMaintenance: true, nodes: ['gpu01', 'gpu02'] });
  expect(maintenance.endsAt - maintenance.startsAt).toBe(8 * 3600);

  asSlurmAdmin(
    'scontrol create reservation Reservation=class Start=now Duration=9 Users=root Flags=IGNORE_JOBS Nodes=gpu02',
  );
  onTestFinished(() => void asSlurmAdmin('scontrol delete Reservation=class'));
  await expect.poll(() => nodes('--feature', 'nvlink')).toMatchObject([{ condition: 'reserved', available: false }]);
});

test('partitions, accounts and QOS come with their limits', async () => {
  const { cli } = await openLab();
  const budget = (minutes: number) =>
    void asSlurmAdmin(`sacctmgr -i modify account biology set GrpTRESMins=cpu=${minutes}`);
  budget(600_000);
  onTestFinished(() => budget(-1));
  expect((await cli.json('partitions', '-c', 'lab')).slice(0, 3)).toMatchObject([
    { name: 'main', isDefault: true, state: 'up', maxSeconds: 172_800, defaultSeconds: 3600 },
    { name: 'gpu', defaultSeconds: 86_400 },
    { name: 'low', maxSeconds: null, limits: [] },
  ]);
  const { accounts, qos, notes } = await cli.json('limits', '-c', 'lab');
  expect(accounts).toMatchObject([
    { name: 'physics', isDefault: true, defaultQos: 'normal', fairShare: expect.any(Number), limits: [] },
    { name: 'biology', limits: [{ on: 'CPU minute', most: 600_000, per: 'account' }] },
  ]);
  expect(qos.find(({ name }) => name === 'limited').limits).toEqual([
    { on: 'time', most: 1800, per: 'job' },
    { on: 'queued job', most: 5, per: 'user' },
  ]);
  expect(notes).toEqual([]);
});

test('each reading takes one command, and asking again takes none', async () => {
  const { cli, calls, fault } = await openWatchedLab();
  const { api } = await openApp({ home: cli.home });
  const cluster = 'lab';
  await api.connect({ cluster });
  await api.listNodes({ cluster });
  const before = calls().length;
  for (let round = 0; round < 2; round++) {
    await api.readNodes({ cluster });
    await api.readReservations({ cluster });
    await api.readNodeJobs({ cluster, node: 'cpu01' });
  }
  fault('sinfo', 'echo "sinfo: error: Socket timed out" >&2');
  const { value, problem } = await api.readNodes({ cluster, fresh: true });
  expect([value?.length, problem?.message]).toEqual([4, expect.stringContaining('timed out')]);
  expect(calls().slice(before)).toEqual(['scontrol', 'squeue', 'sinfo']);
});
