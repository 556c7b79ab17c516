// Runs a part of a tier under Vitest or Playwright, and counts its tests.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ROOT } from './setup.js';

/** @typedef {import('./test-tiers.js').Tier} Tier */
/** @typedef {{ ok: boolean, passed: number, failed: number, skipped: number, failures: string[] }} Outcome */
/** @typedef {{ name: string, message: string, assertionResults: { title: string, failureMessages: string[] }[] }} VitestFile */
/** @typedef {{ file: string, title: string, ok: boolean, tests: { results: { errors: { message: string }[] }[] }[] }} Spec */
/** @typedef {{ specs: Spec[], suites?: Suite[] }} Suite */

const LINES_OF_A_FAILURE = 16;

/** @type {Record<Tier['runner'], (tier: Tier, cpu: boolean, report: string) => string[]>} */
const COMMANDS = {
  vitest: ({ name, workers }, cpu, report) => [
    ...[process.execPath, 'node_modules/vitest/vitest.mjs', 'run', `--project=${name}`],
    ...['--reporter=default', '--reporter=json', `--outputFile=${report}`],
    ...(cpu ? ['--maxWorkers=1', '.cpu.test.ts'] : [`--maxWorkers=${workers}`, '--exclude=**/*.cpu.test.ts']),
  ],
  playwright: ({ name, workers }, cpu) => [
    ...(name !== 'browser' && process.platform === 'linux'
      ? ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1600x1000x24']
      : []),
    ...[process.execPath, 'node_modules/@playwright/test/cli.js', 'test', `--project=${name}`, '--reporter=list,json'],
    `--output=test-results/${name}${cpu ? '-cpu' : ''}`,
    ...(cpu ? ['--workers=1', '--grep=@cpu'] : [`--workers=${workers}`, '--grep-invert=@cpu']),
  ],
};

/**
 * @param {string} test
 * @param {string} message
 */
function failure(test, message) {
  const lines = stripVTControlCharacters(message).split('\n');
  const telling = lines.filter((line) => line.trim() && !line.includes('node_modules')).slice(0, LINES_OF_A_FAILURE);
  return [test, ...telling.map((line) => `    ${line.slice(0, 200)}`)].join('\n');
}

/** @param {VitestFile} file */
function vitestFailures({ name, message, assertionResults }) {
  return [{ title: '', failureMessages: message ? [message] : [] }, ...assertionResults].flatMap(
    ({ title, failureMessages }) =>
      failureMessages.slice(0, 1).map((text) => failure(`${relative(ROOT, name)} ${title}`, text)),
  );
}

/**
 * @param {Suite} suite
 * @returns {string[]}
 */
function playwrightFailures({ specs, suites = [] }) {
  return specs
    .filter(({ ok }) => !ok)
    .flatMap(({ file, title, tests }) =>
      (tests[0]?.results[0]?.errors ?? []).map(({ message }) => failure(`${file} ${title}`, message)),
    )
    .concat(suites.flatMap(playwrightFailures));
}

/**
 * Runs the tier's tests that measure CPU, or its others. Unless it is `live`, their output is shown when they end.
 * @param {Tier} tier
 * @param {{ cpu: boolean, live: boolean }} how
 * @returns {Promise<Outcome>}
 */
export async function runTests(tier, { cpu, live }) {
  const folder = mkdtempSync(join(tmpdir(), 'jobdeck-report-'));
  const [report, log] = [join(folder, 'report.json'), join(folder, 'log')];
  const heading = `\n=== ${tier.name}${cpu ? ', measuring CPU' : ''} ===`;
  writeFileSync(report, '{}');
  if (live) console.log(heading);
  const file = openSync(log, 'w');
  const output = live ? 'inherit' : file;
  const [program = '', ...args] = COMMANDS[tier.runner](tier, cpu, report);
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: report };
  const [status] = await once(spawn(program, args, { cwd: ROOT, env, stdio: ['ignore', output, output] }), 'close');
  closeSync(file);
  if (!live) console.log(`${heading}\n${readFileSync(log, 'utf8')}`);
  const { stats, suites, testResults, numPassedTests, numFailedTests, numPendingTests } = JSON.parse(
    readFileSync(report, 'utf8'),
  );
  rmSync(folder, { recursive: true });
  return {
    ok: status === 0,
    passed: numPassedTests ?? stats?.expected ?? 0,
    failed: numFailedTests ?? stats?.unexpected ?? 0,
    skipped: numPendingTests ?? stats?.skipped ?? 0,
    failures: testResults?.flatMap(vitestFailures) ?? suites?.flatMap(playwrightFailures) ?? [],
  };
}
