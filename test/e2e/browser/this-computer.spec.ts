import { writeFileSync } from 'node:fs';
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
