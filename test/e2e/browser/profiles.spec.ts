import { readFileSync } from 'node:fs';
import { freePort } from '../../lab/sshd';
import { expect, test } from '../fixtures';

test('profiles are exported, and imported after a look at what they would run', async ({ deck, cli }) => {
  await cli.json('cluster', 'add', 'hpc', '--ssh', `127.0.0.1:${await freePort()}`, '--setup', 'module load slurm');
  const [download] = await Promise.all([deck.page.waitForEvent('download'), deck.button('Export profiles').click()]);
  const file = `${cli.home}/exported`;
  await download.saveAs(file);
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ version: 1, profiles: [{ name: 'hpc' }] });
  await cli.json('cluster', 'remove', 'hpc');
  await expect(deck.button('hpc')).toBeHidden();

  const [chooser] = await Promise.all([deck.page.waitForEvent('filechooser'), deck.button('Import profiles').click()]);
  await chooser.setFiles(file);
  await expect(deck.dialog('Add 1 cluster?')).toContainText('module load slurm');
  await deck.button('Add').click();
  await deck.button('hpc').click();
  await deck.button('Overview').click();
  await deck.page.keyboard.press('Control+4');
  await expect(deck.button('hpc')).toHaveAttribute('aria-expanded', 'true');
});
