import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { joinWords, splitWords } from '../../../src-main/contract/common';
import { parseDefinition } from '../../../src-main/features/sweeps/plan/definition';
import { batchScriptOf, convertToSweep, isTemplate } from '../../../src-main/features/sweeps/plan/from-script';
import { meaningOf } from '../../../src-main/schedulers/slurm/parse-script';
import { tasksIn } from '../../../src-main/schedulers/slurm/script-request';
import { parseSubmitLine } from '../../../src-main/schedulers/slurm/submit-line';
import { SEEDED } from '../../support/arbitraries';
import { problemOf } from '../../support/fixtures';
import { plan, slurm } from '../../support/planning';

test.each([
  [
    'a here-document with an f-string',
    '#!/bin/bash\npython - <<END\nS = ${S}\nprint(f"{loss:.3f} {{x}}")\nEND\n',
    false,
  ],
  ['awk and brace expansion', "#!/bin/sh\nls {a,b} | awk '{print}'\n", false],
  ['a placeholder in a directive', '#!/bin/bash\n#SBATCH -n {procs}\nrun\n', true],
  ['doubled braces', '#!/bin/bash\necho ${{HOME}} {n}\n', true],
])('%s: a template is told from a script', (_, text, expected) => expect(isTemplate(text, 'job.sh')).toBe(expected));

test.each([
  ['1-3', ['1', '2', '3']],
  ['9,0-4:2%1', ['0', '2', '4', '9']],
  ['007,7', ['7']],
])('the array %s has its own indices', (spec, tasks) => expect(tasksIn(spec)).toEqual(tasks));

test.each([
  ['5-1', 'no list of array indices'],
  ['1-$N', 'no list of array indices'],
  ['0-999999999', 'more than 100,000 tasks'],
])('the array %s is refused', async (spec, words) =>
  expect((await problemOf(() => tasksIn(spec))).message).toContain(words),
);

test('the form is told what directives mean, in their own units', () => {
  const options = new Map(Object.entries({ time: '90', 'mem-per-cpu': '2G', gpus: 'a100:2', ntasks: '4' }));
  expect(meaningOf(options)).toEqual({ time: '1:30:00', memory: '2G per CPU', gpus: 'a100:2 in all', tasks: '4' });
});

test('words survive the fields of the form', () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => void expect(splitWords(joinWords(words))).toEqual(words)),
    SEEDED,
  );
});

test('a command line without its quotes is parted at the script', () => {
  const line = 'sbatch -o my output --exclusive --export=ALL,A=b c -c2 my job.sh -o 0.01';
  expect(parseSubmitLine(line, (phrase) => phrase === 'my job.sh')).toEqual({
    options: [
      { name: 'output', value: 'my output' },
      { name: 'exclusive', value: null },
      { name: 'export', value: 'ALL,A=b c' },
      { name: 'cpus-per-task', value: '2' },
    ],
    file: 'my job.sh',
    args: ['-o', '0.01'],
  });
});

test('a script that is turned into a sweep keeps its options, arguments and folder', () => {
  const batch = { path: '/p/job.sh', options: ['-A', 'biology'], args: ['a b'] };
  const script = batchScriptOf('#!/bin/bash\n#SBATCH -a 2-6:2 -D out\nrun "$@"\n', 'job.sh', batch);
  expect(convertToSweep(parseDefinition(script), slurm.batch)).toMatchObject({
    script: '#!/bin/bash\nset -- "a b"\nrun "$@"\n',
    resources: { account: 'biology' },
    workdir: '/p/out',
    parameters: { task: { values: ['2', '4', '6'] } },
    env: { SLURM_ARRAY_TASK_ID: '{task}', SLURM_ARRAY_TASK_MIN: '2', SLURM_ARRAY_TASK_STEP: '2' },
  });
});

describe('a parameter sweep refuses by line what it could not do as a plain job does', () => {
  test.each([
    '#SBATCH --input=data.txt',
    '#SBATCH -i data.txt',
    '#SBATCH --inp data.txt',
    '#SBATCH --dependency=singleton',
    '#SBATCH -d aftercorr:12',
    '#SBATCH --export-file=vars',
    '#SBATCH --nodefile=hosts',
    '#SBATCH --signal=B:URG@60',
    '#SBATCH --arr=1-3',
    '#SBATCH hetjob',
    'sbatch "${BASH_SOURCE[0]}"',
    'dir=$(scontrol show job $SLURM_JOB_ID | grep Command)',
    'sed -n "${SLURM_ARRAY_TASK_ID}p" samples',
  ])('%s', async (line) => {
    const definition = { script: `#!/bin/bash\n${line}\necho {task}`, parameters: { task: { from: 1, to: 6 } } };
    expect(await problemOf(() => plan(definition))).toMatchObject({
      message: expect.stringMatching(/^Line 2 of the script /),
      hint: expect.any(String),
    });
  });

  test('a script that is told its task may read it', () => {
    const { script } = plan({
      script: 'sed -n "${SLURM_ARRAY_TASK_ID}p" samples',
      parameters: { task: { from: 1, to: 6 } },
      env: { SLURM_ARRAY_TASK_ID: '{task}' },
    }).run(5);
    expect(script).toContain('export SLURM_ARRAY_TASK_ID=6\n');
  });
});
