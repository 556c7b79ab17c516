import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { runOn } from './login';

export const SLURM_COMMANDS = [
  'squeue',
  'sacct',
  'sinfo',
  'scontrol',
  'sacctmgr',
  'sbatch',
  'scancel',
  'sprio',
  'sshare',
  'sstat',
];
export const OAR_COMMANDS = ['oarstat', 'oarnodes', 'oarsub', 'oardel'];

/**
 * Puts a script in front of each of these commands, for a profile that is saved with `options`. It logs the call, and can
 * stand in for a fault that the lab cannot be made to have. In a fault, `real` runs the real command.
 */
export function placeShims({ sshConfig, host }: { sshConfig: string; host: string }, commands: string[]) {
  const folder = runOn(sshConfig, host, 'mktemp -d /tmp/jobdeck-shims-XXXXXX');
  const fault = (name: string, script = 'real "$@"') => {
    const text = `#!/bin/sh\necho ${name} >>${folder}/calls\nreal() { /usr/bin/${name} "$@"; }\n${script}\n`;
    writeFileSync(`${folder}/${name}`, text, { mode: 0o755 });
  };
  for (const name of commands) fault(name);
  return {
    folder,
    fault,
    options: ['--setup', `PATH=${folder}:$PATH`],
    calls: () => (existsSync(`${folder}/calls`) ? readFileSync(`${folder}/calls`, 'utf8').trim().split('\n') : []),
    remove: () => void runOn(sshConfig, host, `rm -rf ${folder}`),
  };
}
