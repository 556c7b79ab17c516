// Limits and settings under which a sweep could wait for ever.
import { expect, onTestFinished, test } from 'vitest';
import { asSlurmAdmin } from '../../lab/admin';
import { onLab } from '../../lab/slurm';
import { AWAIT_GO } from '../../support/workloads';
import { openLab, openWatchedLab } from '../../support/slurm-profile';

test('runs that the default time keeps from starting are warned of, and are not said to start by themselves', async () => {
  const { cli, file, submit } = await openLab();
  const definition = { script: 'true', repeats: 7, resources: { qos: 'limited' } };
  expect((await cli.json('sweep', 'plan', file(definition), '-c', 'lab')).warnings).toContainEqual(
    expect.stringMatching(/1:00:00 by default, and QOS limited allows a time limit of 30:00/),
  );
  const { id } = await submit(definition);
  const warning = async () => (await cli.run('sweep', 'status', id)).stderr;
  await expect.poll(warning).toContain('5 runs cannot start as submitted (QOSMaxWallDurationPerJobLimit)');
  expect(await warning()).not.toContain('by themselves');
});

test.each([
  ['MaxTRESPA=gres/gpu=1 Flags=DenyOnLimit', /MaxGRESPerAccount/],
  ['MaxSubmitJobsPerUser=0', /none of your jobs.*QOSMaxSubmitJobPerUserLimit/],
])('a QOS with %s refuses for good, and is not taken for a full queue', async (limit, words) => {
  const { cli, file } = await openLab();
  asSlurmAdmin(`sacctmgr -i add qos strict ${limit}; sacctmgr -i modify user ${onLab('id -un')} set qos+=strict`);
  onTestFinished(() => void asSlurmAdmin('sacctmgr -i delete qos strict'));
  await expect.poll(() => onLab('sbatch --test-only -q strict --wrap true 2>&1 || :')).not.toContain('Invalid qos');
  const definition = file({ script: 'true', resources: { qos: 'strict', partition: 'gpu', gpus: 2 } });
  expect(await cli.run('sweep', 'submit', definition, '-c', 'lab')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(words),
  });
});

test('runs that wait for room are submitted where the site refuses the dry run for a reason of its own', async () => {
  const { submit, wait, fault } = await openWatchedLab();
  fault(
    'sbatch',
    `case "$PWD $*" in "$HOME "* | *--wrap*) echo 'sbatch: error: Not from here' >&2; exit 1 ;; esac; real "$@"`,
  );
  const { id } = await submit({ script: 'true', repeats: 7, resources: { qos: 'limited', time: '5' } });
  expect(await wait(id)).toMatchObject({ status: 0, counts: { completed: 7 } });
});

test("the login's SBATCH_WAIT and SBATCH_ERROR change nothing, and --gpus stays a total", async () => {
  const options = ['--setup', 'export SBATCH_WAIT=1 SBATCH_ERROR=/no/folder/%j.err'];
  const { submit, until, jobs, go, wait } = await openLab({ options });
  const script = `#SBATCH -p gpu -N 2 --gpus=4\n${AWAIT_GO}`;
  const { id, runs } = await submit({ script, resources: { gpus: 2 } });
  await until(id, ['running']);
  expect(await jobs()).toMatchObject([{ gpus: 2, nodes: ['gpu01', 'gpu02'] }]);
  go(runs[0]);
  expect((await wait(id)).status).toBe(0);
});
