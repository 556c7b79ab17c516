import { readFileSync, writeFileSync } from 'node:fs';
import { mergeInto } from '../../../src-main/contract/history';
import { epochSeconds } from '../../../src-main/contract/common';
import { historyPath, HistoryStore, noRecords } from '../../../src-main/features/jobs/history/history-store';
import { monthsOfJobs } from '../../support/past-jobs';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

test('the history shows months of saved jobs and one that ends meanwhile, and searches and exports them', async ({
  deck,
  cli,
}) => {
  const { page } = deck;
  const [local] = await cli.json('cluster', 'list');
  const jobs = mergeInto(new Map(), monthsOfJobs(epochSeconds(), 200, 24));
  await new HistoryStore(historyPath(cli.home, local)).add({ ...noRecords(), jobs });
  await deck.go('This computer', 'History');
  const weeks = page.getByRole('figure', { name: 'GPU-hours by week' }).getByRole('listitem');
  await expect(weeks.nth(4)).toBeVisible();
  await audit(page, 'history');
  await deck.button('Hour').click();
  await expect(weeks.nth(2)).toBeHidden();
  await deck.button('Year').click();
  await expect(weeks.nth(52)).toBeVisible();

  writeFileSync(`${cli.home}/late.json`, JSON.stringify({ name: 'late', script: 'echo so far; sleep 1; exit 3' }));
  await cli.json('sweep', 'submit', `${cli.home}/late.json`, '-c', 'local');
  await deck.field('Search the history').fill('late');
  await expect(deck.rows('History')).toHaveText([/late.*Failed\s*Exit code 3/s]);

  const timeline = page.getByRole('figure', { name: 'Timeline' });
  const plot = timeline.getByRole('img', { name: /^1 attempt/ });
  const { x, y, height } = (await plot.boundingBox())!;
  await page.mouse.move(x + 30, y + height - 6);
  await expect(timeline).toContainText('Job 1_0');
  await page.mouse.down();
  await page.mouse.up();
  await expect(page.getByRole('log')).toContainText('so far');
  await audit(page, 'history with a job open');

  const download = page.waitForEvent('download');
  await deck.choose('Export', 'Jobs as CSV');
  expect(readFileSync(await (await download).path(), 'utf8')).toMatch(
    /^\uFEFFid,name,.*\n1_0,late[^,]*,failed,3,.*\n$/,
  );

  await deck.field('Search the history').fill('');
  await page.mouse.move(x + 500, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + 520, y + 20);
  await page.mouse.up();
  await expect(timeline.getByRole('img', { name: /^\d{1,3} attempts/ })).toBeVisible();
  await deck.button('Whole time').click();
  await expect(timeline.getByRole('img', { name: /^\d,\d{3} attempts/ })).toBeVisible();
  for (let press = 0; press < 3; press++) await deck.button('Zoom in').press('Enter');
  await expect(timeline.getByRole('img', { name: /^\d{1,3} attempts/ })).toBeVisible();
});
