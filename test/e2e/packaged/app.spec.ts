// The app as it is installed. JOBDECK_APP names its program; without that, it is packed here and moved out of the checkout.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, expect, test, type Browser } from '@playwright/test';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { FuseState } from '@electron/fuses/dist/constants.js';
import { gpuLog } from '../../support/gpu-log';
import { ROOT } from '../../support/paths';
import { newFolder, removeFolder } from '../../support/scratch';
import { Deck, type Host } from '../deck';
import { terminalOn } from '../terminal';

const outside = mkdtempSync(join(tmpdir(), 'jobdeck-app-'));
const program = process.env.JOBDECK_APP ?? join(outside, 'app/jobdeck-desktop');

test.beforeAll(() => {
  if (process.env.JOBDECK_APP) return;
  test.setTimeout(600_000);
  execFileSync(process.execPath, ['scripts/package.js', '--linux', 'dir'], { cwd: ROOT });
  const unpacked = `release/linux-${process.arch === 'x64' ? '' : `${process.arch}-`}unpacked`;
  execFileSync('mv', [unpacked, join(outside, 'app')], { cwd: ROOT });
});
test.afterAll(() => rmSync(outside, { recursive: true }));

/** The fuses keep Playwright's own launcher out of the main process, so this goes through the window's debugging port. */
function installedHost(home: string): Host {
  let browser: Browser, ended: Promise<unknown>;
  return {
    async open() {
      // Only an installer can set up Chromium's sandbox on Linux.
      const flags = ['--remote-debugging-port=0', ...(process.platform === 'linux' ? ['--no-sandbox'] : [])];
      const child = spawn(program, flags, { cwd: outside, env: { ...process.env, JOBDECK_HOME: home } });
      ended = once(child, 'exit');
      let errors = '';
      child.stderr.on('data', (text) => (errors += text));
      await expect.poll(() => errors).toMatch(/ws:\/\/\S+\s/);
      browser = await chromium.connectOverCDP(/ws:\/\/\S+/.exec(errors)[0], { noDefaults: true });
      const [context] = browser.contexts();
      return context.pages()[0] ?? context.waitForEvent('page');
    },
    async close(page) {
      await page.evaluate(() => void setTimeout(() => window.close()));
      await ended;
      await browser.close();
    },
  };
}

test('it runs a sweep, opens a terminal and charts a telemetry file', async () => {
  const home = newFolder();
  const deck = new Deck(installedHost(home));
  await deck.open();
  try {
    // There, "This computer" needs WSL.
    if (process.platform !== 'win32') {
      await deck.button('Run an example here').click();
      await expect(deck.progress()).toHaveAccessibleName('6 completed', { timeout: 120_000 });
      await deck.button('Open a terminal').click();
      const { enter, shows } = terminalOn(deck.page);
      await enter('test -t 0 && echo $((6 * 7))');
      await shows('42');
    }
    const file = join(home, 'gpu.csv');
    writeFileSync(file, gpuLog());
    await deck.button('Telemetry').click();
    await expect(deck.button('Open files')).toBeVisible();
    const session = await deck.page.context().newCDPSession(deck.page);
    const data = { items: [], files: [file], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data });
    await expect(deck.page.getByRole('region', { name: 'Findings' })).toContainText('1 of 2 GPUs worked');
    await expect.poll(async () => (await deck.chart('GPU power')).curvePixels).toBeGreaterThan(1000);
    expect(deck.pageErrors).toEqual([]);
  } finally {
    await deck.close();
    await removeFolder(home);
  }
});

test('its fuses are set, and it has its launcher and the licences', async () => {
  test.skip(Boolean(process.env.JOBDECK_APP), 'an installer may wrap the program');
  expect(await getCurrentFuseWire(program)).toMatchObject({
    [FuseV1Options.RunAsNode]: FuseState.DISABLE,
    [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: FuseState.DISABLE,
    [FuseV1Options.EnableNodeCliInspectArguments]: FuseState.DISABLE,
    [FuseV1Options.OnlyLoadAppFromAsar]: FuseState.ENABLE,
  });
  expect(statSync(join(outside, 'app/start.sh')).mode & 0o100).toBe(0o100);
  const textOf = (name: string) => readFileSync(join(outside, 'app/resources', name), 'utf8');
  expect(textOf('LICENSE')).toMatch(/^MIT License/);
  for (const name of ['ssh2', 'svelte', 'chart.js', 'zod', '@duckdb/node-api', '@fontsource-variable/inter'])
    expect(textOf('THIRD-PARTY-NOTICES.txt')).toMatch(new RegExp(`^${name} \\d`, 'm'));
});
