import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeJob } from '../../src-main/contract/jobs';
import { RESOURCE_NAMES } from '../../src-main/contract/common';
import { parseDefinition } from '../../src-main/features/sweeps/plan/definition';
import { ALL, setUpChart } from '../../src-renderer/screens/results/chart-choices';
import { withScaling } from '../../src-renderer/screens/results/chart-scaling';
import { chartModel } from '../../src-renderer/screens/results/chart-model';
import { displaySpans } from '../../src-renderer/screens/inspect/log-text';
import { columnsFor, JOB_COLUMNS, USUAL_COLUMNS } from '../../src-renderer/screens/jobs/job-columns';
import { filteredRows, foldedRows, jobsOf, withTasks } from '../../src-renderer/screens/jobs/job-rows';
import { definitionOf, draftOf, splitValues } from '../../src-renderer/screens/submit/draft';
import { linesOf, panelsOf } from '../../src-renderer/screens/metrics/lines';
import { jobNews } from '../../src-renderer/state/news';
import { traySummary } from '../../src-renderer/state/tray-summary';
import { columnWidths, sortRows } from '../../src-renderer/ui/table';
import { rankTexts } from '../../src-renderer/ui/ordering';

test('a long reason gets the room that other columns do not need, and gives way before them', () => {
  const waiting = [makeJob({ id: '1', name: 'a', state: 'pending', reason: 'x'.repeat(45) })];
  const columns = columnsFor(waiting, null, USUAL_COLUMNS, []);
  const widthsIn = (space: number) => columnWidths(columns, foldedRows(waiting), space);
  expect(widthsIn(1000).at(-1)).toBeGreaterThanOrEqual(45 * 7.2);
  expect(widthsIn(1000).reduce((sum, width) => sum + width)).toBeLessThanOrEqual(1000);
  expect(widthsIn(750).reduce((sum, width) => sum + width)).toBe(750);
  expect(widthsIn(0).at(-1)).toBe(96);
});

test("an array's counts get room for every state, before a long reason does", () => {
  const tasks = (['completed', 'failed', 'running', 'pending'] as const).map((state, index) =>
    makeJob({ id: `1_${index}`, name: 'a', arrayId: '1', arrayIndex: String(index), state }),
  );
  const all = [...tasks, makeJob({ id: '2', name: 'b', state: 'pending', reason: 'x'.repeat(90) })];
  const widths = columnWidths(columnsFor(all, null, USUAL_COLUMNS, []), foldedRows(all), 1100);
  // An icon, a digit and their gaps take 37 pixels.
  expect(widths[USUAL_COLUMNS.indexOf('state')]).toBeGreaterThan(4 * 37);
  const tightest = columnWidths(columnsFor(all, null, USUAL_COLUMNS, []), foldedRows(all), 0);
  expect(tightest[USUAL_COLUMNS.indexOf('state')]).toBeGreaterThan(4 * 37);
});

test('added columns have labels and values for people', () => {
  const limited = makeJob({ id: '1', name: 'a', state: 'pending', properties: { timeLimitSeconds: ['5400'] } });
  const columns = columnsFor([limited], null, [], ['timeLimitSeconds', 'gpu_model', 'launchingDirectory']);
  expect(columns.map(({ label }) => label)).toEqual(['Time limit', 'GPU model', 'Launching directory']);
  expect(columns[0].text(limited)).toBe('1:30:00');
});

const jobs = [
  makeJob({ id: '9', name: 'beta', state: 'running', elapsedSeconds: 3600, gpus: 1, gpuModels: ['a100'] }),
  makeJob({ id: '10_10', name: 'alpha', state: 'failed', arrayId: '10', arrayIndex: '10', elapsedSeconds: 5 }),
  makeJob({ id: '10_2', name: 'alpha', state: 'running', arrayId: '10', arrayIndex: '2', elapsedSeconds: 599 }),
  makeJob({ id: '100', name: 'gamma', state: 'pending' }),
];
const ids = (key, descending, { group = 'all', filter = '', unfolded = [], of = jobs } = {}) => {
  const rows = filteredRows(sortRows(foldedRows(of), JOB_COLUMNS, { key, descending }), group, filter);
  return withTasks(rows, new Set(unfolded), JOB_COLUMNS, { key, descending }).map(({ job }) => job.id);
};

