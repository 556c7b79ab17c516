import { expect, test } from 'vitest';
import { onOar, resetOarLab } from '../../lab/oar';
import { Cli } from '../../support/cli';
import { openOar } from '../../support/oar-profile';

test('after ids have started again, new jobs and an old sweep leave each other alone', async () => {
  resetOarLab();
  const { cli: first, submit, root } = await openOar();
  const old = await submit({ script: 'echo old; sleep 600', repeats: 2 });
  await expect.poll(async () => (await first.run('logs', '1', '-c', 'lab')).stdout).toBe('old\n');
  resetOarLab();
  onOar(`cd ${root}; oarsub --array 2 'echo new; sleep 600'`);

  const cli = new Cli(first.home);
  await expect.poll(async () => (await cli.run('logs', '1', '-c', 'lab')).stdout).toBe('new\n');
  await cli.run('sweep', 'cancel', old.id);
  expect((await cli.json('sweep', 'status', old.id)).runs).toMatchObject([{ ended: true }, { ended: true }]);
  expect(onOar(`oarstat -J -f -j 1 -j 2`)).not.toContain('FRAG_JOB_REQUEST');
});
