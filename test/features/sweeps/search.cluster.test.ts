import { expect, test } from 'vitest';
import { LAB, onLab } from '../../lab/slurm';
import { Cli } from '../../support/cli';
import { scratch } from '../../support/fixtures';
import { openLab } from '../../support/slurm-profile';

test('a search outlives a killed app, and two computers then finish it without a run too many', async () => {
  const { cli, submit, root } = await openLab();
  const { id, directory } = await submit({
    script: `echo {index} {x} >>${root}/started; awk 'BEGIN { print "loss=" ({x} - 0.3) ^ 2 }'`,
    parameters: { x: { uniform: [0, 1] } },
    objective: { minimize: 'loss' },
    search: { method: 'tpe', runs: 16, parallel: 4 },
    telemetry: false,
  });
  const started = () => onLab(`cat ${root}/started 2>/dev/null || :`).split('\n').filter(Boolean);
  const app = await new Cli(cli.home).serve('serve');
  await expect.poll(() => started().length).toBeGreaterThan(4);
  app.child.kill('SIGKILL');
  await expect.poll(async () => (await cli.run('sweep', 'status', id)).stderr).toMatch(/search is paused at \d+ of 16/);

  const other = new Cli(scratch());
  await other.json('cluster', 'add', 'lab', '--ssh', LAB.host, '--ssh-config', LAB.sshConfig);
  await other.json('sweep', 'adopt', directory, '-c', 'lab');
  const [here, there] = await Promise.all([cli, other].map((one) => one.json('sweep', 'wait', id)));
  const runsOf = ({ runs }) => runs.map(({ index, parameters, state }) => `${index} ${parameters.x} ${state}`);
  expect(runsOf(there)).toEqual(runsOf(here));
  expect(
    started()
      .map((line) => `${line} completed`)
      .sort(),
  ).toEqual(runsOf(here).sort());
  expect(new Set(here.runs.map(({ parameters }) => parameters.x)).size).toBe(16);
  expect((await cli.json('sweep', 'submissions', id)).length).toBeLessThan(10);
});
