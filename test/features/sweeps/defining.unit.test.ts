import { mkdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { listExamples } from '../../../src-main/features/sweeps/plan/examples';
import { definitionFromScript } from '../../../src-main/features/sweeps/plan/from-script';
import { listSnapshot } from '../../../src-main/features/sweeps/plan/snapshot';
import { readSweepFile } from '../../../src-main/features/sweeps/plan/sweep-file';
import { concurrencyOf } from '../../../src-main/features/sweeps/submit/concurrency';
import { SEEDED } from '../../support/arbitraries';
import { problemOf, scratch, writeIn } from '../../support/fixtures';
import { plan, slurm } from '../../support/planning';

describe('opening a script', () => {
  test('directives fill the resources, and an array becomes a parameter', () => {
    const script =
      "#!/bin/bash\n#SBATCH -J fit -t 2:00:00 --mail-type=END\n#SBATCH --gres=gpu:a100:2 --array=1-3%2\nfit {alpha} ${HOME} $SLURM_ARRAY_TASK_ID | awk '{print}'\n";
    expect(definitionFromScript(script, 'job.sh', slurm.batch)).toMatchObject({
      name: 'fit',
      syntax: 'shell',
      script: expect.stringMatching(/^#!.*\n#SBATCH --job-name=fit --mail-type=END\nfit \{alpha\} \$\{HOME\} \$SLURM_/),
      env: { SLURM_ARRAY_TASK_ID: '{task}', SLURM_ARRAY_TASK_COUNT: '3' },
      parameters: { alpha: { values: [] }, task: { values: ['1', '2', '3'] } },
      resources: { time: '2:00:00', gpus: '2', gpuModel: ['a100'] },
      maxConcurrent: 2,
    });
  });

  test('the template inside a Python program is found, and runs unchanged', () => {
    const program =
      '"""Submits jobs."""\nTEMPLATE = """\\\n#!/bin/bash\n#SBATCH --ntasks={n_procs}\n#SBATCH -o {output_dir}{n_procs:03d}.out\necho ${{USER}} {collective}\n"""\nprint(1)\n';
    const definition = definitionFromScript(program, 'bench.py', slurm.batch);
    expect([definition.name, definition.syntax, Object.keys(definition.parameters)]).toEqual([
      'bench',
      'python',
      ['n_procs', 'collective'],
    ]);
    const run = plan({ ...definition, parameters: { n_procs: [18], collective: ['Bcast'] } }).run(0);
    expect(run).toMatchObject({
      options: ['--ntasks=18'],
      script: expect.stringContaining('echo ${USER} Bcast'),
      prologue: expect.stringContaining('output/018.out'),
    });
  });
});

test('the examples plan without a warning, with their cost', async () => {
  const plans = (await listExamples())
    .filter(({ title }) => !title.startsWith('Pipeline'))
    .map(({ definition }) =>
      plan({
        ...definition,
        resources: { ...definition.resources, partition: definition.resources.gpus ? 'gpu' : 'main' },
      }),
    );
  expect(plans.map(({ runCount, batches, warnings, cost }) => [runCount, batches.length, warnings, cost])).toEqual([
    [6, 1, [], { coreHours: 1, gpuHours: 0 }],
    // Exclusive nodes of 36 cores count whole: one for 18 and 36 processes, and two for 54 and 72.
    [52, 4, [], { coreHours: (13 * 6 * 36) / 3, gpuHours: 0 }],
    [36, 1, [], { coreHours: 18, gpuHours: 9 }],
    // A search begins with 4 runs, and costs what all 30 do.
    [4, 1, [], { coreHours: 2.5, gpuHours: 0 }],
    [1, 1, [], { coreHours: 1 / 6, gpuHours: 0 }],
  ]);
});

test.each([
  [{ time: '3:00:00' }, /3:00:00, and partition main allows .* 2:00:00/],
  [{ nodes: 3 }, /needs 3 nodes .* has only 2/],
  [{ cpus: 40 }, /40 CPUs, and partition main has none/],
  [{ partition: 'gpu', gpus: 5 }, /5 GPUs, and partition gpu has none/],
  [{ qos: 'short', time: '45' }, /QOS short allows a time limit of 30:00/],
  [{ qos: 'short', tasks: 9 }, /9 CPUs, and QOS short allows 8 CPUs/],
  [{ partition: 'mian' }, /Did you mean "main"/],
])('%j is beyond a limit of the site', (resources, warning) => {
  const site = { qos: 'short||00:30:00|||cpu=8|', associations: 'lab|normal,short||||||', defaultAccount: 'lab' };
  expect(plan({ resources }, { site }).warnings).toEqual([expect.stringMatching(warning)]);
});

test('however arrays end or are cancelled, those that may run never hold more than the limit', () => {
  const arrays = fc.array(fc.record({ tasks: fc.integer({ min: 1, max: 9 }), gone: fc.boolean() }), { maxLength: 12 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 8 }), arrays, (maxConcurrent, wanted) => {
      const sweep = { definition: { maxConcurrent }, arrays: [], runs: [] };
      const sent = wanted.map(({ tasks, gone }, id) => {
        const limits = concurrencyOf(sweep, tasks, true);
        const runs = Array.from({ length: tasks }, () => sweep.runs.push({ ended: false, jobId: 'x' }) - 1);
        sweep.arrays.push({ arrayId: String(id), runs });
        return { ...limits, gone };
      });
      const free = sent.filter(({ gone, after }) => !gone && after.every((id) => sent[id].gone));
      expect(free.reduce((sum, array) => sum + array.maxConcurrent, 0)).toBeLessThanOrEqual(maxConcurrent);
      if (wanted.every(({ tasks, gone }) => tasks === 1 && !gone))
        expect(free.length).toBe(Math.min(maxConcurrent, wanted.length));
    }),
    SEEDED,
  );
});

