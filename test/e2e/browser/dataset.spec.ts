import { NODES, writeSyntheticDataset } from '../../support/synthetic-dataset';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

test('a synthetic dataset is paged, filtered and sorted, and opens its jobs and nodes', async ({ deck, cli }) => {
  const { page } = deck;
  const { jobs } = writeSyntheticDataset(`${cli.home}/synthetic`, 2500);
  const rows = deck.rows('Jobs of the dataset');
  const tab = (name: string) => page.getByRole('tab', { name }).click();
  await page.getByRole('navigation').getByRole('button', { name: 'Telemetry', exact: true }).click();
  await deck.field('Path').fill(`${cli.home}/synthetic`);
  await deck.field('Path').press('Enter');
  const onGpus = jobs.filter(({ gpus }) => gpus > 0);
  await expect(page.getByRole('list', { name: 'Counts' })).toContainText(`2,500 jobs${onGpus.length} asked for a GPU`);
  await expect(page.getByRole('figure', { name: 'Wait time' })).toContainText('median');
  await expect(rows.first()).toContainText(jobs[0].id);
  await deck.button('Last page').click();
  await expect(rows.first()).toContainText(jobs[2000].id);

  await deck.field('GPU jobs').check();
  await page
    .getByRole('figure', { name: 'Outcome' })
    .getByRole('button', { name: /^Failed/ })
    .click();
  const failed = onGpus.filter(({ state }) => state === 'failed').sort((a, b) => a.runSeconds - b.runSeconds);
  await expect(page.getByText(`${failed.length} jobs`, { exact: true })).toBeVisible();
  await deck.button('Run').click();
  await deck.button('Run').click();
  await expect(rows.first()).toContainText(failed.at(-1)!.id);
  await audit(page, 'dataset');
  await page.setViewportSize({ width: 1280, height: 860 });
  await expect(page.getByRole('columnheader', { name: 'Memory/node' })).toBeInViewport({ ratio: 1 });
  await deck.button('Overview').click();
  await deck.button('Telemetry').click();
  await expect(rows.first()).toContainText(failed.at(-1)!.id);
  await deck.field('Has telemetry').check();
  await deck.button('Clear the filter').click();

  await deck.field('Job id, user or node').fill(jobs[0].id);
  await expect(rows).toHaveCount(3);
  await rows.first().click();
  const pane = page.getByRole('region', { name: `Job ${jobs[0].id}` });
  await expect(pane).toContainText('5 hours behind');
  await deck.button('Fill the window').click();
  await audit(page, 'dataset with a job open');
  await deck.button('Show the table').click();
  await tab('Steps');
  await expect(pane.getByRole('row')).toHaveText([/^Step/, /^batch/, /^2/, /^10/, /^extern/]);
  await tab('Details');
  await expect(pane).toContainText('8.3 GiB per CPU, 166 GiB per node');
  await deck.field(`Select ${jobs[1].id}`).click();
  await expect(page.getByRole('region', { name: 'Selected jobs' })).toContainText('4 hours behind');

  await page.getByRole('group', { name: 'Part of the dataset' }).getByRole('button', { name: 'Nodes' }).click();
  await deck.rows('Nodes of the dataset', NODES[1]).click();
  await expect(deck.rows('Nodes of the dataset', NODES[1])).toContainText('1,200');
  await deck.field('Filter nodes').fill(NODES[1]);
  await deck.button('Day').click();
  await expect(page.getByText(/^289 samples/)).toBeVisible();
  await audit(page, 'dataset with a node open');
  await deck.button(/^Show its/).click();
  await expect(deck.field('Job id, user or node')).toHaveValue(NODES[1]);
});
