import { writeFileSync } from 'node:fs';
import { onLab } from '../../lab/slurm';
import { burn } from '../../support/workloads';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

test("a running job is recorded on request, and a sweep's runs are overlaid", async ({ deck, cli, lab }) => {
  const { page } = deck;
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
  const definition = {
    name: 'pair',
    script: `sleep {pause}; ${burn(3)}; sleep 2`,
    parameters: { pause: [1, 4] },
    telemetry: { intervalSeconds: 1 },
  };
  writeFileSync(`${cli.home}/pair.json`, JSON.stringify(definition));
  const { id } = await cli.json('sweep', 'submit', `${cli.home}/pair.json`, '-c', 'lab');
  onLab(
    `id=$(sbatch --parsable -J outside --mem 100 -o /dev/null --wrap 'sleep 200'); until squeue -h -t R -j $id | grep -q .; do sleep 0.3; done`,
  );
  await deck.go('lab', 'Jobs');
  await deck.button('Refresh').click();
  await deck.rows('Jobs', /outside\s*Running/).click();
  await deck.tab('Usage');
  await deck.button('Start recording').click();
  await expect(page.getByRole('figure', { name: 'Memory', exact: true })).toContainText(/max \d/);
  await audit(page, 'usage of a job');

  await cli.run('sweep', 'wait', id);
  await deck.go('lab', 'Sweeps');
  await deck.rows('Sweeps', 'pair').click();
  await expect(deck.progress()).toHaveAccessibleName('2 completed');
  await deck.grid('Runs').press('Control+a');
  await deck.button('Compare usage').click();
  await expect(page.getByRole('group', { name: 'Lines' }).getByRole('button')).toHaveText([/Run 0.*1/, /Run 1.*4/]);
  await expect.poll(async () => (await deck.chart('CPU')).curvePixels).toBeGreaterThan(200);
  await audit(page, 'overlay');
});
