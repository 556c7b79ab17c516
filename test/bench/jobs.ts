// 50,000 separate queued jobs in the real window, beside a bare "ssh host squeue" with the same fields.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Page } from '@playwright/test';
import { quote } from '../../src-main/platform/connection/quote';
import { FORMAT } from '../../src-main/schedulers/slurm/squeue';
import { placeShims } from '../lab/shims';
import startLab, { cancelEverything, LAB, onLab } from '../lab/slurm';
import { Cli } from '../support/cli';
import { newFolder, removeFolder } from '../support/scratch';
import { median, timed } from '../support/timing';
import { openWindow, untilPainted } from '../support/window';

const JOBS = 50_000;
const REFRESHES = 500;
const SQUEUE = `SLURM_TIME_FORMAT=%s squeue --me --all --noheader --states=all --Format=${quote(FORMAT)}`;
const bare = () =>
  promisify(execFile)('ssh', ['-F', LAB.sshConfig, LAB.host, SQUEUE], { maxBuffer: 2 ** 28, encoding: 'buffer' });

/** The longest time between two frames. */
function scroll(page: Page, pixelsPerFrame: number) {
  return page.getByRole('grid').evaluate(async (grid, step) => {
    let [longest, last] = [0, await new Promise(requestAnimationFrame)];
    for (let frame = 0; frame < 300; frame += 1) {
      grid.scrollTop += step;
      const now = await new Promise(requestAnimationFrame);
      [longest, last] = [Math.max(longest, now - last), now];
    }
    grid.scrollTop = 0;
    return Math.round(longest);
  }, pixelsPerFrame);
}

export default async function run() {
  const stopLab = startLab();
  const shims = placeShims(LAB, ['squeue']);
  const cli = new Cli(newFolder());
  // The app sees an empty queue until the measuring begins.
  shims.fault('squeue', ':');
  await cli.json(
    'cluster',
    'add',
    'lab',
    '--ssh',
    LAB.host,
    '--ssh-config',
    LAB.sshConfig,
    '--poll',
    '0',
    ...shims.options,
  );
  writeFileSync(
    `${cli.home}/preferences.json`,
    JSON.stringify({ version: 1, route: { cluster: 'lab', screen: 'jobs' } }),
  );
  const window = await openWindow(cli);
  const { page } = window;
  try {
    await page.getByText('Updated').waitFor();
    console.log('Queueing the jobs, which takes minutes…');
    // In portions, since one command on the lab has a time limit.
    onLab(`seq ${JOBS} | shuf >"$HOME/numbers"`);
    for (let first = 1; first < JOBS; first += 5000)
      onLab(
        `sed -n ${first},${first + 4999}p "$HOME/numbers" | xargs -P 4 -I @ sbatch -Q -b now+1day -J train-lr@-seed -o /dev/null --wrap true`,
      );
    const newest = onLab('squeue --me -h -o %i -S -i | sed -n 1p');
    // The measured poll must not be one after a pause, which also asks accounting.
    await page.evaluate(() => globalThis.jobdeck.call('refresh', { cluster: 'lab' }));
    shims.fault('squeue');
    await page.evaluate(() =>
      globalThis.jobdeck.subscribe(
        (event) => event.type === 'jobs' && (globalThis.sent = JSON.stringify(event).length),
      ),
    );
    const baseline = await median(5, () => timed(bare));
    const row = async (refresh: string, ms: number) => ({
      refresh,
      'Jobdeck, ms': Math.round(ms),
      'ssh squeue, ms': Math.round(baseline),
      'ratio (at most 1.3)': (ms / baseline).toFixed(2),
      'bytes to the window': await page.evaluate(() => globalThis.sent),
    });
    const first = await row('all jobs new', await untilPainted(page, { click: 'Refresh' }));
    let names = 0;
    const later = await median(5, async () => {
      onLab(`sleep 5; scontrol update jobid=${newest} name=renamed-${(names += 1)}`);
      return untilPainted(page, { click: 'Refresh' });
    });
    console.table([first, await row('one job changed', later)]);

    await page.waitForTimeout(5000);
    const actions: Record<string, number> = {};
    for (const click of ['ID', 'Name', 'Name', 'ID'])
      actions[`sort by ${click}`] = Math.max(
        actions[`sort by ${click}`] ?? 0,
        Math.round(await untilPainted(page, { click })),
      );
    for (const type of ['lr1', 'state:pending lr2 seed', ''])
      actions[`filter "${type}"`] = Math.round(await untilPainted(page, { type }));
    actions['longest frame, wheel'] = await scroll(page, 120);
    actions['longest frame, dragging'] = await scroll(page, 4500);
    console.log('Milliseconds: under 100 to sort and filter, and no frame over 50');
    console.table(actions);

    // The real listing is replayed, with another hundredth of the jobs renamed each time, to save a quarter of an hour.
    writeFileSync(`${shims.folder}/listing`, (await bare()).stdout);
    const memory: Record<string, object> = {};
    for (let count = 1; count <= REFRESHES; count += 1) {
      shims.fault('squeue', `sed '${count % 100}~100s/-seed/-${count}/' ${shims.folder}/listing`);
      await page.evaluate(() => globalThis.jobdeck.call('refresh', { cluster: 'lab' }));
      if (count === 1 || count % 100 === 0) memory[`after ${count} refreshes`] = await window.megabytes();
    }
    console.log('Megabytes: under 600 in all, and no growth');
    console.table(memory);
  } finally {
    await window.close();
    shims.remove();
    cancelEverything();
    stopLab();
    await removeFolder(cli.home);
  }
}