describe('local files', () => {
  async function snapshotOf(files: string) {
    const folder = scratch();
    mkdirSync(`${folder}/.git/objects`, { recursive: true });
    const contents = {
      '.gitignore': '*.log\r\ndata/\r\n/exp/src/secret\r\n',
      'exp/src/.gitignore': '!keep.log\ncache',
    };
    const names = [
      'src/a.py',
      'src/a.log',
      'src/keep.log',
      'src/secret',
      'src/cache/x',
      'data/in.csv',
      'own.log',
      '../a.py',
    ];
    for (const [name, text] of [...Object.entries(contents), ...names.map((each) => [`exp/${each}`, '1'])])
      writeIn(folder, name, text);
    const { definition } = await readSweepFile(writeIn(folder, 'exp/s.yaml', `name: t\nscript: x\nfiles: ${files}`));
    const { items, size } = await listSnapshot(definition.files);
    return { paths: items.flatMap(({ kind, path }) => (kind === 'file' ? path : [])).sort(), size };
  }

  test('.gitignore keeps files back, except those that are named', async () => {
    expect(await snapshotOf('[src, data, own.log]')).toMatchObject({
      paths: ['data/in.csv', 'own.log', 'src/.gitignore', 'src/a.py', 'src/keep.log'],
      size: { files: 5, ignored: 3, ignoredPaths: ['src/a.log', 'src/cache/', 'src/secret'] },
    });
    expect((await snapshotOf('.')).paths).toEqual(['s.yaml', 'src/.gitignore', 'src/a.py', 'src/keep.log']);
    expect((await snapshotOf('[src/a.py, ../a.py]')).paths).toEqual(['a.py', 'src/a.py']);
  });

  test.each([
    ['[nothing]', /does not exist/],
    ['[{ path: src, as: ../x }]', /within the snapshot/],
    ['[../a.py, { path: src/a.py, as: a.py }]', /in the place of/],
  ])('%s is refused', async (files, message) => expect((await problemOf(snapshotOf(files))).message).toMatch(message));
});
