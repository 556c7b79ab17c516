import { expect, test } from 'vitest';
import { rank } from '../../../src-main/contract/sweeps';
import { OutputReader } from '../../../src-main/features/sweeps/results/output-reader';
import { runsToPrune } from '../../../src-main/features/sweeps/steering';
import { parseDefinition } from '../../../src-main/features/sweeps/plan/definition';
import { spaceOf } from '../../../src-main/features/sweeps/plan/search-space';
import { hopelessAmong } from '../../../src-main/features/sweeps/search/early-stop';
import { drawRuns } from '../../../src-main/features/sweeps/search/sampler';
import { problemOf } from '../../support/fixtures';
import { plan } from '../../support/planning';
import { PROBLEMS } from '../../support/test-functions';

const RANGES = {
  lr: { logUniform: ['1e-5', '1e-1'] },
  drop: { uniform: [0, 0.5] },
  layers: { integer: [2, 4] },
  act: ['relu', 'gelu'],
};
const objective = { minimize: 'loss' };
const drawn = (definition: object, runs: number, seed = 1) =>
  plan({ ...definition, search: { method: 'random', runs, seed } })
    .runs()
    .map(({ parameters }) => parameters);

test('random draws fill their ranges evenly, follow from the seed, and go on where they ended', () => {
  const runs = drawn({ parameters: RANGES }, 2000);
  const share = (fits: (run) => boolean) => runs.filter(fits).length / runs.length;
  expect(share(({ lr, drop }) => lr >= 1e-5 && lr <= 0.1 && drop >= 0 && drop <= 0.5 && lr.length <= 12)).toBe(1);
  for (const half of [({ lr }) => lr < 1e-3, ({ drop }) => drop < 0.25, ({ act }) => act === 'gelu'])
    expect(share(half)).toBeCloseTo(0.5, 1);
  for (const count of ['2', '3', '4']) expect(share(({ layers }) => layers === count)).toBeCloseTo(1 / 3, 1);
  expect(drawn({ parameters: RANGES }, 5)).toEqual(runs.slice(0, 5));
  expect(drawn({ parameters: RANGES }, 1, 2)).not.toEqual(runs.slice(0, 1));
  expect(
    new Set(drawn({ parameters: { beta: { uniform: [0.99999, 0.999991] } } }, 500).map(({ beta }) => beta)).size,
  ).toBe(500);
});

test('a configuration runs with every seed and repeat, and none comes twice or against an exclusion', () => {
  const planned = plan({
    script: 'echo {a} {b} {seed} {n} {m}',
    parameters: { seed: [1, 2], a: ['x', 'y'], b: { integer: [1, 2] }, n: [1, 2], m: [3, 4] },
    zip: [['n', 'm']],
    exclude: [{ a: 'y', n: 2 }],
    repeats: 2,
    objective: { ...objective, over: 'seed' },
    search: { method: 'random', runs: 99 },
  });
  const runs = planned
    .runs()
    .map(({ parameters: { a, b, n, m, seed }, repeat }) => `${a}${b}${n}${m} ${seed}${repeat}`);
  expect([...runs].sort()).toEqual(
    ['x113', 'x124', 'x213', 'x224', 'y113', 'y213'].flatMap((one) =>
      ['10', '11', '20', '21'].map((each) => `${one} ${each}`),
    ),
  );
  expect(planned.warnings).toEqual(['The search has 24 runs, and not 99: there are no more configurations.']);
});

test.for([
  [{ parameters: { x: { uniform: [1, 1] } } }, /lower to a higher/],
  [{ parameters: { x: { uniform: [1] } } }, /two numbers/],
  [{ parameters: { x: { uniform: ['0,1', 2] } } }, /needs numbers, not "0,1"/],
  [{ parameters: { x: { logUniform: [0, 1] } } }, /above 0/],
  [{ parameters: { x: { integer: [1, 2.5] } } }, /whole numbers/],
  [{ parameters: { x: { integer: [1, 2], values: [3] } } }, /both integer and values/],
  [{ parameters: { x: { loguniform: [1, 2] } } }, /logUniform/],
  [{ parameters: {} }, /a parameter to search over/],
  [{ search: undefined }, /needs a search/],
  [{ search: { method: 'bayes', runs: 3 } }, /tpe or random/],
  [{ search: { method: 'tpe' } }, /is required/],
  [{ search: { method: 'tpe', runs: 1e9 } }, /at most 100,000/],
  [{ search: { method: 'tpe', runs: 2 }, repeats: 3 }, /at least 3/],
  [{ objective: undefined }, /needs an objective/],
  [
    { objective: undefined, search: { method: 'random', runs: 3 }, earlyStop: { method: 'median' } },
    /needs an objective/,
  ],
  [{ objective: { ...objective, over: 'lr' } }, /drawn from a range/],
  [{ earlyStop: { method: 'median', after: -1 } }, /0 or more/],
  [{ script: 'split $SLURM_ARRAY_TASK_COUNT' }, /number of runs in line 1/],
])('a search with %j is refused', async ([change, words]) => {
  const given = { parameters: RANGES, objective, search: { method: 'tpe', runs: 9 }, ...change };
  const { kind, message, hint } = await problemOf(() => plan(given));
  expect([kind, `${message} ${hint}`]).toEqual(['input', expect.stringMatching(words)]);
});

