// 1,000 short runs on three sshd workers, beside GNU parallel alone on the same workers.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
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
      const { id: sweep, directory } = await api.submitSweep({ cluster: 'lab', definition });
      symlinkSync(`${directory}/runs`, `${lab.board}/runs`);
      while (isBusy() || existsSync(`${lab.queue}/dispatcher`)) await delay(200);
      const { counts } = await api.refreshSweep({ sweep });
      if (counts.completed !== RUNS) throw new Error(`Not all runs completed: ${JSON.stringify(counts)}`);
    });
  } finally {
    await app.close();
    await removeFolder(cli.home);
  }
}

/** `before` is not timed. `command` must print a line for each run. */
async function timeParallel(lab: PoolLab, command: string, before = 'true') {
  const logins = lab.names.map((name, index) => `${SLOTS[index]}/${name}`).join();
  // Not synchronously: the servers stall unless this process reads their logs.
  const onHead = (script: string) => promisify(execFile)('ssh', ['-F', lab.head.clientConfig(), 'box', script]);
  await onHead(before);
  return timed(async () => {
    const { stdout } = await onHead(
      `seq 0 ${RUNS - 1} | parallel --plain --controlmaster -S ${logins} ${command} | wc -l`,
    );
    if (Number(stdout) !== RUNS) throw new Error(`GNU parallel ran ${stdout.trim()} commands.`);
  });
}

async function inLab<Result>(shared: boolean, work: (lab: PoolLab) => Promise<Result>) {
  const lab = await new PoolLab().start({ shared });
  return work(lab).finally(() => lab.remove());
}

export default async function run() {
  const [shared, scripts, echo] = await inLab(true, async (lab) => [
    await timeSweep(lab),
    await timeParallel(lab, `bash -l ${lab.board}/runs/{}/script.sh`),
    await timeParallel(lab, 'echo {}'),
  ]);
  const [copied, transfers] = await inLab(false, async (lab) => [
    await timeSweep(lab),
    await timeParallel(
      lab,
      `--transferfile {}.sh --return {}.out --cleanup 'bash -l {}.sh | tee {}.out'`,
      `for n in $(seq 0 ${RUNS - 1}); do echo "echo $n" >$n.sh; done`,
    ),
  ]);
  const row = (folder: string, own: number, baseline: string, time: number) => ({
    folder,
    'Jobdeck, s': (own / 1000).toFixed(1),
    'parallel --controlmaster running': baseline,
    'that, s': (time / 1000).toFixed(1),
    ratio: (own / time).toFixed(2),
  });
  console.table([
    row('shared', shared, 'the same scripts in a login shell (at most 1.5)', scripts),
    row('shared', shared, 'echo', echo),
    row('copied', copied, 'the same scripts, with --transferfile and --return', transfers),
    row('copied', copied, 'the same scripts, in a shared folder', scripts),
    row('copied', copied, 'echo', echo),
  ]);
}
