import { writeFileSync } from 'node:fs';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

test("by keyboard alone, the palette reaches screens, sweeps, jobs and a screen's own actions", async ({
  deck,
  cli,
}) => {
  const { page } = deck;
  const title = page.getByRole('heading', { level: 1 });
  const type = async (text: string) => {
    await page.keyboard.press('Control+k');
    await page.keyboard.type(text);
  };
  const go = async (text: string, first: string | RegExp) => {
    await type(text);
    await expect(page.getByRole('option').first()).toContainText(first);
    await page.keyboard.press('Enter');
  };
  writeFileSync(`${cli.home}/sweep.yaml`, '{ name: <b>tuning, script: "echo run {index}; sleep 99", repeats: 3 }');
  await cli.json('sweep', 'submit', `${cli.home}/sweep.yaml`, '-c', 'local');

  await page.keyboard.press('Control+2');
  await expect(deck.rows('Sweeps')).toContainText('tuning');
  await go('tun', 'Sweep <b>tuning');
  await expect(title).toHaveText('<b>tuning');
  await type('');
  await audit(page, 'palette');
  await page.keyboard.press('Escape');
  await deck.grid('Runs').focus();
  for (const key of ['Home', 'Control+ArrowDown', 'Control+ArrowDown', 'Space']) await page.keyboard.press(key);
  await expect(deck.grid('Runs').getByRole('row', { selected: true })).toHaveText([/^\s*0/, /^\s*2/]);
  await go('sort state', 'Sort by State');
  await expect(page.getByRole('columnheader', { name: 'State' })).toHaveAttribute('aria-sort', 'ascending');
  await go('1_1', /job 1_1/i);
  await expect(title).toHaveText('Jobs');
  await expect(page.getByRole('log')).toHaveText('run 1');
  await expect(deck.grid('Jobs').getByRole('row', { selected: true })).toContainText('1_1');
  await go('987', 'Look up job 987');
  await expect(page.getByText('knows no job 987')).toBeVisible();

  await go('submissions', /tuning.* on This computer/);
  await expect(page.getByRole('heading', { name: /^Queued as/ })).toBeVisible();
  await go('workers', 'Nodes on This computer');
  await expect(deck.button('Pause')).toBeVisible();
  await go('computer nodes', 'This computer: Nodes');
  await expect(deck.button('Pause')).toBeVisible();
  await type('no such thing');
  await expect(page.getByText('Nothing matches.')).toBeVisible();
  await audit(page, 'palette, nothing');
  await page.keyboard.press('Escape');
  await go('cancel every', 'Cancel everything…');
  // A shortcut does not pull the screen from under a dialog.
  await expect(deck.dialog('Cancel everything')).toBeVisible();
  await page.keyboard.press('Control+1');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(page.getByText('Cancelled 3 jobs')).toBeVisible();
  await expect(title).toHaveText('Nodes');
  await go('about', 'About Jobdeck');
  await expect(deck.dialog('About Jobdeck')).toContainText('Version');
  await audit(page, 'about');
  await page.keyboard.press('Escape');
  await go('dark', 'Dark theme');
  await deck.restart();
  await expect(deck.page.locator('html')).toHaveAttribute('data-theme', 'dark');
});
