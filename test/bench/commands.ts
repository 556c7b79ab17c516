// Whole commands on the Slurm lab, each in turns with its baseline.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import startLab, { cancelEverything, LAB, onLab } from '../lab/slurm';
import { Cli } from '../support/cli';
import { CLI } from '../support/paths';
import { newFolder, removeFolder } from '../support/scratch';
import { timed } from '../support/timing';

const middle = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1];
const ssh = (command: string) => ['ssh', '-F', LAB.sshConfig, LAB.host, command];
const jobdeck = (...args: string[]) => [process.execPath, CLI, ...args];

export default async function run() {
  const stopLab = startLab();
  const cli = new Cli(newFolder());
  const root = onLab('mktemp -d /tmp/jobdeck-work-XXXXXX');
  const time = ([program, ...args]: string[]) =>
    timed(async () => {
      const child = spawn(program, args, { env: cli.env, stdio: ['ignore', 'pipe', 'inherit'] });
      child.stdout.resume();
      if ((await once(child, 'close'))[0] !== 0) throw new Error(`${args.join(' ')} has failed.`);
    });
  const rows = [];
  const compare = async (work: string, target: number, rounds: number, commands: string[][], tidy = async () => {}) => {
    const times = [[], []];
    for (let round = 0; round < rounds; round++)
      for (const [index, command] of commands.entries()) times[index].push(await time(command).finally(tidy));
    const [own, baseline] = times.map(middle);
    rows.push({
      work,
      'Jobdeck, ms': Math.round(own),
      'baseline, ms': Math.round(baseline),
      ratio: (own / baseline).toFixed(3),
      target,
    });
  };
  try {
    await cli.json('cluster', 'add', 'lab', '--ssh', LAB.host, '--ssh-config', LAB.sshConfig, '--root', root);
    await compare('--version', 1.5, 21, [jobdeck('--version'), [process.execPath, '-e', '0']]);
    onLab('for job in $(seq 10); do sbatch -Q -H -o /dev/null --wrap true; done');
    await compare('jobs', 1.3, 21, [jobdeck('jobs'), ssh('squeue --me')]);
    onLab('for array in $(seq 20); do sbatch -Q -H -a 0-999 -o /dev/null --wrap true; done');
    await compare('jobs --expand --json', 2, 7, [jobdeck('jobs', '--expand', '--json'), ssh('squeue --me --array')]);
    cancelEverything();

    const file = `${cli.home}/sweep.json`;
    const resources = { extra: '--hold', time: '5' };
    writeFileSync(
      file,
      JSON.stringify({ name: 'bench', script: 'echo {n}', parameters: { n: { from: 1, to: 1000 } }, resources }),
    );
    const loop = `cd ${root}; for n in $(seq 1000); do printf '#!/bin/sh\\necho %s\\n' $n >job.sh; sbatch -Q --hold -t 5 job.sh; done`;
    await compare('sweep submit', 0.1, 3, [jobdeck('sweep', 'submit', file), ssh(loop)], async () => {
      if (onLab('squeue --me -h -r | wc -l') !== '1000') throw new Error('Not every run was queued.');
      cancelEverything();
      await delay(3000);
    });
    console.table(rows);
  } finally {
    cancelEverything();
    onLab(`rm -rf ${root}`);
    stopLab();
    await removeFolder(cli.home);
  }
}
