import { expect, test } from 'vitest';
import { onCluster, parseDefinition } from '../../../src-main/features/sweeps/plan/definition';
import { plan } from '../../support/planning';

const lastLine = (script: string, parameters = {}) =>
  plan({ script, parameters }).runs()[0].script.trimEnd().split('\n').at(-1);

test.each([
  ['n * 18', '54'],
  ['0.1 + 0.2', '0.3'],
  ['1 + 2 * (n - 5) / 8', '0.5'],
  ['-n % 2', '-1'],
  ['10 - 4 - n', '3'],
  ['rate * n', '0.00003'],
  ['9007199254740993 * n', '27021597764222979'],
])('{= %s} is %s', (expression, value) => {
  expect(lastLine(`echo {= ${expression}}`, { n: [3], rate: ['1e-5'] })).toBe(`echo ${value}`);
});

test.each([
  ['1 / n', 'no exact decimal'],
  ['1 / (n - 3)', 'divides by zero'],
  ['word + 1', 'word is "a"'],
  ['n ** 2', 'cannot have "*"'],
  ['(n', 'is incomplete'],
  ['m + 1', 'nothing defines m'],
  ['process.exit(1)', 'process.exit'],
  ['1e999999999 * 2', '1e999999999'],
  ['('.repeat(600), 'longer than'],
])('{= %s} is refused', (expression, words) => {
  expect(() => lastLine(`echo {= ${expression}}`, { n: [3], word: ['a'] })).toThrow(words);
});

test("GNU parallel's and zsh's own braces stay", () => {
  const script = 'parallel echo {= s/a/b/ =} ::: ${=list}';
  expect(lastLine(script)).toBe(script);
});

test("a cluster's keys replace the others, and resources do so one by one", () => {
  const definition = parseDefinition({
    name: 'a',
    script: 'true',
    setup: 'module load openmpi',
    resources: { cpus: 2, partition: 'main' },
    clusters: { HPC2: { setup: 'module load impi', resources: { partition: 'batch' } } },
  });
  expect(onCluster(definition, 'hpc2')).toMatchObject({
    setup: 'module load impi',
    resources: { cpus: '2', partition: 'batch' },
  });
  expect(onCluster(definition, 'other')).toEqual({ ...definition, clusters: undefined });
  expect(() => parseDefinition({ ...definition, clusters: { far: { resorces: {} } } })).toThrow(/For far: .*resorces/);
});

test('resources stay per run, and a packed job asks for what its runs need together', () => {
  const resources = { cpus: 2, memory: '1G', gpus: 1, partition: 'gpu', time: '1m' };
  const packed = plan({ repeats: 450, resources, pack: { runs: 200, parallel: 4 } });
  expect(packed.batches).toMatchObject([{ runs: { length: 450 }, pack: { runs: 200, parallel: 4, seconds: 60 } }]);
  expect(packed.batches[0].options.join(' ')).toMatch(
    /(?=.*--cpus-per-task=8)(?=.*--mem=4G)(?=.*gpu:4)(?=.*--time=(00?:)?5[56]:)/,
  );
  expect(plan({ repeats: 450, resources: { time: '1h' }, pack: 200 }).warnings).toContainEqual(
    expect.stringContaining('A job may last 2:00:00'),
  );
});

test.each([
  [{ pack: { runs: 9, parallel: 2 }, script: 'srun a.out', repeats: 9 }, 'line 1'],
  [{ pack: { runs: 9, parallel: 2 }, resources: { nodes: 2 }, repeats: 9 }, 'one task on one node'],
  [{ pack: 9, onPreempt: {} }, 'onPreempt'],
  [{ retry: { on: ['bad luck'] } }, 'out-of-memory, timeout'],
  [{ retry: { time: '0.5x' } }, 'factor of 1 or more'],
  [{ container: 'a.sif', script: 'date\nsrun a.out' }, 'line 2'],
  [{ after: { ids: '12', each: 'sample' } }, 'not a parameter'],
])('%j is refused', (definition, words) => {
  expect(() => plan(definition)).toThrow(words);
});
