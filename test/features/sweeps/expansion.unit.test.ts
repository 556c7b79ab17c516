import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pythonFormat } from '../../../src-main/features/sweeps/plan/python-format';
import { SEEDED } from '../../support/arbitraries';
import { problemOf } from '../../support/fixtures';
import { plan } from '../../support/planning';

const combinations = (definition: object) =>
  plan(definition)
    .runs()
    .map(({ parameters }) => Object.values(parameters).join(''));

test('the last parameter varies fastest, and repeats faster still', () => {
  expect(combinations({ parameters: { a: ['x', 'y'], b: [1, 2, 3] } })).toEqual(['x1', 'x2', 'x3', 'y1', 'y2', 'y3']);
  const runs = plan({ script: 'go {a} {repeat} {index}', parameters: { a: ['x', 'y'] }, repeats: 2 }).runs();
  expect(runs.map(({ script }) => /go .*/.exec(script)?.[0])).toEqual(['go x 0 0', 'go x 1 1', 'go y 0 2', 'go y 1 3']);
});

test('paired parameters vary together, and exclusions leave no gap in the numbering', () => {
  const parameters = { a: ['x', 'y'], b: [1, 2], c: ['p', 'q'] };
  expect(combinations({ parameters, zip: [['a', 'c']] })).toEqual(['x1p', 'x2p', 'y1q', 'y2q']);
  const runs = plan({ parameters, exclude: [{ a: 'x', b: '1.0' }, { c: ['q'] }] }).runs();
  expect(runs.map(({ index, parameters: { a, b, c } }) => `${index}${a}${b}${c}`)).toEqual(['0x2p', '1y1p', '2y2p']);
});

test.each([
  [{ from: 18, to: 72, step: 18 }, '18 36 54 72'],
  [{ from: '0.1', to: '0.4', step: '0.1' }, '0.1 0.2 0.3 0.4'],
  [{ from: '-0.5', to: '0.6', step: '0.5' }, '-0.5 0 0.5'],
  [{ from: 3, to: 1 }, '3 2 1'],
  [{ from: '008', to: '011' }, '008 009 010 011'],
  [{ from: 1, to: 1000, factor: 10 }, '1 10 100 1000'],
  [{ from: '1e-3', to: 10, factor: 10 }, '1e-3 1e-2 1e-1 1 1e1'],
  [{ from: '0.1', to: '0.01', factor: '0.3' }, '0.1 0.03'],
  [{ from: '0.1', to: '1', factor: '3' }, '0.1 0.3 0.9'],
])('the range %j is %s', (range, values) => {
  expect(combinations({ parameters: { n: range } }).join(' ')).toBe(values);
});

test('a decimal range has exactly the values that counting in hundredths gives', () => {
  const property = fc.property(
    fc.integer({ min: -500, max: 500 }),
    fc.integer({ min: 1, max: 99 }),
    fc.nat(20),
    (from, step, steps) => {
      const range = { from: String(from / 100), to: String((from + step * steps) / 100), step: String(step / 100) };
      const expected = Array.from({ length: steps + 1 }, (_, index) => String((from + step * index) / 100));
      expect(combinations({ parameters: { n: range } })).toEqual(expected);
    },
  );
  fc.assert(property, SEEDED);
});

test.each([
  [{ parameters: { n: { from: 1, to: 5, step: 0 } } }, 'parameters.n.step', /never gets from 1 to 5/],
  [{ parameters: { n: { from: 1, to: 5, step: -1 } } }, 'parameters.n.step', /never gets/],
  [{ parameters: { n: { from: 0, to: 8, factor: 2 } } }, 'parameters.n.factor', /never gets/],
  [{ parameters: { n: { from: '0,5', to: 8 } } }, 'parameters.n.from', /not "0,5"/],
  [{ parameters: { n: [] } }, 'parameters.n', /no values/],
  [
    { parameters: { n: { from: 1, to: '1e15' } } },
    'parameters',
    /1,000,000,000,000,000 runs, and the limit is 100,000/,
  ],
  [{ parameters: { a: [1], b: [1, 2] }, zip: [['a', 'b']] }, 'zip.0', /a has 1, b has 2/],
  [{ parameters: { size: [1] }, exclude: [{ sise: 1 }] }, 'exclude.0.sise', /not a parameter/],
  [{ parameters: { a: [1] }, exclude: [{ a: 1 }] }, 'exclude', /leaves no run/],
  [{ constants: { a: '{b}', b: '{a}' } }, 'constants.a', /built from itself/],
  [{ syntax: 'python', script: 'echo {nope}' }, 'script', /nothing defines/],
])('%j is refused at %s', async (definition, field, message) => {
  expect(await problemOf(() => plan(definition))).toMatchObject({
    kind: 'input',
    field,
    message: expect.stringMatching(message),
  });
});

test('constants are built from parameters and each other, and can replace a built-in name', () => {
  const constants = { file: '{job_name}.txt', job_name: '{op}-{time_stamp}' };
  const run = plan({ script: 'go {file} {data_dir}', parameters: { op: ['sum'] }, constants }).run(0);
  expect(run.name).toBe('sum-26_12_25_09-30-00');
  expect(run.script).toContain('go sum-26_12_25_09-30-00.txt /scratch/demo-abc123/data/\n');
});

test('a template for str.format works unchanged', () => {
  const { script } = plan({
    syntax: 'python',
    script: "echo ${{HOME}} {n:03d} | awk '{{print}}'",
    parameters: { n: [7] },
  }).run(0);
  expect(script).toContain("echo ${HOME} 007 | awk '{print}'\n");
});

// The expected texts are what Python 3.11 prints.
test.each([
  ['-7', '04d', '-007'],
  ['0.125', '.2f', '0.12'],
  ['2.5', '.0f', '2'],
  ['0.0001', '.1e', '1.0e-04'],
  ['1500000', 'g', '1.5e+06'],
  ['1234567', ',d', '1,234,567'],
  ['0.5', '.0%', '50%'],
  ['ab', '*^5', '*ab**'],
  ['255', 'X', 'FF'],
])('%s formatted as %s is %s', (value, format, text) => {
  expect(pythonFormat('n', value, format)).toBe(text);
});
