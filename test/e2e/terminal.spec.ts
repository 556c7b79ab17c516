import { mkdirSync } from 'node:fs';
import { audit } from './audit';
import { expect, test } from './fixtures';
import { terminalOn } from './terminal';

test('a terminal here has colours, a size, search and paste, outlasts other screens, and bears "yes"', async ({
  deck,
  cli,
}) => {
  const { page } = deck;
  const { rows, enter, shows } = terminalOn(page);
  if (!deck.host.app) await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  mkdirSync(`${cli.home}/data`);
  await deck.go('This computer', 'Files');
  await deck.field('Path').fill(`${cli.home}/data`);
  await deck.field('Path').press('Enter');
  await expect(page.getByText('This folder is empty')).toBeVisible();
  await deck.button('Open a terminal in this folder').click();
  await enter(
    String.raw`PS1='$ '; clear; basename "$PWD"; printf '\033[38;2;200;0;0m%s%s\033[0m\n' need le; stty size`,
  );
  await shows(/^data\s*needle\s*\d+ \d+/);
  await expect(rows.getByText('needle')).toHaveCSS('color', /rgb\(2\d\d, /);
  const heightOf = async () => Number([...(await rows.innerText()).matchAll(/^(\d+) \d+\s*$/gm)].at(-1)?.[1]);
  const before = await heightOf();
  for (let step = 0; step < 3; step++) await deck.field('Height of the terminals').press('ArrowUp');
  await expect.poll(() => enter('stty size').then(heightOf)).toBeGreaterThan(before);

  await enter('seq 500');
  await expect(rows).not.toContainText('needle');
  await page.keyboard.press('Control+Shift+F');
  await deck.field('Search the terminal').fill('needle');
  await page.keyboard.press('Enter');
  await shows('needle');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+Shift+C');
  if (!deck.host.app) await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('needle');
  await page.keyboard.type('echo "<');
  await page.keyboard.press('Control+Shift+V');
  await shows('"<needle');
  await enter('>"');
  await shows(/>"\s*<needle>/);

  await enter('yes');
  await shows(/y\s*y\s*y/);
  await deck.go('This computer', 'Jobs');
  await deck.button('Another terminal here').click();
  await expect(page.getByRole('button', { name: /^data/ })).toHaveCount(2);
  await enter('exit');
  await expect(page.getByRole('button', { name: /^data/ })).toHaveCount(1);
  await rows.click({ force: true });
  await page.keyboard.press('Control+C');
  await enter('top');
  await shows(/PID +USER/);
  if (!deck.host.app) await audit(page, 'terminal');
  await page.reload();
  await shows(/PID +USER/);
});
