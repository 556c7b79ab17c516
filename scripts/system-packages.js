// As root on Debian, installs the system packages that the tests and checks lack. Elsewhere it does nothing.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { run } from './setup.js';
import { CONDA_PREFIX, hasCondaPrograms, isRoot, which } from './tools.js';

/** The labs install their own. Chromium brings the libraries that Electron needs. */
const PACKAGES = [
  'chromium',
  'chromium-headless-shell',
  'xvfb',
  'xauth',
  'shellcheck',
  'zsh',
  'fish',
  'libpam-oath',
  'oathtool',
  'openssl',
  'bsdutils',
  'gnome-keyring',
  'dbus-daemon',
  'libsecret-1-0',
  'environment-modules',
  'git',
  'python3',
  'parallel',
  'rsync',
  'iproute2',
  'busybox-static',
];

/** @param {string} name */
function isInstalled(name) {
  return spawnSync('dpkg-query', ['-Wf', '${db:Status-Status}', name], { encoding: 'utf8' }).stdout === 'installed';
}

const canInstall = isRoot && existsSync('/etc/debian_version');

export function installMissingPackages() {
  if (!canInstall) return;
  // A failure shows later, as a skipped tier.
  for (const lab of ['slurm-lab', 'oar-lab']) run(`test/lab/${lab}`, ['install']);
  installPackages(PACKAGES);
  // Debian 12 has no JupyterLab or Apptainer, and a GNU parallel that calls ssh otherwise than today's.
  if (!hasCondaPrograms() && which('micromamba'))
    run('micromamba', [
      'create',
      '-yq',
      '--prefix',
      CONDA_PREFIX,
      '--channel',
      'conda-forge',
      'jupyterlab',
      'parallel',
      'apptainer',
    ]);
}

/**
 * Makes the root folder that a lab takes another release of a scheduler from.
 * @param {'Slurm' | 'OAR'} scheduler
 * @param {{ suite: string, root: string }} release
 */
export function installRelease(scheduler, { suite, root }) {
  if (!canInstall) return;
  installPackages(['mmdebstrap']);
  run('test/lab/debian-root', [suite, root, scheduler]);
}

/** @param {{ suite: string, root: string }} release */
export function installOpenSshRelease(release) {
  if (!canInstall) return;
  installRelease('Slurm', release);
  installPackages(['patchelf']);
  run('test/lab/openssh-from', [release.root]);
}

/** @param {string[]} names */
export function installPackages(names) {
  const missing = canInstall ? names.filter((name) => !isInstalled(name)) : [];
  if (missing.length === 0) return;
  /** @param {string[]} args */
  const apt = (args) =>
    run('apt-get', ['-o', 'DPkg::Lock::Timeout=300', ...args], {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
  apt(['update']);
  apt(['install', '--yes', '--no-install-recommends', ...missing]);
}