test('names sort as people read them, and the parts of a heterogeneous job fold', () => {
  const of = ['run10', 'Run9', '', 'run9b', 'é', 'run'].map((name, id) =>
    makeJob({ id: `${id}`, name, state: 'held' }),
  );
  expect(ids('name', false, { of })).toEqual(['5', '1', '3', '0', '4', '2']);
  const parts = ['7+1', '7+0', '9'].map((id) => makeJob({ id, name: 'het', state: 'running' }));
  expect(ids('id', true, { of: parts, unfolded: ['array 7'] })).toEqual(['9', '7', '7+0', '7+1']);
});

test('texts rank as a collator orders them', () => {
  const text = fc
    .array(fc.constantFrom('a', 'B', 'b', 'z', '1', '2', '9', '10'), { maxLength: 6 })
    .map((parts) => parts.join(''));
  const collator = new Intl.Collator('en', { numeric: true, sensitivity: 'base' });
  const property = fc.property(fc.array(text), (texts) => {
    const ranks = rankTexts(texts);
    return texts.every((a, i) => texts.every((b, j) => Math.sign(ranks[i] - ranks[j]) === collator.compare(a, b)));
  });
  fc.assert(property, { seed: 1 });
});

test('the tray has a line per cluster', () => {
  expect(traySummary('A', jobs, true)).toBe('A: 2 running, 1 waiting, 1 failed');
  expect(traySummary('B', [], false)).toBe('B: no jobs (offline)');
});

test('rows sort by value, with blanks last and tasks under their array', () => {
  expect(ids('id', true, { unfolded: ['array 10'] })).toEqual(['100', '10', '10_2', '10_10', '9']);
  expect(ids('elapsed', false)).toEqual(['10', '9', '100']);
  expect(ids('elapsed', true)).toEqual(['9', '10', '100']);
});

test('a filter reaches into arrays, and an action then touches only what matches', () => {
  expect(ids('id', false, { filter: 'A100 beta' })).toEqual(['9']);
  expect(jobsOf(filteredRows(foldedRows(jobs), 'running', 'alpha')).map(({ id }) => id)).toEqual(['10_2']);
});

test.each([
  ['state:failed', ['10_10']],
  ['state:running,pending -beta', ['10_2', '100']],
  ['gpu:a100 beta', ['9']],
  ['name:10', []],
  ['a.pha (', []],
])('the filter %s', (filter, expected) => {
  expect(jobsOf(filteredRows(foldedRows(jobs), 'all', filter)).map(({ id }) => id)).toEqual(expected);
});

test('news come once per job or array, and not for what had ended, was cancelled or is a run', () => {
  const job = (id, state, name = 'a') =>
    makeJob({ id, name, state, attempts: Number(state !== 'pending'), arrayId: /^\d+(?=_)/.exec(id)?.[0] ?? null });
  const before = [
    job('1', 'pending'),
    job('2', 'running'),
    job('3_0', 'failed'),
    job('3_1', 'running'),
    job('4', 'failed'),
    job('5', 'running'),
  ];
  const after = [
    job('1', 'running'),
    job('2', 'timeout'),
    job('3_0', 'failed'),
    job('3_1', 'completed'),
    job('4', 'failed'),
    job('5', 'cancelled'),
    job('6_0', 'completed', 's-abc.2'),
  ];
  expect(jobNews(before, after, new Set(['s-abc']))).toEqual([
    'a (1) has started',
    'a (2) has failed: timeout',
    'a (3) has ended: 1 completed, 1 failed',
  ]);
  expect(jobNews(after, after, new Set())).toEqual([]);
});

test('typed lists', () => {
  expect(splitValues(' 0.10, 1e-4 ,,a b,')).toEqual(['0.10', '1e-4', 'a b']);
  expect(splitValues('"", "1,2", " x ", "say ""hi""", 5"')).toEqual(['', '1,2', ' x ', 'say "hi"', '5"']);
  expect(splitValues(' [1, 2, 3] ')).toEqual(['1', '2', '3']);
  expect(splitValues(`['relu', "a]"]`)).toEqual(['relu', 'a]']);
  for (const text of ['[64,64], [128]', '[[64,64], [128]]']) expect(splitValues(text)).toEqual(['[64,64]', '[128]']);
});

