// What the wrapper, the records and the sampler add to one run, beside the same script in a login shell.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { jobFiles } from '../../src-main/schedulers/runner/job-files';
import { plan, slurm } from '../support/planning';
import { newFolder, removeFolder, writeIn } from '../support/scratch';
import { median, timed } from '../support/timing';

/** The job's files are Slurm's, and so are its variables. It runs without Slurm, whose own processes are not counted. */
const ENV = {
  PATH: '/usr/bin:/bin',
  SLURM_JOB_ID: '7',
  SLURM_ARRAY_JOB_ID: '7',
  SLURM_ARRAY_TASK_ID: '0',
  SLURMD_NODENAME: 'node',
};

async function measure(root: string, script: string, isPreemptible: boolean) {
  const { directory, runs } = plan({ script, repeats: 2 }, { root });
  const folder = `${directory}/submissions/0`;
  const { hooks, sampling, commands } = slurm.batch;
  const files = jobFiles({
    ...{ sweepFolder: directory, submissionFolder: folder, runs: [0], keepsIndices: true, runCount: 2, revision: '' },
    ...{
      intervalSeconds: 10,
      stopOnFailure: false,
      onPreempt: undefined,
      needs: [],
      isPreemptible,
      hooks,
      sampling,
      commands,
    },
  });
  for (const [name, text] of Object.entries(files)) writeIn(folder, name, text, 0o755);
  writeIn(root, 'bin/squeue', '#!/bin/sh\necho "RUNNING|N/A|9999999999|0|1:00|"', 0o755);
  const start = (command: string[]) => {
    rmSync(`${directory}/runs`, { recursive: true, force: true });
    writeIn(directory, 'runs/0/script.sh', runs()[0].script);
    const env = { ...ENV, HOME: root, PATH: `${root}/bin:${ENV.PATH}`, SLURM_JOB_PARTITION: 'low' };
    return timed(async () => execFileSync(command[0], command.slice(1), { env }));
  };
  const costOf = async (command: string[]) => {
    await start(['strace', '-f', '-e', 'trace=process', '-o', `${root}/trace`, ...command]);
    const processes = new Set(readFileSync(`${root}/trace`, 'utf8').match(/^\d+/gm)).size;
    return { processes, milliseconds: await median(script.includes('sleep') ? 3 : 25, () => start(command)) };
  };
  const [bare, own] = [
    await costOf(['bash', '-l', `${directory}/runs/0/script.sh`]),
    await costOf(['sh', `${folder}/job.sh`]),
  ];
  return {
    script,
    isPreemptible,
    'processes added': own.processes - bare.processes,
    'ms added': Math.round(own.milliseconds - bare.milliseconds),
    'ms in a login shell': Math.round(bare.milliseconds),
  };
}

export default async function run() {
  const root = newFolder();
  const rows = [];
  for (const [script, isPreemptible] of [
    ['echo 1', false],
    ['echo 1', true],
    ['sleep 2.5', false],
    ['sleep 2.5', true],
  ] as const)
    rows.push(await measure(root, script, isPreemptible));
  console.table(rows);
  await removeFolder(root);
}
