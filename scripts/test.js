// npm test [-- TIER...]: sets up what is missing, and runs each tier that can run here.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureBuilt, ROOT } from './setup.js';
import { installMissingPackages } from './system-packages.js';
import { canIsolateSshd, findChromium, findElectron, hasOar, hasSlurm, which } from './tools.js';

/** @typedef {{ passed: number, failed: number, skipped: number }} Counts */
/** @typedef {{ met: () => unknown, lack: string, remedy: string }} Need */

const REPORTS = mkdtempSync(join(tmpdir(), 'jobdeck-report-'));
const AS_ROOT = 'sudo --preserve-env=PATH npm test   (on Debian, in a machine or container that you can spare)';

/** @type {Record<string, Need>} */
const NEEDS = {
  sh: { met: () => which('sh'), lack: 'a POSIX shell', remedy: 'wsl npm test' },
  linux: {
    met: () => process.platform === 'linux',
    lack: 'Linux',
    remedy: 'the release workflow tries the other systems',
  },
  sshd: {
    met: () => canIsolateSshd() && ['tcsh', 'zsh', 'fish', 'oathtool', 'parallel'].every(which),
    lack: 'root, sshd and GNU parallel',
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

/**
 * @param {string[]} command
 * @param {string} report
 * @param {'inherit' | number} output
 */
async function runTests([program = '', ...args], report, output) {
  writeFileSync(report, '{}');
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: report };
  const [status] = await once(spawn(program, args, { cwd: ROOT, env, stdio: ['ignore', output, output] }), 'close');
  return { ok: status === 0, ...JSON.parse(readFileSync(report, 'utf8')) };
}

/** @typedef {(project: string, report: string, output: 'inherit' | number) => Promise<Counts & { ok: boolean }>} Runner */

/** @type {Runner} */
async function vitest(project, report, output) {
  const options = ['--project', project, '--reporter=default', '--reporter=json', `--outputFile=${report}`];
  const command = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', ...options];
  const { ok, numPassedTests = 0, numFailedTests = 0, numPendingTests = 0 } = await runTests(command, report, output);
  return { ok, passed: numPassedTests, failed: numFailedTests, skipped: numPendingTests };
}

/** @type {Runner} */
async function playwright(project, report, output) {
  const needsDisplay = project !== 'browser' && process.platform === 'linux';
  const xvfb = needsDisplay ? ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1600x1000x24'] : [];
  const command = [
    process.execPath,
    'node_modules/@playwright/test/cli.js',
    'test',
    `--project=${project}`,
    '--reporter=list,json',
  ];
  const { ok, stats: { expected = 0, unexpected = 0, skipped = 0 } = {} } = await runTests(
    [...xvfb, ...command],
    report,
    output,
  );
  return { ok, passed: expected, failed: unexpected, skipped };
}

/**
 * A tier runs if its `needs` are met. Without what it `wants`, it skips some of its tests. One that mostly waits for its
 * lab runs `aside`, along with the others, until a tier wants that lab too.
 */
const TIERS = [
  { name: 'unit', runner: vitest, needs: ['sh'], wants: [] },
  { name: 'local', runner: vitest, needs: ['sh'], wants: [] },
  { name: 'oar', runner: vitest, needs: ['oar'], wants: [], aside: true },
  { name: 'ssh', runner: vitest, needs: ['sshd'], wants: [] },
  { name: 'pool', runner: vitest, needs: ['sshd'], wants: [] },
  { name: 'cluster', runner: vitest, needs: ['slurm'], wants: [] },
  { name: 'browser', runner: playwright, needs: ['sh', 'chromium'], wants: ['slurm', 'oar', 'sshd'] },
  { name: 'electron', runner: playwright, needs: ['sh', 'electron', 'display'], wants: ['slurm', 'sshd', 'keyring'] },
  { name: 'packaged', runner: playwright, needs: ['linux', 'chromium', 'electron', 'display'], wants: [] },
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
/** @type {string[]} */
const lines = [];
let skippedAny = false;

/**
 * @param {(typeof TIERS)[number]} tier
 * @param {'inherit' | number} output
 */
async function runTier({ name, runner }, output) {
  const startedAt = Date.now();
  const { ok, passed, failed, skipped } = await runner(name, join(REPORTS, `${name}.json`), output);
  total.passed += passed;
  // A tier can also fail before its first test.
  total.failed += ok ? 0 : Math.max(failed, 1);
  total.skipped += skipped;
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  lines.push(
    `${name.padEnd(9)} ${ok ? 'passed' : 'FAILED'} (${passed} of ${passed + failed + skipped} tests, ${seconds} s)`,
  );
}

/**
 * Starts a tier, and gives the way to wait for it and show its output.
 * @param {(typeof TIERS)[number]} tier
 */
function startAside(tier) {
  const log = join(REPORTS, `${tier.name}.log`);
  const output = openSync(log, 'w');
  const ended = runTier(tier, output).finally(() => closeSync(output));
  return () => ended.then(() => console.log(`\n=== ${tier.name} ===\n${readFileSync(log, 'utf8')}`));
}

const tiers = TIERS.filter((tier) => chosen.length === 0 || chosen.includes(tier.name));
/** @type {(() => Promise<void>)[]} */
const asides = [];
const joinAsides = () => Promise.all(asides.splice(0).map((wait) => wait()));

for (const tier of tiers) {
  const { name, needs, wants, aside } = tier;
  const lacking = unmet(needs);
  if (wants.length > 0) await joinAsides();
  if (lacking.length === 0 && aside && tiers.length > 1) asides.push(startAside(tier));
  else if (lacking.length === 0) {
    console.log(`\n=== ${name} ===`);
    await runTier(tier, 'inherit');
  }
  for (const { lack, remedy } of lacking.length > 0 ? lacking : unmet(wants)) {
    skippedAny = true;
    lines.push(
      `${name.padEnd(9)} ${lacking.length > 0 ? 'SKIPPED' : 'SKIPPED IN PART'}, for lack of ${lack}. To enable it: ${remedy}`,
    );
  }
}

await joinAsides();
rmSync(REPORTS, { recursive: true });
const skipsFail = skippedAny && process.env.CI === 'true';
console.log(`\n${lines.join('\n')}${skipsFail ? '\nWith CI=true, a skipped tier is a failure.' : ''}`);
console.log(`\n${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exitCode = total.failed > 0 || skipsFail ? 1 : 0;
