import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runOn } from './login';

const SCRIPT = fileURLToPath(new URL('slurm-lab', import.meta.url));
// Not the system's temporary folder, which may be too long a path for a socket.
const FOLDER = '/tmp/jobdeck-slurm-lab';
const env = { ...process.env, SLURM_LAB_DIR: FOLDER, SLURM_LAB_SSH_PORT: '22122', SLURM_LAB_PORT: '26817' };

export const LAB = {
  folder: FOLDER,
  sshConfig: join(FOLDER, 'ssh/config'),
  host: 'slurm-lab',
  /** A tcsh login that prints a greeting. Without root, the lab has only one login. */
  tcshHost: process.getuid?.() === 0 ? 'slurm-lab-tcsh' : 'slurm-lab',
};

export const onLab = (script: string, host = LAB.host) => runOn(LAB.sshConfig, host, script);

/**
 * Spares a requeued job its two minutes of waiting. The pause is needed: Slurm fails a job with "credential revoked" if
 * it starts in the second in which it was requeued.
 */
export const restartSoon = (id: string) =>
  onLab(
    `until squeue -h -t PD -j ${id} | grep -q .; do sleep 0.3; done; sleep 2; scontrol update JobId=${id} StartTime=now`,
  );

export function cancelEverything() {
  for (const host of new Set([LAB.host, LAB.tcshHost])) onLab('scancel --user="$(id -un)"', host);
}

/** Starts a fresh lab and returns the way to stop it. A lab that is already up is used, and left up. */
export default function startLab() {
  if (spawnSync('ssh', ['-F', LAB.sshConfig, '-o', 'BatchMode=yes', LAB.host, 'squeue']).status === 0) return () => {};
  const lab = (verb: string) => void execFileSync(SCRIPT, [verb], { env, stdio: 'inherit' });
  lab('down');
  rmSync(FOLDER, { recursive: true, force: true });
  try {
    lab('up');
  } catch (error) {
    lab('down');
    throw error;
  }
  return () => lab('down');
}
