import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { CONDA_PREFIX } from '../../scripts/tools.js';
import { runOn } from './login';
import { firstPort, labFolder } from './worker';

const SCRIPT = fileURLToPath(new URL('slurm-lab', import.meta.url));
const FOLDER = labFolder('slurm');
const env = {
  ...process.env,
  SLURM_LAB_DIR: FOLDER,
  SLURM_LAB_SSH_PORT: String(firstPort),
  SLURM_LAB_PORT: String(firstPort + 1),
  SLURM_LAB_SHARED: existsSync(CONDA_PREFIX) ? CONDA_PREFIX : '',
};

export const LAB = {
  folder: FOLDER,
  sshConfig: join(FOLDER, 'ssh/config'),
  host: 'slurm-lab',
  /** A tcsh login that prints a greeting. Without root, the lab has only one login. */
  tcshHost: process.getuid?.() === 0 ? 'slurm-lab-tcsh' : 'slurm-lab',
};

/** Runs one of the verbs that the header of `slurm-lab` lists. */
export const slurmLab = (args: string[], input = '', settings = {}) =>
  execFileSync(SCRIPT, args, { env: { ...env, ...settings }, input, encoding: 'utf8' });

export const onLab = (script: string, host = LAB.host) => runOn(LAB.sshConfig, host, script);

/** Such as 24.11. */
export const slurmRelease = () => parseFloat(onLab('squeue --version').split(' ')[1]);

/**
 * Spares a requeued job its two minutes of waiting. The pause is needed: Slurm fails a job with "credential revoked" if
 * it starts in the second in which it was requeued.
 */
export const restartSoon = (id: string) =>
  onLab(
    `until squeue -h -t PD -j ${id} | grep -q .; do sleep 0.5; done; sleep 2; scontrol update JobId=${id} StartTime=now`,
  );

export function cancelEverything() {
  for (const host of new Set([LAB.host, LAB.tcshHost])) onLab('scancel --user="$(id -un)"', host);
}

export async function removeLab(folder = FOLDER, root = process.env.SLURM_LAB_ROOT) {
  await promisify(execFile)(SCRIPT, ['down'], { env: { ...process.env, SLURM_LAB_DIR: folder, SLURM_LAB_ROOT: root } });
  rmSync(folder, { recursive: true, force: true });
}

/** Starts a fresh lab and returns the way to stop it. A lab that is already up is used, and left up. */
export default function startLab() {
  if (spawnSync('ssh', ['-F', LAB.sshConfig, '-o', 'BatchMode=yes', LAB.host, 'squeue']).status === 0) return () => {};
  const stop = () => {
    slurmLab(['down']);
    rmSync(FOLDER, { recursive: true, force: true });
  };
  stop();
  try {
    slurmLab(['up']);
  } catch (error) {
    slurmLab(['down']);
    throw error;
  }
  return stop;
}