function searched(parameters: object, lossOf: (given) => unknown, method: string, seed: number) {
  const definition = parseDefinition({
    name: '-',
    script: '-',
    parameters,
    objective,
    search: { method, runs: 50, seed },
  });
  const [space, tried] = [spaceOf(definition), []];
  while (tried.length < 50)
    tried.push(
      ...drawRuns(space, definition.search, tried, 2).map((run) => ({ ...run, loss: lossOf(run.parameters) })),
    );
  return tried;
}

test.for(PROBLEMS)('TPE beats random draws on $name', ({ parameters, regret }) => {
  const median = (method: string) =>
    [1, 2, 3, 4, 5, 6, 7]
      .map((seed) => Math.min(...searched(parameters, regret, method, seed).map(({ loss }) => loss)))
      .sort((a, b) => a - b)[3];
  expect(median('tpe')).toBeLessThan(median('random'));
});

test('TPE keeps away from where runs fail', () => {
  const late = [1, 2, 3].flatMap((seed) =>
    searched(RANGES, ({ act }) => (act === 'gelu' ? 'bad' : 1), 'tpe', seed).slice(14),
  );
  expect(late.filter(({ loss }) => loss === 'bad').length / late.length).toBeLessThan(0.2);
});

const curve = (state: string, ...losses: number[]) => ({ state, points: losses.map((loss, at) => [at + 1, loss]) });
const done = [
  curve('completed', 5, 4, 3, 2, 1, 1),
  curve('completed', 6, 5, 4, 3, 2, 2),
  curve('completed', 7, 6, 5, 4, 3, 3),
];

test.for([
  ['worse than the median', 'median', [9, 8, 7], done, { step: 3, best: 7, median: 4, others: 3 }],
  ['as good as the median', 'median', [9, 8, 4], done, undefined],
  ['good earlier', 'median', [3, 9, 9], done, undefined],
  ['too young', 'median', [9], done, undefined],
  ['with too few others', 'median', [9, 8, 7], done.slice(1), undefined],
  ['ahead of the others', 'median', [9, 8, 7], Array(3).fill(curve('running', 1, 1)), undefined],
  ['at its last step', 'median', [9, 9, 9, 9, 9, 9], done, undefined],
  ['good at its rung', 'halving', [9, 4, 9], done, undefined],
  ['bad at its next rung', 'halving', [9, 4, 9, 9, 1], done, { step: 4, best: 4, median: 3, others: 3 }],
])('a run that is %s is judged by %s', ([, method, losses, others, verdict]) => {
  const own = curve('running', ...losses);
  expect(hopelessAmong([...others, own], { method, after: 2 }).get(own)).toEqual(verdict);
});

/** The runs that are pruned among these outputs, of which the last still runs. */
function prunedAmong(outputs: string[], last = {}, over = []) {
  const values = outputs.map((text) => {
    const reader = new OutputReader({ format: 'auto' });
    reader.append(Buffer.from(text), true);
    return reader.values();
  });
  const runs = outputs.map((_, index) => ({ index, revision: '', parameters: { fold: '1' }, state: 'completed' }));
  Object.assign(runs.at(-1), { state: 'running' }, last);
  const sweep = { runs, sources: { '': { digest: 'a' }, later: { digest: 'b' } }, definition: { table: [], zip: [] } };
  const { reasons } = runsToPrune(sweep, { ...objective, over }, { method: 'median', after: 3 }, { values });
  return [...reasons.keys()].map(({ index }) => index);
}
const printing = (steps: number, loss: (step: number) => unknown) =>
  `epochs=99\n${Array.from({ length: steps }, (_, at) => `epoch=${at + 1} loss=${loss(at + 1)}\n`).join('')}`;

test('a run is judged by its own counter and its exact best, against runs of the same code and fold', () => {
  const others = Array(3).fill(printing(6000, () => 0.5));
  const bad = printing(5000, () => 0.9);
  expect(prunedAmong([...others, bad])).toEqual([3]);
  expect(prunedAmong([...others, printing(2, () => 0.9)])).toEqual([]);
  expect(prunedAmong([...others, printing(5000, (step) => (step === 1002 ? 0.01 : 0.9))])).toEqual([]);
  expect(prunedAmong([...others, bad], { revision: 'later' })).toEqual([]);
  expect(prunedAmong([...others, bad], { parameters: { fold: '2' } }, ['fold'])).toEqual([]);
  expect(prunedAmong([...others, printing(1, () => 'nan')], { wasPruned: true })).toEqual([]);
});

test('a configuration whose bad seed was pruned comes last, and an objective may be named like a parameter', () => {
  const columns = [
    ['run', 'run'],
    ['loss', 'parameter'],
    ['loss_2', 'value'],
    ['state', 'fact', 'state'],
  ].map(([name, role, fact]) => ({ name, role, fact }));
  const rows = [
    [0, 'mse', 0.1, 'completed'],
    [1, 'mse', 0.9, 'pruned'],
    [2, 'mae', 0.2, 'completed'],
  ];
  expect(rank({ columns, rows, averaged: [], runsPerConfiguration: 2 }, objective)).toMatchObject([
    { runs: [2], mean: 0.2, missing: 1 },
    { runs: [0], missing: 1, isFlattered: true },
  ]);
});
