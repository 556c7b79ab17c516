// 100 jobs with their GPU model on the OAR lab, beside a loop of "oarstat -p" and the two bare commands.
import { setTimeout as delay } from 'node:timers/promises';
import { createApp } from '../../src-main/app';
import { apiOver } from '../../src-main/contract/api/bridge';
import startOarLab, { deleteEverything, OAR_LAB, onOar } from '../lab/oar';
import { Cli } from '../support/cli';
import { newFolder, removeFolder } from '../support/scratch';
import { median, timed } from '../support/timing';

const JOBS = 100;
const RUNNING = 32;

/** Timed on the login node, so without SSH. */
const onLoginNode = async (script: string) =>
  Number(onOar(`start=$(date +%s%N); { ${script}; } >/dev/null; echo $((($(date +%s%N) - start) / 1000000))`));

async function measure(home: string, isFirst: boolean) {
  const app = await createApp({ home, resident: false });
  const api = apiOver(app);
  const list = async () => {
    const { jobs } = await api.queryJobs({ cluster: 'lab', properties: ['gpu_model'] });
    if (jobs.length !== JOBS || !jobs.some((job) => job.properties.gpu_model.includes('A100,80GB')))
      throw new Error('The listing is wrong.');
  };
  // Signs in and finds the scheduler, and learns nothing about its resources.
  await api.queryJobs({ cluster: 'lab', users: ['nobody'] });
  if (!isFirst) await list();
  return timed(list).finally(() => app.close());
}

export default async function run() {
  const stopLab = startOarLab();
  const cli = new Cli(newFolder());
  try {
    await cli.json('cluster', 'add', 'lab', '--ssh', OAR_LAB.host, '--ssh-config', OAR_LAB.sshConfig);
    onOar(`oarsub --array ${JOBS} -O /dev/null -E /dev/null 'sleep 3000'`);
    while (Number(onOar(`oarstat -J -u | grep -c Running || :`)) < RUNNING) await delay(2000);
    await delay(5000);
    const loop = await onLoginNode(
      `for id in $(oarstat -J -u | sed -n 's/.*"Job_Id" : \\([0-9]*\\).*/\\1/p'); do oarstat -p -j $id; done`,
    );
    const bare = await median(9, () => onLoginNode('oarstat -J -f -u; oarnodes -J'));
    const rows = [];
    for (const isFirst of [true, false]) {
      const own = await median(9, () => measure(cli.home, isFirst));
      rows.push({
        listing: isFirst ? 'first' : 'later',
        'Jobdeck, ms': Math.round(own),
        'loop, ms': loop,
        'times faster (at least 20)': (loop / own).toFixed(1),
        'two bare commands, ms': bare,
        'ratio (at most 1.3)': (own / bare).toFixed(2),
      });
    }
    console.table(rows);
  } finally {
    deleteEverything();
    stopLab();
    await removeFolder(cli.home);
  }
}