test('a definition comes out of the form as it went in', () => {
  const definition = parseDefinition({
    name: 'all',
    script: 'echo {m} {t}',
    syntax: 'python',
    parameters: {
      a: { values: ['', ' x', '1,2', 'say "hi"'], raw: true },
      'model.sizes': ['[1, 2]'],
      b: { from: 1, to: 8, factor: 2, skip: [4] },
      c: { from: 1, to: 2 },
    },
    constants: { k: { value: '{a} b', raw: true } },
    table: [
      { m: '0,5', t: 'a;b' },
      { m: 'x', t: '' },
    ],
    zip: [['a', 'b']],
    exclude: [{ a: ['', '1,2'], c: 1 }],
    repeats: 2,
    resources: { gpuModel: ['a100', 'v100'], extra: '--hold --nice=1', tasksPerNode: 2 },
    ...{
      setup: 'a\nb',
      env: { X: ' y' },
      files: [{ path: '/a', as: '.' }],
      workdir: '~/w',
      root: '$S',
      maxConcurrent: 3,
    },
    ...{ after: { ids: ['12', 's-abc123'], until: 'ended' }, stopOnFailure: true, telemetry: { intervalSeconds: 2 } },
    results: { format: 'csv', file: 'm.csv', reduce: { loss: 'min' } },
    secrets: ['HF_TOKEN', 'KEY'],
    objective: { maximize: 'mAP', over: ['c'] },
  });
  const search = parseDefinition({
    ...{ name: 'a', script: 'b', objective: { minimize: 'loss' } },
    parameters: { a: { uniform: [0, 1] }, b: { logUniform: ['1e-5', 1] }, c: { integer: [1, 3] } },
    search: { method: 'tpe', runs: 9, parallel: 2, seed: 7 },
    earlyStop: { method: 'halving', step: 'epoch', after: 0 },
  });
  for (const one of [definition, search])
    expect(parseDefinition(definitionOf(draftOf(one), RESOURCE_NAMES))).toEqual(one);
});

function chartOf(columns: string, rows: unknown[][], choices = {}, objective = null, isSearch = false) {
  const described = `run:run ${columns} state:fact`.split(' ').map((text, index) => {
    const [name, role] = text.split(':');
    return {
      name,
      role,
      fact: role === 'fact' ? name : undefined,
      numeric: rows.some((row) => Number.isFinite(Number(row[index] ?? NaN))),
    };
  });
  return chartModel(
    setUpChart(
      { columns: described, rows, repeated: [], objective, isSearch, averaged: objective?.over ?? [] },
      { filters: {}, ...choices },
      false,
    ),
  );
}

test('repeats give a mean and a spread, a failed run is left out, and the best run is the best single one', () => {
  const rows = [
    [0, '1', 0.5, 'completed'],
    [1, '1', 0.9, 'completed'],
    [2, '2', 0.8, 'completed'],
    [3, '2', 1, 'failed'],
  ];
  const chart = (choices = {}) => chartOf('n:parameter accuracy:value', rows, choices, { maximize: 'accuracy' });
  const { lines, best } = chart();
  expect(lines[0].points).toMatchObject([
    { x: '1', mean: 0.7, spread: expect.closeTo(0.2828, 3), count: 2 },
    { x: '2', mean: 0.8, spread: 0 },
  ]);
  expect([best.row[0], chart({ withFailed: true }).best.row[0]]).toEqual([1, 3]);
  expect(chartOf('n:parameter accuracy:value', rows).best).toBeNull();
});

test('a chart averages over the seeds that the objective names, and never over revisions', () => {
  const rows = [1, 2, 3, 10].map((loss, run) => [
    run,
    String(run),
    run < 2 ? '1' : '2',
    loss,
    run < 3 ? 1 : 2,
    'completed',
  ]);
  const objective = { minimize: 'loss', over: ['seed'] };
  const { lines } = chartOf('seed:parameter n:parameter loss:value revision:fact', rows, {}, objective);
  expect(lines).toMatchObject([
    {
      label: '1',
      points: [
        { x: '1', mean: 1.5 },
        { x: '2', mean: 3 },
      ],
    },
    { label: '2', points: [{ x: '2', mean: 10 }] },
  ]);
});

