// One login that reaches the clusters "lab", its own, and "other".
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { LAB, onLab, slurmLab } from '../../lab/slurm';
import { openApp } from '../../support/fixtures';
import { AWAIT_GO } from '../../support/workloads';
import { openLab } from '../../support/slurm-profile';

beforeAll(() => {
  slurmLab(['second']);
  return () => void slurmLab(['stop', 'other01', 'other-slurmctld']);
});

async function open(...options: string[]) {
  const lab = await openLab({ options });
  onTestFinished(() => void onLab('scancel -M other --user="$(id -un)"'));
  return lab;
}

test('a profile that names a cluster sends every command there', async () => {
  const { cli, submit, until, go, wait, jobs, on } = await open('--slurm-cluster', 'other');
  onLab('sbatch -H -J here --wrap true');
  const { api } = await openApp({ home: cli.home });
  const { site } = await api.describeSite({ cluster: 'lab' });
  expect(site).toMatchObject({ partitions: [{ name: 'far' }], accounts: ['chemistry'] });
  expect(await cli.json('nodes', '-c', 'lab')).toMatchObject([{ name: 'other01' }]);
  expect((await cli.json('limits', '-c', 'lab')).accounts).toMatchObject([
    { name: 'chemistry', isDefault: true, fairShare: expect.any(Number) },
  ]);

  const script = `#SBATCH --cluster=other\necho $SLURM_CLUSTER_NAME; ${AWAIT_GO}; exit 3`;
  const { id, runs } = await submit({ script, repeats: 2 });
  await until(id, ['running', 'running']);
  expect(await jobs()).toMatchObject([{ name: id, nodes: ['other01'] }]);
  const outside = onLab("sbatch --parsable -M other -o /dev/null --wrap 'sleep 99'").split(';')[0];
  await expect.poll(() => jobs('-j', outside)).toMatchObject([{ state: 'running' }]);
  expect(await on('record', outside)).toMatchObject({ stdout: expect.stringContaining('on 1 node'), stderr: '' });
  await on('cancel', outside);
  go(runs[0]);
  await on('cancel', runs[1].jobId);
  expect((await wait(id)).runs).toMatchObject([{ state: 'failed', exitCode: 3 }, { state: 'cancelled' }]);
  expect((await on('logs', runs[0].jobId)).stdout).toBe('other\n');
  await expect
    .poll(async () => (await cli.json('history', '-c', 'lab', '--expand')).map(({ account }) => account))
    .toEqual(Array(3).fill('chemistry'));
  expect(onLab('squeue --me -h -o %j')).toBe('here');
});

test("the login's SBATCH_CLUSTERS is followed, and its sweep is not looked for on another cluster", async () => {
  const { cli, submit, until } = await open('--setup', 'export SBATCH_CLUSTERS=other');
  const { id } = await submit({ script: 'true', resources: { extra: '--hold' } });
  await until(id, ['held']);

  const { api } = await openApp({ home: cli.home });
  const profile = (await api.listClusters({})).clusters[1];
  await api.saveCluster({ cluster: 'lab', settings: { ...profile, slurmCluster: 'lab' } });
  for (const command of ['status', 'retry'])
    expect(await cli.run('sweep', command, id)).toMatchObject({ stderr: expect.stringContaining('cluster other') });
  expect([onLab('squeue --me -h'), onLab('squeue -M other --me -h -o %j')]).toEqual(['', id]);
});

test("the login's own cluster has only its own accounts, and a choice of clusters is refused", async () => {
  const { cli, file } = await open();
  const { api } = await openApp({ home: cli.home });
  expect((await api.describeSite({ cluster: 'lab' })).site.accounts).toEqual(['biology', 'physics']);
  const submit = (cluster: string, script: string) => cli.run('sweep', 'submit', file({ script }), '-c', cluster);
  const refusal = { status: 2, stderr: expect.stringContaining('--slurm-cluster') };
  expect(await submit('lab', '#SBATCH --cluster=other\ntrue')).toMatchObject(refusal);
  const login = ['--ssh', LAB.host, '--ssh-config', LAB.sshConfig];
  await cli.json('cluster', 'add', 'both', ...login, '--setup', 'export SLURM_CLUSTERS=lab,other');
  expect(await submit('both', 'true')).toMatchObject(refusal);
});
