// Queueing 1,000 runs, planning 100,000 and reading 10,000, on the Slurm lab, each beside its baseline.
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { createApp } from '../../src-main/app';
import { apiOver } from '../../src-main/contract/api/bridge';
import startLab, { cancelEverything, LAB, onLab } from '../lab/slurm';
import { Cli } from '../support/cli';
import { CLI } from '../support/paths';
import { newFolder, removeFolder } from '../support/scratch';
import { median, timed } from '../support/timing';

const held = (runs: number) => ({
  name: 'bench',
  script: 'echo {n}',
  parameters: { n: { from: 1, to: runs } },
  resources: { extra: '--hold', time: '5' },
});

/** Checks how many jobs there are, and clears the queue. */
async function expectQueued(count: number) {
  const found = Number(onLab('squeue --me -h -r | wc -l'));
  if (found !== count) throw new Error(`${found} jobs are queued instead of ${count}.`);
  cancelEverything();
  await delay(3000);
}

async function queueing(api, root: string) {
  const loop = `cd ${root}; start=$(date +%s%N)
for n in $(seq 1000); do printf '#!/bin/sh\\necho %s\\n' $n >job.sh; sbatch -Q --hold -t 5 job.sh; done
echo $((($(date +%s%N) - start) / 1000000))`;
  const measure = (work: () => Promise<number>) => median(3, () => work().finally(() => expectQueued(1000)));
  const own = await measure(() => timed(() => api.submitSweep({ cluster: 'lab', definition: held(1000) })));
  const baseline = await measure(async () => Number(onLab(loop)));
  console.table([
    {
      'queue 1,000, ms': Math.round(own),
      'sbatch loop, ms': baseline,
      'times faster (at least 20)': (baseline / own).toFixed(1),
    },
  ]);
}

async function planning(api, cli: Cli) {
  const report = `${cli.home}/report.cjs`;
  // Not maxRSS, which a process inherits from the one that starts it.
  writeFileSync(
    report,
    `const fs = require('fs');
    const peak = () => /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1];
    process.on('exit', () => fs.writeFileSync(__filename + '.kb', peak()));`,
  );
  const rows = [];
  for (const side of [1, 100]) {
    const file = `${cli.home}/plan.json`;
    const script =
      '#SBATCH -J r-{a}-{b}\n#SBATCH -o {output_dir}{a}-{b}-{c}.out\npython train.py --a {a} --b "{b}" --c {c} --out {run_dir}';
    const parameters = {
      a: { from: 1, to: side },
      b: { from: 0.01, to: side / 100, step: 0.01 },
      c: { from: 1, to: 10 },
    };
    const definition = { name: 'bench', script, parameters, resources: { cpus: '{c}', time: '10' } };
    writeFileSync(file, JSON.stringify(definition));
    const run = async () => {
      const output = openSync(`${file}.out`, 'w');
      execFileSync(process.execPath, ['--require', report, CLI, 'sweep', 'plan', file, '-c', 'lab', '--json'], {
        env: cli.env,
        stdio: ['ignore', output, 'inherit'],
      });
      closeSync(output);
    };
    rows.push({
      'planning, ms (under 2,000)': Math.round(
        await median(5, () => timed(() => api.planSweep({ cluster: 'lab', definition }))),
      ),
      'all of sweep plan --json, ms': Math.round(await median(5, () => timed(run))),
      'peak MB (under 300)': Math.round((Number(readFileSync(`${report}.kb`, 'utf8')) * 1024) / 1e6),
      runs: JSON.parse(readFileSync(`${file}.out`, 'utf8')).runs.length,
    });
  }
  console.table(rows);
}

async function reading(api) {
  const rows = [];
  for (const runs of [10, 10_000]) {
    const { id: sweep, counts } = await api.submitSweep({ cluster: 'lab', definition: held(runs) });
    await api.refreshSweep({ sweep });
    const before = (await api.listActivity({ cluster: 'lab' })).at(-1).id;
    const milliseconds = await timed(() => api.refreshSweep({ sweep }));
    const commands = (await api.listActivity({ cluster: 'lab' })).filter(({ id }) => id > before).length;
    rows.push({ runs, queued: counts.pending, 'commands for their status': commands, ms: Math.round(milliseconds) });
    await expectQueued(counts.pending);
  }
  console.table(rows);
}

export default async function run() {
  const stopLab = startLab();
  const cli = new Cli(newFolder());
  const root = onLab('mktemp -d /tmp/jobdeck-work-XXXXXX');
  await cli.json('cluster', 'add', 'lab', '--ssh', LAB.host, '--ssh-config', LAB.sshConfig, '--root', root);
  const app = await createApp({ home: cli.home, resident: false });
  try {
    const api = apiOver(app);
    await api.describeSite({ cluster: 'lab' });
    await planning(api, cli);
    await queueing(api, root);
    await reading(api);
  } finally {
    await app.close();
    cancelEverything();
    onLab(`rm -rf ${root}`);
    stopLab();
    await removeFolder(cli.home);
  }
}
