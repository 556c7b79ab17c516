// 1,000 short runs on three sshd workers, beside GNU parallel alone on the same workers.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createApp } from '../../src-main/app';
import { apiOver } from '../../src-main/contract/api/bridge';
import { PoolLab } from '../lab/pool';
import { Cli } from '../support/cli';
import { newFolder, removeFolder } from '../support/scratch';
import { timed } from '../support/timing';

const RUNS = Number(process.env.RUNS ?? 1000);
const SLOTS = [2, 2, 2];

/** From the submission until the queue is empty and every run is known to have completed. */
async function timeSweep(lab: PoolLab) {
  const cli = new Cli(newFolder());
  await cli.json('cluster', 'add', 'lab', ...lab.options(SLOTS));
  const app = await createApp({ home: cli.home, resident: false });
  const api = apiOver(app);
  const definition = { name: 'bench', script: 'echo {n}', parameters: { n: { from: 1, to: RUNS } } };
  const isBusy = () =>
    ['waiting', 'offered', 'running'].some((where) => readdirSync(`${lab.queue}/${where}`).length > 0);
  try {
    await api.describeSite({ cluster: 'lab' });
    return await timed(async () => {
      const { id: sweep } = await api.submitSweep({ cluster: 'lab', definition });
      while (isBusy() || existsSync(`${lab.queue}/dispatcher`)) await delay(200);
      const { counts } = await api.refreshSweep({ sweep });
      if (counts.completed !== RUNS) throw new Error(`Not all runs completed: ${JSON.stringify(counts)}`);
    });
  } finally {
    await app.close();
    await removeFolder(cli.home);
  }
}

function timeParallel(lab: PoolLab, options: string) {
  const logins = lab.names.map((name, index) => `${SLOTS[index]}/${name}`).join();
  const script = `seq ${RUNS} | parallel --plain ${options} -S ${logins} echo {} | wc -l`;
  return timed(async () => {
    // Not synchronously: the servers stall unless this process reads their logs.
    const printed = Number((await promisify(execFile)('ssh', ['-F', lab.head.clientConfig(), 'box', script])).stdout);
    if (printed !== RUNS) throw new Error(`GNU parallel ran ${printed} commands.`);
  });
}

export default async function run() {
  const rows = [];
  let baselines: number[] | undefined;
  for (const shared of [true, false]) {
    const lab = await new PoolLab().start({ shared });
    try {
      baselines ??= [await timeParallel(lab, ''), await timeParallel(lab, '--controlmaster')];
      const own = await timeSweep(lab);
      rows.push({
        folder: shared ? 'shared' : 'copied',
        'Jobdeck, s': (own / 1000).toFixed(1),
        'GNU parallel, s': (baselines[0] / 1000).toFixed(1),
        'ratio (at most 1.5)': (own / baselines[0]).toFixed(2),
        'with --controlmaster, s': (baselines[1] / 1000).toFixed(1),
        'ratio to that': (own / baselines[1]).toFixed(2),
      });
    } finally {
      await lab.remove();
    }
  }
  console.table(rows);
}