test('the first chart is never against a seed, and that of a search shows every configuration', () => {
  const rows = [1, 2, 3].map((n) => [n, String(n), n < 3 ? '1' : '2', String(n / 7), n, 'completed']);
  const columns = 'seed:parameter layers:parameter lr:parameter loss:value';
  expect(chartOf('seed:parameter layers:parameter x:value loss:value', rows).setup.x.name).toBe('layers');
  expect(chartOf('seed:parameter a:value x:value loss:value', rows).setup.x.name).toBe('run');
  const { lines } = chartOf(columns, rows, { x: 'layers' }, null, true);
  expect(lines[0].points.map(({ x, mean }) => `${x}:${mean}`)).toEqual(['1:1', '1:2', '2:3']);
});

test.for([
  [{ scaling: 'speed-up' }, [1, 2, 2.5], [1, 2, 4]],
  [{ scaling: 'efficiency' }, [1, 1, 0.625], [1, 1, 1]],
  [{ scaling: 'speed-up', baseline: '4' }, [0.5, 1, 1.25], [0.5, 1, 2]],
  [{ scaling: 'speed-up', isRate: true }, [1, 0.5, 0.4], [1, 2, 4]],
  [{ scaling: 'weak' }, [1, 2, 2.5], [1, 1, 1]],
])('times of 100, 50 and 40 on 2, 4 and 8 nodes are scaled by %j', ([choices, means, ideal]) => {
  const rows = [100, 50, 40].map((seconds, run) => [run, String(2 << run), seconds, 'completed']);
  const model = withScaling(chartOf('nodes:parameter seconds:value', rows), choices);
  expect([model.lines[0].points.map(({ mean }) => mean), model.ideal.map(({ y }) => y)]).toEqual([means, ideal]);
});

test("a job's steps add up in its mean, compared runs have a mean each, and a late recording starts late", () => {
  const stream = (step: string, startedAt: number, durationSeconds: number, mean: number) => ({
    ...{ kind: 'cpu', step, node: 'n1', task: null, gpu: null, startedAt, durationSeconds, unavailable: [] },
    metrics: { cpuPercent: { min: mean, mean, p95: mean, max: mean } },
  });
  const panelOf = (...wholes) => {
    const lines = linesOf(wholes.map((whole, index) => ({ label: `run ${index}`, whole, inView: null })));
    return panelsOf(wholes, lines, { from: 0, to: 1000 })[0];
  };
  const job = { streams: [stream('batch', 50, 100, 4), stream('0', 50, 50, 800), stream('1', 100, 50, 400)] };
  expect(panelOf(job).figures).toBe('mean 604 % in all · max 800 % in one line');
  const late = { streams: [stream('batch', 500, 10, 90)], allocation: { startedAt: 200 } };
  expect(panelOf(job, late).figures).toBe('mean 604 % (run 0) · 90 % (run 1)');
  expect(panelOf(late).curves[0].line.offset).toBe(300);
});

test('a benchmark is drawn against size with a line per process count, and a barrier against the count', () => {
  const rows = ['Bcast', 'Reduce', 'Barrier'].flatMap((name, index) =>
    [18, 36].flatMap((count, at) =>
      (name === 'Barrier' ? [null] : [0, 4, 64, 4096]).map((bytes) => [
        2 * index + at,
        name,
        String(count),
        name,
        count,
        bytes,
        count + bytes,
        'completed',
      ]),
    ),
  );
  const columns = 'collective:parameter n:parameter benchmark:key processes:key bytes:key t_avg_usec:value';
  const summary = (collective?: string) => {
    const { title, xs, lines, setup } = chartOf(columns, rows, { filters: { collective } });
    return [title, xs.join(), lines.map(({ label }) => label).join(), setup.logX];
  };
  expect(summary()).toEqual(['t_avg_usec against bytes, collective=Bcast', '4,64,4096', '18,36', true]);
  expect(summary('Barrier')).toEqual(['t_avg_usec against n, collective=Barrier', '18,36', '', false]);
  expect(summary(ALL)[0]).toBe('t_avg_usec against bytes, mean over collective');
});

test('a log keeps its colour across other terminal codes, and markup stays text', () => {
  expect(displaySpans('\x1b[01;31m\x1b[K<b>\x1b[m\x1b[38:5:1m1\nm\x1b[90mgrey\x1b[38;5;46mgreen\x1b[37mwhite')).toEqual(
    [
      { text: '<b>', colour: '--bad', isBold: true },
      { text: '1\nm', colour: null, isBold: false },
      { text: 'grey', colour: '--quiet', isBold: false },
      { text: 'green', colour: '--good', isBold: false },
      { text: 'white', colour: null, isBold: false },
    ],
  );
});
