// A synthetic GPU log of 5 million rows, beside pandas with matplotlib, and one of 50 million.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { installPackages } from '../../scripts/system-packages.js';
import { createApp } from '../../src-main/app';
import { apiOver } from '../../src-main/contract/api/bridge';
import { LOG_GPUS, LOG_START, LOG_STEP, writeGpuLog } from '../support/big-gpu-log';
import { Cli } from '../support/cli';
import { CLI } from '../support/paths';
import { newFolder, removeFolder } from '../support/scratch';
import { median, timed } from '../support/timing';
import { openWindow } from '../support/window';

const PYTHON = '/usr/bin/python3';
const ROWS = 5_000_000;
const POINTS = 1000;
/** The large log and its cache. */
const BYTES_NEEDED = 5e9;

/** What a notebook does: it loads the whole file, and plots every hundredth row of one GPU. */
const NOTEBOOK = `
import sys, matplotlib, pandas
matplotlib.use('Agg')
from matplotlib import pyplot
log = pandas.read_csv(sys.argv[1])
rows = log[log.gpu_index == 0][::100]
names = log.columns[2:9]
figure, axes = pyplot.subplots(len(names), sharex=True)
for axis, name in zip(axes, names):
    axis.plot(rows.timestamp, rows[name])
figure.savefig(sys.argv[2])`;

/** The least that a reader built on DuckDB would do: one pass that sums up each ten minutes of each GPU. */
const ONE_PASS = `require('@duckdb/node-api').DuckDBInstance.create().then((database) => database.connect()).then((connection) =>
  connection.run(\`SELECT gpu_index, floor(timestamp / 600), min(COLUMNS(*)), max(COLUMNS(*)), sum(COLUMNS(*))
    FROM read_csv(?) GROUP BY ALL\`, [process.argv[1]]))`;

const METER = `
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)`;

/** The time and peak memory of a whole process. */
function meter(command: string[], home?: string) {
  const env = { ...process.env, JOBDECK_HOME: home };
  const { status, stdout, stderr } = spawnSync(PYTHON, ['-c', METER, ...command], { env, encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  const [seconds, cpuSeconds, mebibytes] = stdout.split(' ').map(Number);
  return { seconds, cpuSeconds, mebibytes };
}

type Usage = ReturnType<typeof meter>;
const middleOf = (runs: Usage[]) => runs.sort((a, b) => a.seconds - b.seconds)[runs.length >> 1];
const shown = ({ seconds, cpuSeconds, mebibytes }: Usage) => ({
  s: Number(seconds.toFixed(2)),
  'CPU s': Number(cpuSeconds.toFixed(2)),
  MiB: Math.round(mebibytes),
});

function chart(path: string, home: string, isFirst: boolean) {
  mkdirSync(home, { recursive: true });
  if (isFirst) rmSync(join(home, 'cache/tables'), { recursive: true, force: true });
  return meter([process.execPath, CLI, 'telemetry', path, '--points', String(POINTS), '--json'], home);
}

/** Milliseconds in a running core: to open a file that is in the cache, and to zoom to parts of it. */
async function browse(path: string, home: string, rows: number) {
  const app = await createApp({ home, resident: false });
  const read = (range?: { from: number; to: number }) =>
    timed(() => apiOver(app).readTelemetry({ source: { cluster: 'local', path }, points: POINTS, range }));
  try {
    const reopening = await read();
    const duration = (rows / LOG_GPUS) * LOG_STEP;
    const zooms: Record<string, number> = {};
    for (const share of [0.5, 0.1, 0.02, 0.01, 0.001, 0.00001]) {
      let index = 0;
      const zoom = () => {
        const from = LOG_START + (duration * (1 - share) * ++index) / 8;
        return read({ from, to: from + duration * share });
      };
      zooms[`${share * 100} %`] = Math.round(await median(7, zoom));
    }
    return { reopening, zooms };
  } finally {
    await app.close();
  }
}

/** Milliseconds from dropping the file on the window until it has drawn a chart, and until that has its figures. */
async function inWindow(path: string, home: string) {
  rmSync(home, { recursive: true, force: true });
  const window = await openWindow(new Cli(home));
  const { page } = window;
  try {
    await page.getByRole('button', { name: 'Telemetry' }).click();
    await page.waitForTimeout(3000);
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    const startedAt = Date.now();
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data });
    // Chart.js sizes a canvas as it first draws.
    await page.waitForFunction(() => document.querySelector('figure canvas[width]'));
    const first = Date.now() - startedAt;
    await page.waitForFunction(() => document.querySelector('footer strong'), null, { polling: 50, timeout: 120_000 });
    return { 'first picture, ms (target 1,000)': first, 'all of it, ms': Date.now() - startedAt };
  } finally {
    await window.close();
  }
}

/** Semicolons, decimal commas and Windows line ends. */
const asSpreadsheet = (path: string, target: string) =>
  execFileSync('sh', ['-c', `tr ',.' ';,' <"$0" | sed 's/$/\\r/' >"$1"`, path, target]);

export default async function run() {
  installPackages(['python3-pandas', 'python3-matplotlib']);
  const folder = newFolder();
  const [path, home] = [join(folder, 'log.csv'), join(folder, 'home')];
  const times = (ratio: number) => `${ratio.toFixed(1)} times`;
  try {
    await writeGpuLog(path, ROWS);
    console.log(`5 million rows, ${Math.round(statSync(path).size / 1e6)} MB; the middle of three runs`);
    const pairs = [1, 2, 3].map(() => [
      meter([PYTHON, '-c', NOTEBOOK, path, join(folder, 'chart.png')]),
      chart(path, home, true),
    ]);
    const [pandas, first] = [middleOf(pairs.map(([run]) => run)), middleOf(pairs.map(([, run]) => run))];
    const again = chart(path, home, false);
    const visits = [await browse(path, home, ROWS), await browse(path, home, ROWS), await browse(path, home, ROWS)];
    const { reopening, zooms } = visits.sort((a, b) => a.reopening - b.reopening)[1];
    const saved = join(folder, 'saved.csv');
    asSpreadsheet(path, saved);
    console.table({
      'pandas with matplotlib': shown(pandas),
      'first chart': shown(first),
      again: shown(again),
      'one pass of DuckDB': shown(middleOf([1, 2, 3].map(() => meter([process.execPath, '-e', ONE_PASS, path])))),
      'as a spreadsheet saves it': shown(middleOf([1, 2, 3].map(() => chart(saved, home, true)))),
    });
    console.table([await inWindow(path, home)]);
    console.log(`First chart: ${times(pandas.seconds / first.seconds)} faster (target 4)`);
    console.log(`Memory: ${times(pandas.mebibytes / first.mebibytes)} less (target 3)`);
    console.log(
      `Reopening: ${Math.round(reopening)} ms, ${times((pandas.seconds * 1000) / reopening)} faster (target 20)`,
    );
    console.table({ 'zoom, ms (target 100)': zooms });

    const { bavail, bsize } = statfsSync(folder);
    if (bavail * bsize < BYTES_NEEDED) return console.log(`50 million rows: skipped, for lack of 5 GB in ${folder}`);
    await writeGpuLog(path, 10 * ROWS);
    const large = chart(path, home, true);
    console.table({ '50 million rows': shown(large) });
    console.log(
      `Ten times the rows: ${times(large.seconds / first.seconds)} the time (targets: 10, and under 954 MiB)`,
    );
    console.table({ 'zoom, ms': (await browse(path, home, 10 * ROWS)).zooms });
    console.table([await inWindow(path, home)]);
  } finally {
    await removeFolder(folder);
  }
}
