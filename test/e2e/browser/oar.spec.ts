import { onOar } from '../../lab/oar';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

test("a sweep is described in OAR's words, runs, is charted, and its jobs show their GPUs", async ({
  deck,
  oarLab,
}) => {
  const { page } = deck;
  await deck.describeCluster('grid', oarLab.sshConfig, oarLab.host);
  await deck.button('Save').click();
  await deck.go('grid', 'Submit');
  await deck.script().fill('sleep 2; echo "square=$(({n} * {n}))"');
  await deck.addParameter('n', '1, 2, 3');
  await deck.field('Hosts').fill('1');
  await deck.field('Cores per host').fill('2');
  await deck.field('Walltime').fill('0:10:00');
  await deck.field('Project').fill('vision');
  await page.getByLabel('Best effort').check();
  await deck.button('Add a condition').click();
  await deck.select('Property', 'gpu_model');
  await deck.field('A100,80GB').check();
  await audit(page, 'filter');
  await deck.button('Add it').click();
  await expect(deck.preview()).toContainText(
    `-t besteffort -l /host=1/core=2,walltime=0:10:00 -p "gpu_model = 'A100,80GB'"`,
  );
  await expect(deck.field('QOS')).toBeHidden();
  await audit(page, 'form on OAR');
  await deck.button('Submit 3 runs to grid').click();
  await expect(deck.progress()).toHaveAccessibleName('3 completed');
  await expect(page.getByRole('log')).toHaveText('square=1');
  await expect((await deck.tab('Usage')).getByRole('figure', { name: 'CPU', exact: true })).toBeVisible();
  await deck.view('Results');
  await deck.select('Best is', 'Lowest');
  await expect(page.getByRole('figure', { name: 'square against n' })).toContainText('Best: run 0 with 1');

  const wide = onOar(`oarsub -n wide -l /host=2 -p "cluster = 'beta'" 'sleep 299' | sed -n 's/^OAR_JOB_ID=//p'`);
  await deck.go('grid', 'Jobs');
  await deck.button('Columns').click();
  await deck.field('GPU model').check();
  await page.getByRole('group', { name: 'Of the job', exact: true }).getByLabel('Project').check();
  await audit(page, 'columns');
  await deck.button('Show these').click();
  await expect(deck.rows('Jobs', 'vision').first()).toContainText(/besteffort.*A100,80GB/s);
  await expect(async () => {
    await deck.button('Refresh').click();
    await expect(deck.rows('Jobs', /wide\s*Running/)).toContainText('A100,80GB | Tesla V100', { timeout: 2000 });
  }).toPass();
  await deck.rows('Jobs', 'vision').first().click();
  await audit(page, 'jobs on OAR');

  await deck.go('grid', 'Nodes');
  await deck.button('Table').click();
  await deck.rows('Nodes', 'node-4').click();
  await expect(page.getByRole('table', { name: 'Jobs on node-4' })).toContainText('wide');
  await expect(deck.rows('Nodes', 'node-4')).toContainText(/Alive\s*8\/8\s*1\/1 A100,80GB/);
  await audit(page, 'nodes');
  await deck.button('Queues').click();
  await expect(page.getByRole('table', { name: 'Queues' })).toContainText('besteffort');
  await deck.button('Your limits').click();
  await expect(page.getByRole('table', { name: 'Projects' })).toContainText('vision');
  await audit(page, 'limits on OAR');

  await deck.go('grid', 'Jobs');
  await deck.button('Look up').click();
  await deck.field('Job ids').fill(`${wide}, 999999`);
  await deck.dialog().getByRole('button', { name: 'Look up' }).click();
  await expect(page.getByText('knows no job 999999')).toBeVisible();
  await deck.rows('Jobs').click();
  await deck.button('Cancel').click();
  await deck.button('Cancel 1 job').click();
  await expect(deck.rows('Jobs')).toContainText('Cancelled');
  await expect(await deck.tab('Details')).toContainText(/FRAG_JOB_REQUEST.*wanted_resources/s);
  await audit(page, 'look-up');
});
