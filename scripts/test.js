// npm test [-- TIER...]: sets up what is missing, and runs each tier that can run here.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureBuilt, run } from './setup.js';
import { installMissingPackages } from './system-packages.js';
import { canIsolateSshd, findChromium, findElectron, hasOar, hasSlurm, which } from './tools.js';

/** @typedef {{ passed: number, failed: number, skipped: number }} Counts */
/** @typedef {{ met: () => unknown, lack: string, remedy: string }} Need */

const REPORT = join(mkdtempSync(join(tmpdir(), 'jobdeck-report-')), 'report.json');
const AS_ROOT = 'sudo --preserve-env=PATH npm test   (on Debian, in a machine or container that you can spare)';

/** @type {Record<string, Need>} */
const NEEDS = {
  sh: { met: () => which('sh'), lack: 'a POSIX shell', remedy: 'wsl npm test' },
  sshd: {
    met: () => canIsolateSshd() && ['tcsh', 'zsh', 'fish', 'oathtool'].every(which),
    lack: 'root and sshd',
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

/** @param {string} project */
function vitest(project) {
  const ok = run(process.execPath, [
    'node_modules/vitest/vitest.mjs',
    'run',
    '--project',
    project,
    '--reporter=default',
    '--reporter=json',
    `--outputFile=${REPORT}`,
  ]);
  const { numPassedTests = 0, numFailedTests = 0, numPendingTests = 0 } = JSON.parse(readFileSync(REPORT, 'utf8'));
  return { ok, passed: numPassedTests, failed: numFailedTests, skipped: numPendingTests };
}

/** @param {string} project */
function playwright(project) {
  const command = [
    process.execPath,
    'node_modules/@playwright/test/cli.js',
    'test',
    `--project=${project}`,
    '--reporter=list,json',
  ];
  const xvfb =
    project === 'electron' && process.platform === 'linux'
      ? ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1600x1000x24']
      : [];
  const [program = '', ...args] = [...xvfb, ...command];
  const ok = run(program, args, { env: { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: REPORT } });
  const { expected = 0, unexpected = 0, skipped = 0 } = JSON.parse(readFileSync(REPORT, 'utf8')).stats ?? {};
  return { ok, passed: expected, failed: unexpected, skipped };
}

/** A tier runs if its `needs` are met. Without what it `wants`, it skips some of its tests. */
const TIERS = [
  { name: 'unit', runner: vitest, needs: ['sh'], wants: [] },
  { name: 'local', runner: vitest, needs: ['sh'], wants: [] },
  { name: 'ssh', runner: vitest, needs: ['sshd'], wants: [] },
  { name: 'cluster', runner: vitest, needs: ['slurm'], wants: [] },
  { name: 'oar', runner: vitest, needs: ['oar'], wants: [] },
  { name: 'browser', runner: playwright, needs: ['sh', 'chromium'], wants: ['slurm', 'oar', 'sshd'] },
  { name: 'electron', runner: playwright, needs: ['sh', 'electron', 'display'], wants: ['slurm', 'sshd', 'keyring'] },
];

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !TIERS.some((tier) => tier.name === name));
if (unknown !== undefined) {
  console.error(`There is no tier "${unknown}". The tiers are: ${TIERS.map(({ name }) => name).join(', ')}.`);
  process.exit(2);
}

installMissingPackages();
ensureBuilt();

/** @param {string[]} names */
const unmet = (names) => names.flatMap((name) => NEEDS[name] ?? []).filter((need) => !need.met());
/** @type {Counts} */
const total = { passed: 0, failed: 0, skipped: 0 };
const lines = [];
let skippedAny = false;

for (const { name, runner, needs, wants } of TIERS.filter(
  (tier) => chosen.length === 0 || chosen.includes(tier.name),
)) {
  const lacking = unmet(needs);
  if (lacking.length === 0) {
    console.log(`\n=== ${name} ===`);
    writeFileSync(REPORT, '{}');
    const startedAt = Date.now();
    const { ok, passed, failed, skipped } = runner(name);
    total.passed += passed;
    // A tier can also fail before its first test.
    total.failed += ok ? 0 : Math.max(failed, 1);
    total.skipped += skipped;
    lines.push(
      `${name.padEnd(9)} ${ok ? 'passed' : 'FAILED'} (${passed} of ${passed + failed + skipped} tests, ${Math.round((Date.now() - startedAt) / 1000)} s)`,
    );
  }
  for (const { lack, remedy } of lacking.length > 0 ? lacking : unmet(wants)) {
    skippedAny = true;
    lines.push(
      `${name.padEnd(9)} ${lacking.length > 0 ? 'SKIPPED' : 'SKIPPED IN PART'}, for lack of ${lack}. To enable it: ${remedy}`,
    );
  }
}

if (existsSync(REPORT)) rmSync(join(REPORT, '..'), { recursive: true });
const skipsFail = skippedAny && process.env.CI === 'true';
console.log(`\n${lines.join('\n')}${skipsFail ? '\nWith CI=true, a skipped tier is a failure.' : ''}`);
console.log(`\n${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exitCode = total.failed > 0 || skipsFail ? 1 : 0;
