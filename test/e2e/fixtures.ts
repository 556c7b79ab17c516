import { _electron, test as base, expect, type Browser, type Page } from '@playwright/test';
import { canIsolateSshd, findElectron, hasOar, hasSlurm, isRoot } from '../../scripts/tools.js';
import startOarLab, { deleteEverything, OAR_LAB } from '../lab/oar';
import { PoolLab } from '../lab/pool';
import startLab, { cancelEverything, LAB } from '../lab/slurm';
import { Sshd } from '../lab/sshd';
import { Cli } from '../support/cli';
import { ROOT } from '../support/paths';
import { newFolder, removeFolder } from '../support/scratch';
import { Deck, type Host } from './deck';

function electronHost(cli: Cli): Host {
  return {
    flags: [],
    env: {},
    async open() {
      const args = [...(isRoot ? ['--no-sandbox'] : []), ...this.flags!, ROOT];
      this.app = await _electron.launch({
        executablePath: findElectron()!,
        args,
        // As from a terminal, so that the login files of whoever runs the tests stay out.
        env: { ...cli.env, TERM: 'xterm', ...this.env } as Record<string, string>,
      });
      return this.app.firstWindow();
    },
    async close(page) {
      // As a user would: the window goes first, and the app follows it.
      const closed = this.app!.waitForEvent('close');
      await page.evaluate(() => void setTimeout(() => window.close()));
      await closed;
    },
  };
}

function browserHost(cli: Cli, newPage: () => Promise<Page>): Host {
  let server: Awaited<ReturnType<Cli['serve']>>;
  return {
    async open() {
      server = await cli.serve('serve');
      const page = await newPage();
      await page.goto(server.url);
      return page;
    },
    async close(page) {
      // The tab goes with its context. Chromium can drop a close that follows a navigation (crbug.com/536385539).
      await page.goto('about:blank');
      await server.stop();
    },
  };
}

export const test = base.extend<
  { cli: Cli; deck: Deck; lab: typeof LAB; oarLab: typeof OAR_LAB; sshd: Sshd; pool: PoolLab },
  { runningLab: void; sharedBrowser: Browser | null }
>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  cli: async ({}, use) => {
    const home = newFolder();
    await use(new Cli(home));
    await removeFolder(home);
  },

  sharedBrowser: [
    async ({ playwright, launchOptions }, use, { project }) => {
      const browser = project.name === 'electron' ? null : await playwright.chromium.launch(launchOptions);
      await use(browser);
      await browser?.close();
    },
    { scope: 'worker' },
  ],

  /** The app, open in the host that the project is named after. */
  deck: async ({ cli, sharedBrowser, viewport }, use, { project }) => {
    const context = await sharedBrowser?.newContext({
      viewport,
      // A spinner is drawn in software here, sixty times a second.
      reducedMotion: 'reduce',
      deviceScaleFactor: project.name === 'screenshots' ? 1.5 : 1,
    });
    const deck = new Deck(context ? browserHost(cli, () => context.newPage()) : electronHost(cli));
    await deck.open();
    await use(deck);
    const info = test.info();
    if (info.status !== info.expectedStatus) await deck.page.screenshot({ path: info.outputPath('failure.png') });
    await deck.close();
    await context?.close();
    expect(deck.pageErrors, 'errors in the page').toEqual([]);
  },

  runningLab: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const stop = hasSlurm() ? startLab() : null;
      await use();
      stop?.();
    },
    { scope: 'worker', timeout: 300_000 },
  ],

  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- naming it starts it
  lab: async ({ runningLab }, use) => {
    test.skip(!hasSlurm(), 'Slurm is not installed');
    await use(LAB);
    cancelEverything();
  },

  // eslint-disable-next-line no-empty-pattern
  oarLab: async ({}, use) => {
    test.skip(!hasOar(), 'OAR is not installed');
    const stop = startOarLab();
    await use(OAR_LAB);
    deleteEverything();
    stop();
  },

  // eslint-disable-next-line no-empty-pattern
  sshd: async ({}, use) => {
    test.skip(!canIsolateSshd(), 'a private sshd needs root');
    const sshd = new Sshd();
    await use(sshd);
    await sshd.remove();
  },

  // eslint-disable-next-line no-empty-pattern
  pool: async ({}, use) => {
    test.skip(!canIsolateSshd(), 'a private sshd needs root');
    const pool = await new PoolLab().start();
    await use(pool);
    await pool.remove();
  },
});

export { expect };
