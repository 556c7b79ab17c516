// npm test [-- TIER...]: sets up what is missing, and runs each tier that can run here.
import { ensureBuilt } from './setup.js';
import { installMissingPackages, installOpenSshRelease, installRelease } from './system-packages.js';
import { runTests } from './test-runners.js';
import { TIER_GROUPS } from './test-tiers.js';

/** @typedef {import('./test-tiers.js').Tier} Tier */

/** A test that measures CPU waits most of the time, and goes by the share of a core that its job got. */
const MEASURING_AT_ONCE = 3;

const named = process.argv.slice(2);
const names = TIER_GROUPS.flat().map(({ name }) => name);
const unknown = named.find((name) => !names.includes(name));
if (unknown !== undefined) {
  console.error(`There is no tier "${unknown}". The tiers are: ${names.join(', ')}.`);
  process.exit(2);
}
const chosen = TIER_GROUPS.flat().filter((tier) => (named.length > 0 ? named.includes(tier.name) : !tier.onRequest));

if (chosen.some(({ name }) => name !== 'unit')) installMissingPackages();
for (const { slurm } of chosen) if (slurm) installRelease('Slurm', slurm);
for (const { oar } of chosen) if (oar) installRelease('OAR', oar);
for (const { openssh } of chosen) if (openssh) installOpenSshRelease(openssh);
ensureBuilt();

/** @type {string[]} */
const skips = [];
const runnable = chosen.filter(({ name, needs, wants = [] }) => {
  const lacking = needs.filter((need) => !need.met());
  const extent = lacking.length > 0 ? 'SKIPPED' : 'SKIPPED IN PART';
  for (const { lack, remedy } of lacking.length > 0 ? lacking : wants.filter((need) => !need.met()))
    skips.push(`${name.padEnd(13)} ${extent}, for lack of ${lack}. To enable it: ${remedy}`);
  return lacking.length === 0;
});
const groups = TIER_GROUPS.map((group) => group.filter((tier) => runnable.includes(tier))).filter(([first]) => first);

/** @type {(import('./test-runners.js').Outcome & { tier: Tier, seconds: number })[]} */
const outcomes = [];

/**
 * @param {Iterable<Tier>} tiers
 * @param {boolean} cpu
 */
async function runInTurn(tiers, cpu) {
  for (const tier of tiers) {
    const startedAt = Date.now();
    const outcome = await runTests(tier, { cpu, live: cpu ? runnable.length === 1 : groups.length === 1 });
    // A tier can also fail before its first test.
    const failed = outcome.ok ? 0 : Math.max(outcome.failed, 1);
    outcomes.push({ ...outcome, failed, tier, seconds: Math.round((Date.now() - startedAt) / 1000) });
  }
}

if (groups.length > 1) console.log('The tiers run side by side. The output of each is shown when it ends.');
await Promise.all(groups.map((group) => runInTurn(group, false)));
const measuring = runnable.filter(({ measuresCpu }) => measuresCpu).values();
await Promise.all(Array.from({ length: MEASURING_AT_ONCE }, () => runInTurn(measuring, true)));

/** @param {typeof outcomes} parts */
function countsOf(parts) {
  /** @param {'passed' | 'failed' | 'skipped'} kind */
  const sum = (kind) => parts.reduce((total, part) => total + part[kind], 0);
  return { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') };
}

const lines = runnable.map((tier) => {
  const parts = outcomes.filter((outcome) => outcome.tier === tier);
  const { passed, failed, skipped } = countsOf(parts);
  const figures = `${passed} of ${passed + failed + skipped} tests, ${parts.map(({ seconds }) => seconds).join(' + ')} s`;
  return `${tier.name.padEnd(13)} ${failed === 0 ? 'passed' : 'FAILED'} (${figures})`;
});
const skipsFail = skips.length > 0 && process.env.CI === 'true';
const { passed, failed, skipped } = countsOf(outcomes);
for (const { tier, failures } of outcomes) for (const failure of failures) console.log(`\n${tier.name}: ${failure}`);
console.log(`\n${[...lines, ...skips].join('\n')}${skipsFail ? '\nWith CI=true, a skipped tier is a failure.' : ''}`);
console.log(`\n${passed} passed, ${failed} failed, ${skipped} skipped`);
process.exitCode = failed > 0 || skipsFail ? 1 : 0;
