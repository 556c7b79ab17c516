import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { cancelEverything, LAB, onLab } from '../lab/slurm';
import { Cli } from '../support/cli';
import { scratch, writeIn } from '../support/fixtures';
import { sweepTools } from '../support/scheduler-suite';

const COMMANDS = ['squeue', 'sacct', 'sinfo', 'scontrol', 'sacctmgr', 'sbatch', 'scancel'];

/** The lab as the saved cluster "lab", with a work folder of its own. */
export async function openLab({ host = LAB.host, options = [] as string[] } = {}) {
  const root = onLab(`mktemp -d /tmp/jobdeck-work-XXXXXX`, host);
  onTestFinished(() => {
    cancelEverything();
    onLab(`while [ -n "$(squeue --me -h)" ]; do sleep 0.2; done; rm -rf ${root}`, host);
  });
  const cli = new Cli(scratch());
  await cli.json(
    'cluster',
    'add',
    'lab',
    '--ssh',
    host,
    '--ssh-config',
    LAB.sshConfig,
    '--root',
    `${root}/it's 100%`,
    ...options,
  );
  const target = { cli, cluster: 'lab' };
  return { ...target, ...sweepTools(target), root };
}

/**
 * The lab with a script in front of each Slurm command. It logs the call, and can stand in for a fault that the lab
 * cannot be made to have. In a fault, `real` runs the real command.
 */
export async function openWatchedLab() {
  const folder = onLab('mktemp -d /tmp/jobdeck-shims-XXXXXX');
  onTestFinished(() => void onLab(`rm -rf ${folder}`));
  const fault = (name: string, script = 'real "$@"') => {
    const text = `#!/bin/sh\necho ${name} >>${folder}/calls\nreal() { /usr/bin/${name} "$@"; }\n${script}\n`;
    chmodSync(writeIn(folder, name, text), 0o755);
  };
  for (const name of COMMANDS) fault(name);
  const calls = () => (existsSync(`${folder}/calls`) ? readFileSync(`${folder}/calls`, 'utf8').trim().split('\n') : []);
  return { ...(await openLab({ options: ['--setup', `PATH=${folder}:$PATH`] })), fault, calls };
}
