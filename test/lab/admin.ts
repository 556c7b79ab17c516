import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { OAR_LAB } from './oar';
import { slurmLab } from './slurm';

const PATH = '/usr/sbin:/usr/bin:/sbin:/bin';

/** Runs a script as the Slurm lab's admin, who is whoever started it. */
export const asSlurmAdmin = (script: string) => slurmLab(['admin'], script);

/** Runs a script as root in the OAR lab's namespaces, where alone its settings exist. */
export function asOarAdmin(script: string) {
  const [pid] = readFileSync(join(dirname(OAR_LAB.sshConfig), 'pid'), 'utf8').split(' ');
  const args = ['--target', pid, '--mount', '--pid', '--ipc', '--uts', '--root', '--wd', 'sh', '-ec', script];
  return execFileSync('nsenter', args, { env: { PATH, USER: 'root' }, encoding: 'utf8' });
}

/** Drains cpu02 and books the GPU nodes for maintenance in three days. Returns the way to undo both. */
export function disturbSlurm() {
  asSlurmAdmin(`scontrol create reservation ReservationName=firmware StartTime=now+3days Duration=08:00:00 Users=root Flags=MAINT,IGNORE_JOBS Nodes=gpu01,gpu02
scontrol update NodeName=cpu02 State=DRAIN Reason='fan | <b>2</b> is broken'`);
  return () =>
    void asSlurmAdmin('scontrol update NodeName=cpu02 State=RESUME; scontrol delete ReservationName=firmware');
}

/** Restarts Slurm with these lines added to its settings. Returns the way to undo that. */
export function reconfigureSlurm(lines: string) {
  const restart = (SLURM_LAB_EXTRA: string) => {
    slurmLab(['stop', 'slurmctld', 'cpu01', 'cpu02', 'gpu01', 'gpu02']);
    slurmLab(['up'], '', { SLURM_LAB_EXTRA });
  };
  restart(lines);
  return () => restart('');
}
