import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '../fixtures';

test('"This computer" is never called by its id', async ({ deck, cli }) => {
  const { page } = deck;
  // Paths and "local files" are no names.
  const isNamedWell = async () =>
    expect(await page.locator('body').ariaSnapshot()).not.toMatch(/(?<![\w/.-])local\b(?![/.-]\w| file| folder).*/);
  writeFileSync(`${cli.home}/sweep.yaml`, '{ name: named, script: "echo {index}", repeats: 2 }');
  await cli.json('sweep', 'submit', `${cli.home}/sweep.yaml`, '-c', 'local');
  for (const screen of ['Sweeps', 'Jobs', 'Submit', 'Nodes', 'Files', 'History']) {
    await deck.go('This computer', screen);
    if (['Sweeps', 'Jobs', 'History'].includes(screen)) await expect(page.getByRole('grid')).toContainText('named');
    await isNamedWell();
  }
  const [download] = await Promise.all([page.waitForEvent('download'), deck.choose('Export', /^Jobs/)]);
  expect(download.suggestedFilename()).toMatch(/^This.computer/);
  for (const opener of ['Cluster settings', /^Go to/, 'Overview', 'Telemetry']) {
    await deck.button(opener).click();
    await isNamedWell();
    await page.keyboard.press('Escape');
  }
});

test('the list of sweeps has room for every count in the narrowest window', async ({ deck, cli }) => {
  const { page } = deck;
  writeFileSync(`${cli.home}/one.json`, JSON.stringify({ name: 'large', script: 'true' }));
  const { id } = await cli.json('sweep', 'submit', `${cli.home}/one.json`, '-c', 'local');
  await cli.json('sweep', 'wait', id);
  // So many real runs would take minutes, so the stored one is multiplied.
  const file = `${cli.home}/sweeps/${id}.json`;
  const record = JSON.parse(readFileSync(file, 'utf8'));
  const states = ['completed', 'failed', 'timeout', 'preempted', 'cancelled'];
  const runs = Array.from({ length: 500 }, (_, index) => ({ ...record.runs[0], index, state: states[index % 5] }));
  writeFileSync(`${cli.home}/sweeps/large-copy.json`, JSON.stringify({ ...record, id: 'large-copy', runs }));

  await page.setViewportSize({ width: 900, height: 600 });
  await deck.go('This computer', 'Sweeps');
  const counts = deck.rows('Sweeps').getByTitle('100 cancelled');
  await expect.poll(() => counts.last().evaluate((cell) => cell.scrollWidth - cell.clientWidth)).toBe(0);
});
