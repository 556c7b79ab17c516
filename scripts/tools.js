// Finds the programs that the tests need.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT } from './setup.js';

/** @param {string} name */
export function which(name) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path)) ?? null;
}

export function findChromium() {
  const onMacOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
  const found = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'].map(which).find(Boolean);
  return process.env.CHROMIUM_PATH ?? found ?? (existsSync(onMacOS) ? onMacOS : null);
}

/** Electron's package downloads its program at first use, unless ELECTRON_OVERRIDE_DIST_PATH names one. */
export function findElectron() {
  const { stdout } = spawnSync(process.execPath, ['--print', "require('electron')"], { cwd: ROOT, encoding: 'utf8' });
  const program = stdout.trim().split('\n').at(-1) ?? '';
  return existsSync(program) ? program : null;
}

export const isRoot = process.getuid?.() === 0;

/** Whether a test's sshd can have accounts of its own, which needs a mount namespace and an overlay. */
export function canIsolateSshd() {
  return (
    isRoot &&
    which('sshd') !== null &&
    spawnSync('unshare', ['--mount', 'mount', '-t', 'overlay', '-o', 'lowerdir=/etc:/usr/share', 'overlay', '/etc'])
      .status === 0
  );
}

/** The OAR lab lives in namespaces of its own. */
export function hasOar() {
  return canIsolateSshd() && existsSync('/usr/sbin/Almighty');
}

/** As root, the Slurm lab keeps its accounts in a mount namespace. */
export function hasSlurm() {
  if (isRoot && !canIsolateSshd()) return false;
  return ['munged', 'mariadbd', 'slurmdbd', 'slurmctld', 'slurmd', 'sshd', 'tcsh'].every(which);
}

/** Where the tests' programs from conda-forge are installed. */
export const CONDA_PREFIX = '/var/tmp/jobdeck-conda';
export const hasCondaPrograms = () =>
  ['jupyter-lab', 'parallel', 'apptainer'].every((name) => existsSync(`${CONDA_PREFIX}/bin/${name}`));
