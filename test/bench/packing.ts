// Many short runs on the Slurm lab: how soon they finish, and what they cost the file system.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { createApp } from '../../src-main/app';
import { apiOver } from '../../src-main/contract/api/bridge';
import startLab, { cancelEverything, LAB, onLab } from '../lab/slurm';
import { Cli } from '../support/cli';
import { newFolder, removeFolder } from '../support/scratch';
import { timed } from '../support/timing';

const AT_ONCE = 4;
const sweepOf = (runs: number, keys: object) => ({
  name: 'bench',
  script: 'echo {n}',
  parameters: { n: { from: 1, to: runs } },
  ...keys,
});
const packed = (runs: number) => sweepOf(runs, { pack: { runs, parallel: AT_ONCE } });

/** From the submission until `sweep wait` has seen every run complete. */
async function finish(cli: Cli, definition: object) {
  writeFileSync(`${cli.home}/sweep.json`, JSON.stringify(definition));
  let sweep;
  const milliseconds = await timed(async () => {
    const { id } = await cli.json('sweep', 'submit', `${cli.home}/sweep.json`);
    sweep = await cli.json('sweep', 'wait', id);
  });
  return { sweep, seconds: milliseconds / 1000 };
}

/** `shell` is the script's first line. Without one, each run has a login shell. */
async function finishing(cli: Cli, api, root: string, shell: string) {
  const script = `${shell}echo {n}`;
  const { runs } = await api.planSweep({ cluster: 'lab', definition: sweepOf(2000, { script }) });
  const folder = onLab(`mktemp -d -p ${root}`);
  for (const run of runs)
    writeFileSync(`${folder}/${run.index}.sh`, run.script.replace(/^cd .*$/m, ''), { mode: 0o755 });
  writeFileSync(`${root}/job.sh`, `#!/bin/sh\nls *.sh | xargs -P ${AT_ONCE} -n 1 sh -c 'exec ./$0 >$0.out'\n`);
  const job = `cd ${folder}; id=$(sbatch --parsable -c ${AT_ONCE} ../job.sh); while [ -n "$(squeue -h -j $id)" ]; do sleep 0.5; done`;
  const xargs = (await timed(async () => onLab(job))) / 1000;
  if (onLab(`cat ${folder}/*.sh.out | wc -l`) !== '2000') throw new Error('The baseline has not run every script.');
  const own = (await finish(cli, { ...packed(2000), script })).seconds;
  const array = (await finish(cli, sweepOf(2000, { script }))).seconds;
  console.table([
    {
      shell: shell.trim() || 'login',
      'packed, s': own.toFixed(1),
      'xargs -P, s': xargs.toFixed(1),
      'ratio (at most 2)': (own / xargs).toFixed(2),
      'a plain array, s': array.toFixed(1),
      'times sooner (at least 10)': (array / own).toFixed(1),
    },
  ]);
}

/** The calls that name a file of the work folder, by the login's shells and all that they start, while the sweep is read once. */
async function fileCallsOf(api, sweep: string, trace: string) {
  await api.refreshSweep({ sweep });
  const shells = onLab('pgrep -u "$(id -un)" -x sh')
    .split('\n')
    .flatMap((pid) => ['-p', pid]);
  const strace = spawn('strace', ['-f', '-y', '-e', 'trace=%file', '-o', trace, ...shells], { stdio: 'ignore' });
  await delay(1000);
  await api.refreshSweep({ sweep });
  strace.kill('SIGINT');
  await once(strace, 'exit');
  return readFileSync(trace, 'utf8').match(
    /^\d+ +\w+\((AT_FDCWD<\/tmp\/jobdeck-work[^>]*>, "[^/]|[^"]*"\/tmp\/jobdeck-work)/gm,
  )!.length;
}

async function load(cli: Cli, api) {
  const inodes = ({ directory, runs }) => (Number(onLab(`find ${directory} | wc -l`)) / runs.length).toFixed(2);
  const rows = [];
  for (const runs of [1000, 10_000]) {
    const note = async (kind: string, sweep) =>
      rows.push({
        runs,
        kind,
        'inodes per run': inodes(sweep),
        'file calls per refresh': await fileCallsOf(api, sweep.id, `${cli.home}/trace`),
      });
    for (const [kind, keys] of [
      ['held', {}],
      ['held, packed', { pack: 200 }],
    ] as const) {
      await note(
        kind,
        await api.submitSweep({
          cluster: 'lab',
          definition: sweepOf(runs, { ...keys, resources: { extra: '--hold' } }),
        }),
      );
      cancelEverything();
    }
    await note('finished, packed', (await finish(cli, { ...packed(runs), script: '#!/bin/sh\necho {n}' })).sweep);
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
    for (const shell of ['', '#!/bin/sh\n']) await finishing(cli, apiOver(app), root, shell);
    await load(cli, apiOver(app));
  } finally {
    await app.close();
    cancelEverything();
    onLab(`rm -rf ${root}`);
    stopLab();
    await removeFolder(cli.home);
  }
}
