import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { WebSocket } from 'ws';
import { findElectron, isRoot } from '../../../scripts/tools.js';
import { ROOT } from '../../support/paths';
import { expect, test } from '../fixtures';

test('the window has no Node, stays on the app, and checks what it is sent', async ({ deck }) => {
  const { page } = deck;
  expect(await page.evaluate(() => [typeof require, typeof process, Object.keys(window.jobdeck).sort()])).toEqual([
    'undefined',
    'undefined',
    ['call', 'onCommand', 'pathOf', 'pickLocal', 'showInTray', 'subscribe'],
  ]);
  const replies = await page.evaluate(() =>
    Promise.all([
      window.jobdeck.call('constructor', {}),
      window.jobdeck.call('actOnJobs', { cluster: 'local', action: 'cancel', ids: ['1; true'] }),
    ]),
  );
  expect(replies).toMatchObject(Array(2).fill({ ok: false, problem: { kind: 'input' } }));

  const after = await page.evaluate(async () => {
    const opened = window.open('jobdeck://app/');
    location.href = 'jobdeck://app/elsewhere.html';
    await new Promise((resolve) => setTimeout(resolve, 500));
    return [opened, location.href];
  });
  expect(after).toEqual([null, 'jobdeck://app/']);
});

test('"jobdeck" opens the window, and not the browser', async ({ cli }) => {
  const { child, seen, done } = cli.start();
  await expect.poll(() => seen.stdout).toBe('Jobdeck is open.\n');
  child.kill();
  expect(await done).toMatchObject({
    status: 0,
    stderr: isRoot ? 'As root, the window runs without its sandbox.\n' : '',
  });
});

test('from a launcher and with no sandbox, the browser gets the app, and jobs the login environment', async ({
  cli,
}) => {
  test.skip(process.platform !== 'linux', 'only Linux denies the sandbox');
  const opened = `${cli.home}/opened`;
  writeFileSync(`${cli.home}/xdg-open`, '#!/bin/sh\ncp "$1" ~/part && mv ~/part ~/opened', { mode: 0o755 });
  writeFileSync(`${cli.home}/.profile`, 'export FROM_LOGIN=yes');
  const env = { ...cli.env, HOME: cli.home, SHELL: '/bin/sh', TERM: '', PATH: `${cli.home}:${process.env.PATH}` };
  const child = spawn(findElectron(), ['--no-sandbox', '--sandbox-denied', ROOT], { env, stdio: 'ignore' });
  const ended = once(child, 'exit');
  try {
    await expect.poll(() => existsSync(opened)).toBe(true);
    const [url] = /http:[^"]+/.exec(readFileSync(opened, 'utf8'));
    expect(await (await fetch(url)).text()).toContain('<title>Jobdeck');
    const socket = new WebSocket(`${url.replace('http', 'ws')}socket`);
    await once(socket, 'open');
    const definition = { name: 'login', script: 'echo "$FROM_LOGIN" >~/seen' };
    socket.send(JSON.stringify({ id: 1, name: 'submitSweep', input: { cluster: 'local', definition } }));
    await expect.poll(() => existsSync(`${cli.home}/seen`) && readFileSync(`${cli.home}/seen`, 'utf8')).toBe('yes\n');
    socket.close();
  } finally {
    child.kill();
    await ended;
  }
});

test('the window comes back where it was, and a second start opens no second one', async ({ deck, cli }) => {
  const place = { x: 60, y: 50, width: 1100, height: 720 };
  const bounds = (wanted?: typeof place) =>
    deck.host.app.evaluate((_, given) => {
      const [window, ...others] = process.mainModule.require('electron').BrowserWindow.getAllWindows();
      if (given) window.setBounds(given);
      return { ...window.getBounds(), others: others.length };
    }, wanted);
  await bounds(place);
  await expect.poll(bounds).toMatchObject(place);
  await deck.restart();
  expect(await cli.run()).toMatchObject({ status: 0, stdout: '' });
  expect(await bounds()).toEqual({ ...place, others: 0 });
});

test('the native menus lead to screens and to About, and diagnostics are copied', async ({ deck, cli }) => {
  const choose = (id: string) =>
    deck.host.app.evaluate(
      (_, item) => process.mainModule.require('electron').Menu.getApplicationMenu().getMenuItemById(item).click(),
      id,
    );
  await choose('history');
  await expect(deck.page.getByRole('heading', { name: 'History', level: 1 })).toBeVisible();
  await choose('about');
  await expect(deck.dialog('About Jobdeck')).toContainText(`${cli.home}/logs/jobdeck.log`);
  await deck.button('Copy diagnostics').click();
  await expect
    .poll(() => deck.host.app.evaluate(() => process.mainModule.require('electron').clipboard.readText()))
    .toMatch(/^Jobdeck \S+ on Electron [^]*local: .*this computer[^]*has started/);
});
