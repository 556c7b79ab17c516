// The tiers of the tests, and what each needs.
import { existsSync } from 'node:fs';
import { OAR_2_6, SLURM_RELEASES } from './slurm-releases.js';
import { canIsolateSshd, findChromium, findElectron, hasOar, hasSlurm, which } from './tools.js';

const AS_ROOT = 'sudo --preserve-env=PATH npm test   (on Debian, in a machine or container that you can spare)';

/** @typedef {{ met: () => unknown, lack: string, remedy: string }} Need */

/** @satisfies {Record<string, Need>} */
const NEEDS = {
  sh: { met: () => which('sh'), lack: 'a POSIX shell', remedy: 'wsl npm test' },
  linux: {
    met: () => process.platform === 'linux',
    lack: 'Linux',
    remedy: 'the release workflow tries the other systems',
  },
  sshd: {
    met: () => canIsolateSshd() && ['tcsh', 'zsh', 'fish', 'oathtool', 'parallel', 'rsync', 'ip'].every(which),
    lack: 'root, sshd, GNU parallel and rsync',
    remedy: AS_ROOT,
  },
  slurm: { met: hasSlurm, lack: 'Slurm', remedy: 'sudo test/lab/slurm-lab install' },
  oar: {
    met: hasOar,
    lack: 'OAR, or root to run it',
    remedy: 'sudo test/lab/oar-lab install, and run the tests as root',
  },
  chromium: { met: findChromium, lack: 'Chromium', remedy: 'sudo apt-get install chromium   (or set CHROMIUM_PATH)' },
  electron: {
    met: findElectron,
    lack: 'Electron',
    remedy: 'npx install-electron   (or set ELECTRON_OVERRIDE_DIST_PATH)',
  },
  keyring: { met: () => ['gnome-keyring-daemon', 'dbus-daemon'].every(which), lack: 'a keyring', remedy: AS_ROOT },
  display: {
    met: () => process.platform !== 'linux' || which('xvfb-run'),
    lack: 'Xvfb',
    remedy: 'sudo apt-get install xvfb xauth',
  },
};
const { sh, linux, sshd, slurm, oar, chromium, electron, keyring, display } = NEEDS;

/**
 * @typedef {object} Tier
 * @property {string} name
 * @property {'vitest' | 'playwright'} runner
 * @property {number} workers How many of its files run at once. Most tests wait far more than they compute.
 * @property {Need[]} needs It runs only if these are met.
 * @property {Need[]} [wants] Without these it skips some of its tests.
 * @property {boolean} [measuresCpu] Whether it has tests that need a quiet machine.
 * @property {boolean} [onRequest] Whether it runs only when it is named.
 * @property {{ suite: string, root: string }} [slurm] Another release than the machine's own.
 * @property {{ suite: string, root: string }} [openssh] The same for OpenSSH.
 * @property {{ suite: string, root: string }} [oar] The same for OAR.
 */

/** @type {Tier} */
const CLUSTER = { name: 'cluster', runner: 'vitest', workers: 5, needs: [slurm], measuresCpu: true };

/**
 * The groups run side by side, and the tiers of a group in turn. Those that mostly wait come first.
 * @type {Tier[][]}
 */
export const TIER_GROUPS = [
  [
    CLUSTER,
    ...SLURM_RELEASES.map(({ tier, release, onRequest, suite, root }) => ({
      ...CLUSTER,
      name: tier,
      onRequest,
      slurm: { suite, root },
      needs: [{ met: () => canIsolateSshd() && existsSync(root), lack: `Slurm ${release}, or root`, remedy: AS_ROOT }],
    })),
    { name: 'pool', runner: 'vitest', workers: 3, needs: [sshd], measuresCpu: true },
  ],
  [
    { name: 'ssh', runner: 'vitest', workers: 3, needs: [sshd] },
    { name: 'ssh-10', runner: 'vitest', workers: 3, needs: [sshd], onRequest: true, openssh: SLURM_RELEASES[0] },
    { name: 'oar', runner: 'vitest', workers: 3, needs: [oar], measuresCpu: true },
    {
      name: 'oar-2.6',
      runner: 'vitest',
      workers: 3,
      needs: [{ met: () => canIsolateSshd() && existsSync(OAR_2_6.root), lack: 'OAR 2.6, or root', remedy: AS_ROOT }],
      measuresCpu: true,
      onRequest: true,
      oar: OAR_2_6,
    },
    { name: 'local', runner: 'vitest', workers: 3, needs: [sh], measuresCpu: true },
    { name: 'unit', runner: 'vitest', workers: 2, needs: [sh] },
  ],
  [
    {
      name: 'browser',
      runner: 'playwright',
      workers: 2,
      needs: [sh, chromium],
      wants: [slurm, oar, sshd],
      measuresCpu: true,
    },
    {
      name: 'electron',
      runner: 'playwright',
      workers: 1,
      needs: [sh, electron, display],
      wants: [slurm, sshd, keyring],
      measuresCpu: true,
    },
    { name: 'packaged', runner: 'playwright', workers: 1, needs: [linux, chromium, electron, display] },
  ],
];
