// A cold start to the cached job table, and the CPU of the idle app, each beside an empty Electron window.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { findElectron } from '../../scripts/tools.js';
import startLab, { cancelEverything, LAB, onLab } from '../lab/slurm';
import { Cli } from '../support/cli';
import { ROOT } from '../support/paths';
import { newFolder, removeFolder } from '../support/scratch';
import { openDisplay } from '../support/window';

const ELECTRON = findElectron();
const JOBS = 500;
const STARTS = 9;
const IDLE_SECONDS = Number(process.env.IDLE_SECONDS ?? 120);
const EMPTY_APP = `const { app, BrowserWindow } = require('electron');
app.setPath('userData', __dirname + '/data');
app.on('window-all-closed', () => app.quit());
app.whenReady().then(() => new BrowserWindow({ width: 1360, height: 860 }).loadFile(__dirname + '/index.html'));`;
const EMPTY_SCRIPT = `requestAnimationFrame(() => setTimeout(() => performance.mark('painted')))`;

/** The CPU seconds of a process and all below it, those that have ended included. */
function cpuSecondsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  const listing = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  const children = [...listing.matchAll(new RegExp(`^ *(\\d+) +${pid}$`, 'gm'))].map(([, child]) => Number(child));
  const own = fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
  return children.reduce((sum, child) => sum + cpuSecondsOf(child), own);
}

/** Nothing is attached to the app until it has settled. Then its page says when it painted. */
async function start(folder: string, env: NodeJS.ProcessEnv, idleSeconds = 0) {
  const startedAt = Date.now();
  const child = spawn(ELECTRON, [folder, '--no-sandbox', '--remote-debugging-port=0'], { env });
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  await delay(idleSeconds > 0 ? 15_000 : 4000);
  const before = idleSeconds && cpuSecondsOf(child.pid);
  await delay(idleSeconds * 1000);
  const percent = idleSeconds && ((cpuSecondsOf(child.pid) - before) / idleSeconds) * 100;
  const browser = await chromium.connectOverCDP(/ws:\/\/\S+/.exec(errors)[0], { noDefaults: true });
  const [page] = browser.contexts()[0].pages();
  const paintedAt = await page.evaluate(
    () => performance.timeOrigin + performance.getEntriesByName('painted')[0].startTime,
  );
  await page.evaluate(() => void setTimeout(() => window.close()));
  await once(child, 'exit');
  return { milliseconds: Math.round(paintedAt - startedAt), percent };
}

export default async function run() {
  const stopLab = startLab();
  const display = await openDisplay();
  const cli = new Cli(newFolder(), { DISPLAY: display.name });
  const empty = `${cli.home}/empty`;
  mkdirSync(empty);
  writeFileSync(`${empty}/package.json`, '{ "name": "empty", "version": "1.0.0", "main": "main.js" }');
  writeFileSync(`${empty}/main.js`, EMPTY_APP);
  writeFileSync(`${empty}/index.html`, `<p>Empty<script>${EMPTY_SCRIPT}</script>`);
  try {
    onLab(`seq ${JOBS} | xargs -P 2 -I @ sbatch -Q -H -J train-@ -o /dev/null --wrap true`);
    await cli.json('cluster', 'add', 'lab', '--ssh', LAB.host, '--ssh-config', LAB.sshConfig);
    writeFileSync(`${cli.home}/preferences.json`, '{ "version": 1, "route": { "cluster": "lab", "screen": "jobs" } }');
    const folders = [empty, ROOT];
    const percents = [];
    // The first start also fills the cache.
    for (const folder of folders) percents.push((await start(folder, cli.env, IDLE_SECONDS)).percent);
    // In turns, since the machine's speed drifts.
    const times = [[], []];
    for (let round = 0; round < STARTS; round++)
      for (const [index, folder] of folders.entries()) times[index].push((await start(folder, cli.env)).milliseconds);
    const medians = times.map((each) => each.sort((a, b) => a - b)[(STARTS - 1) / 2]);
    console.table(
      ['empty window', 'Jobdeck'].map((app, index) => ({
        app,
        'start, ms': medians[index],
        'ratio (at most 1.4)': (medians[index] / medians[0]).toFixed(2),
        'idle, % of a core (under 1)': percents[index].toFixed(2),
      })),
    );
  } finally {
    display.close();
    cancelEverything();
    stopLab();
    await removeFolder(cli.home);
  }
}
