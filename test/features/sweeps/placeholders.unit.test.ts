import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { placeholdersIn, withoutSecretValues } from '../../../src-main/contract/sweeps';
import { problemOf, scratch } from '../../support/fixtures';
import { plan } from '../../support/planning';

function outputOf(script: string, definition: object = {}) {
  const folder = scratch();
  const planned = plan({ script, workdir: folder, parameters: { lr: ['0.1'] }, ...definition }).run(0);
  const env = { ...process.env, JOBDECK_RUN_DIR: folder };
  return execFileSync('bash', { input: planned.script, encoding: 'utf8', env }).trim();
}

const LOOP = `lr = {lr} * 2\nfor index in (7, 8): print(f"{index} cur_lr={lr}", "{index}")`;

test.each([
  ['a here-document', `python3 - <<'END'\n${LOOP}\nEND`],
  ['a here-document that is saved first', `cat >a.py <<END\n${LOOP}\nEND\npython3 a.py`],
  ['single quotes', `python3 -c '${LOOP}'`],
  ['double quotes', `python3 -c "${LOOP.replaceAll('"', '\\"')}"`],
  ['a Python script', `#!/usr/bin/env python3\n# it's a comment\n${LOOP}`],
])('braces in an f-string belong to Python, in %s', (_, script) => {
  expect(outputOf(script)).toBe('7 cur_lr=0.2 0\n8 cur_lr=0.2 0');
});

test.each([
  [`F'{lr}'`, '5'],
  [`rf"""a\n{lr}{{lr}}"""`, 'a\n5{lr}'],
  [`f"{d['k']} {lr}", '{lr}'`, '1 5 0.1'],
  [`"of", "f", {lr}, "%.1f" % {lr}`, 'of f 0.1 0.1'],
  [`"{{lr}}".format(lr=3)`, '3'],
])('print(%s) prints %j', (printed, output) => {
  expect(outputOf(`python3 - <<'END'\nlr, d = 5, {'k': 1}\nprint(${printed})\nEND`)).toBe(output);
});

test('doubled braces are literal, and what only looks like an f-string is filled in', () => {
  const script = `v1=shell; echo {{lr}} {{{lr}}} {{{{lr}}}} {{other}} \${v{n}} '{"a": {n}}'; echo a,b | cut -d, -f"{n}"`;
  expect(outputOf(script, { parameters: { lr: ['0.1'], n: [1] } })).toBe(
    '{lr} {0.1} {{lr}} {{other}} shell {"a": 1}\na',
  );
});

test('names can have dots, and every parameter is a variable', () => {
  const definition = {
    parameters: { 'optimizer.lr': ["1e-3 it's\n#"], N: [1], n: [2] },
    table: 'Model.Depth\n4\n',
    constants: { 'run.tag': '{model.depth}x' },
  };
  const script = 'echo {run.tag} {optimizer.lr}; printenv JOBDECK_PARAM_optimizer_lr JOBDECK_PARAM_N JOBDECK_PARAM_n';
  expect(outputOf(script, definition)).toBe("4x 1e-3 it's\n#\n1e-3 it's\n#\n1\n2");
  expect(plan({ script, ...definition }).warnings).toEqual([]);
  expect(outputOf('echo {a.b:03d}', { syntax: 'python', parameters: { 'a.b': [7] } })).toBe('007');
});

test("awk's and Python's braces and a table's other columns are no cause for a warning", () => {
  const script = `awk '{print}' {file}; awk '/a/ {next} {count}'; jq '{loss}'; python3 -c 'print(f"{x}")'`;
  expect(plan({ script, table: [{ file: 'a', note: 'first' }] }).warnings).toEqual([]);
  expect(placeholdersIn(script, 'shell')).toEqual(['file']);
  expect(plan({ script: `python3 -c 'print(f"{lr}")'`, parameters: { lr: [1] } }).warnings).toEqual([
    expect.stringContaining("in an f-string, {lr} is Python's"),
  ]);
});

test.each([
  [['3.1', '3.10'], '3.1', ['3.10']],
  [['3.1', '3.10'], '3.10', ['3.1']],
  [['3.9', '3.10'], '3.1', ['3.9', '3.10']],
  [['1', '1.0'], '1.0', ['1']],
  [['007', '8'], '7', ['007', '8']],
  [['1e-3', '1e-2'], '0.001', ['1e-2']],
  [{ from: '0.1', to: '0.2', step: '0.1' }, '0.10', ['0.2']],
])('%j without %s is %j', (values, excluded, left) => {
  const runs = plan({ parameters: { v: values }, exclude: [{ v: excluded }] }).runs();
  expect(runs.map(({ parameters }) => parameters.v)).toEqual(left);
});

test.each([
  [{ parameters: { 'a.b': [1], a_b: [2] } }, 'parameters.a_b'],
  [{ env: { 'a.b': 1 } }, 'env.a.b'],
  [{ secrets: ['TOKEN=abc'] }, 'secrets.0'],
  [{ objective: { minimize: 'a', maximize: 'b' } }, 'objective'],
  [{ objective: 'loss' }, 'objective'],
  [{ objective: { minimize: 'a', over: 'sed' }, parameters: { seed: [1] } }, 'objective.over'],
])('%j is refused at %s', async (definition, field) => {
  expect(await problemOf(() => plan(definition))).toMatchObject({ kind: 'input', field });
});

test.each([
  [`export A=1 HF_TOKEN='a b'"c" && module load x`, 'export A=1 HF_TOKEN="$HF_TOKEN" && module load x'],
  [
    'setenv AWS_SECRET_ACCESS_KEY /ab+c; set -gx my_password x',
    'setenv AWS_SECRET_ACCESS_KEY ""; set -gx my_password ""',
  ],
  ['hf auth login --token abc', 'hf auth login --token ""'],
  ['wandb login 0123456789abcdef0123456789abcdef01234567', 'wandb login ""'],
  ['export THING=hf_abcdefghijkl', 'export THING="$THING"'],
  ['export https_proxy=http://me:hush@proxy:3128', 'export https_proxy=http://me@proxy:3128'],
])('%s is passed on as %s', (line, text) =>
  expect(withoutSecretValues(line)).toEqual({ text, names: expect.arrayContaining([expect.any(String)]) }),
);

test('ordinary set-up lines are passed on as they are', () => {
  const text = `module load PyTorch/2.1.2-foss-2023a-CUDA-12.1.1; export TOKENIZERS_PARALLELISM=false OMP_NUM_THREADS=4
export HF_TOKEN=$(cat ~/.token) KEY_FILE=/etc/key PATH=/gnu/store/0123456789abcdefghijklmnop-x/bin:$PATH; set -e; conda activate ml`;
  expect(withoutSecretValues(text)).toEqual({ text, names: [] });
});
