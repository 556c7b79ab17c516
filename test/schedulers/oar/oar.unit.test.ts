import { describe, expect, test } from 'vitest';
import { foldArrays } from '../../../src-main/contract/jobs';
import { parseDefinition } from '../../../src-main/features/sweeps/plan/definition';
import { definitionFromScript } from '../../../src-main/features/sweeps/plan/from-script';
import { planSweep } from '../../../src-main/features/sweeps/plan/planner';
import { jobsOf } from '../../../src-main/schedulers/oar/job';
import { Oar } from '../../../src-main/schedulers/oar/oar';
import { oarBatch } from '../../../src-main/schedulers/oar/oarsub';
import { problemOf } from '../../support/fixtures';

/** An OAR whose every command is answered by `answer`. */
function standIn(version: string, answer: (line: string) => unknown) {
  const run = async ({ script }) => {
    const replies = script.match(/^oar\w+ .*(?= \|\| exit$)/gm).map((line) => JSON.stringify(answer(line)));
    return { stdout: Buffer.from(replies.join('\x1e')), stderr: '', exitCode: 0 };
  };
  return new Oar({ run }, `OAR version : ${version}`);
}

/** Two hosts of 8 cores. The second has two GPUs, numbered as a level of the hierarchy. */
const CORES = Array.from({ length: 16 }, (_, index) => ({
  type: 'default',
  core: index + 1,
  host: index < 8 ? 'a' : 'b',
  network_address: index < 8 ? 'a' : 'b',
  gpu: index < 8 ? null : Math.floor(index / 4) - 1,
  gpu_model: index < 8 ? null : "Tesla's V100",
}));
const oar2 = () =>
  standIn('2.5.10 (x)', () =>
    Object.fromEntries(CORES.map((core) => [core.core, { ...core, resource_id: core.core }])),
  );

async function plan(definition: object) {
  const scheduler = oar2();
  const location = { directory: '/s/demo', filesFolder: '/s/demo/files', createdAt: 0 };
  return planSweep(parseDefinition({ name: 'demo', script: 'true', ...definition }), {
    scheduler,
    rules: await scheduler.rules(),
    location,
  });
}

describe('a request', () => {
  test.each([
    [{}, '', ''],
    [{ time: '1-02:00:00', partition: 'long', account: 'p' }, '', '-q long --project p -l walltime=26:00:00'],
    [{ cpus: 4 }, '', '-l /host=1/core=4'],
    [{ tasks: 6, cpus: 2 }, '', '-l /core=12'],
    [{ nodes: 2 }, '', '-l /host=2'],
    [{ tasks: 8, tasksPerNode: 4 }, '', '-l /host=2/core=4'],
    [{ tasks: 9, exclusive: true }, '', '-l /host=2'],
    [{ gpus: 2, cpus: 4, gpuModel: "Tesla's V100" }, '', "-l /host=1/gpu=2/core=2 -p gpu_model = 'Tesla''s V100'"],
    [
      { cpus: 8, types: 'besteffort' },
      '#OAR -l nodes=2/core=1\n#OAR -l walltime=3\n#OAR -t night',
      '-t night -t besteffort -l /host=2/core=8,walltime=3',
    ],
    [
      { time: '5' },
      `#OAR -l "{host='a'}/core=1+{host='b'}/core=2,walltime=1"`,
      "-l {host='a'}/core=1+{host='b'}/core=2,walltime=0:05:00",
    ],
    [{ extra: '--checkpoint 60 -p "host = \'a\'"' }, 'true\n#OAR -n own', "--checkpoint 60 -p host = 'a'"],
    [{ cpus: 2 }, "#OAR -l {gpu_model='a/b+c'}/host=1/core=1", "-l {gpu_model='a/b+c'}/host=1/core=2"],
    [{ cpus: 2 }, '#OAR -l /cluster=1/host=2/core=1', '-l /cluster=1/host=2/core=2'],
    [{ cpus: 2 }, '#OAR -l /cluster=1/core=1', '-l /cluster=1/host=1/core=2'],
    [{ cpus: 2 }, '#OAR -l /host=ALL', '-l /host=ALL/core=2'],
    [{ cpus: 8 }, '#OAR -l /host=1/cpu=2', '-l /host=1/cpu=2/core=4'],
    [{ nodes: 2 }, '#OAR -l /host=1/cpu=1', '-l /host=2/cpu=1'],
    [{ nodes: 2 }, '#OAR -l /switch=2/host=4', '-l /switch=2/host=1'],
    [{ nodes: 2 }, '#OAR -l /host=1/gpu=2/core=2', '-l /host=2/gpu=2/core=2'],
    [{ tasks: 6 }, '#OAR -l /cluster=2/core=1', '-l /cluster=2/core=3'],
    [{ gpus: 2 }, '#OAR -l /host=1/core=4', '-l /host=1/gpu=2/core=2'],
    [{ gpus: 0 }, '#OAR -l /host=1/gpu=1/core=4', '-l /host=1/core=4'],
    [
      { types: ['besteffort', 'inner=2'] },
      '#OAR -t idempotent\n#OAR -t inner=1',
      '-t idempotent -t besteffort -t inner=2',
    ],
    [{}, "#OAR -n run #2\n#OAR -p host = 'a -l #'", "-p host = 'a -l #'"],
  ])('%j with %j', async (resources, lines, options) => {
    const planned = await plan({ script: `${lines}\ntrue`, resources });
    expect([planned.run(0).options.join(' '), planned.warnings]).toEqual([options, []]);
  });

  test.each([
    [{ resources: { qos: 'high', memory: '4G' } }, /no meaning here and are ignored: qos, memory/],
    [{ resources: { constraint: "gpu_modle = 'x = y'" } }, /no property "gpu_modle". Did you mean "gpu_model"/],
    [{ resources: { nodes: 1, cpus: 9 } }, /1 host with 9 cores, and this cluster has 0/],
    [{ script: '#SBATCH -t 5\ntrue' }, /#SBATCH directives in the script have no effect/],
    [
      { script: '#OAR -l {"gpu=1"}/host=1+/core=2\ntrue', resources: { cpus: 4 } },
      /only the first: \{"gpu=1"\}\/host=1\/core=4\+\/core=2$/,
    ],
    [{ script: '#OAR -l /host=1/cpu=2\ntrue', resources: { cpus: 3 } }, /core=3 is rounded up to 4/],
    [{ script: '#OAR -l /host=1/cpu=1\ntrue', resources: { exclusive: true } }, /\/cpu=1 of -l is dropped/],
    [{ script: '#OAR -l host:1\ntrue', resources: { cpus: 1 } }, /cannot read "host:1" in -l, so it is dropped/],
    [{ script: '#OAR -l host=1,walltime=2h\ntrue' }, /cannot read "walltime=2h"/],
  ])('%j is warned about', async (definition, warning) =>
    expect((await plan(definition)).warnings).toEqual([expect.stringMatching(warning)]),
  );

  test.each([
    [{ resources: { account: "it's" } }, 'resources.account', /apostrophe in --project/],
    [{ script: "#OAR --project it's\ntrue" }, 'script', /apostrophe in --project/],
    [{ script: '#OAR -q default -l host=1\ntrue' }, 'script', /Line 1 .* a second option/],
    [{ script: 'true\n#OAR -l host=1,walltime=0:02 # small' }, 'script', /Line 2 .* a comment/],
  ])('%j, which oarsub would refuse, is refused by name', async (definition, field, message) =>
    expect(await problemOf(plan(definition))).toMatchObject({ field, message: expect.stringMatching(message) }),
  );

  test('a line with two options is not lifted into a field', () =>
    expect(oarBatch.parseBatchScript('#OAR -q default -l host=1')).toEqual({
      script: '#OAR -q default -l host=1',
      resources: {},
    }));

  test('an array in the script is refused, and opening the script turns it into a parameter', async () => {
    const script =
      '#!/bin/sh\n#OAR --array 2\n#OAR -l /host=1/core=4,walltime=2\n#OAR -t besteffort\nfit $OAR_ARRAY_INDEX\n';
    expect((await problemOf(plan({ script }))).hint).toContain('Submit the script as it is');
    expect(definitionFromScript(script, 'fit.sh', oarBatch)).toMatchObject({
      script: expect.stringContaining('fit $OAR_ARRAY_INDEX'),
      env: { OAR_ARRAY_INDEX: '{task}' },
      parameters: { task: { values: ['1', '2'] } },
      resources: { nodes: '1', cpus: '4', time: '2:00:00', types: ['besteffort'] },
    });
  });

  test('no array is larger than the limit on concurrent runs', async () => {
    const sizes = async (repeats: number, maxConcurrent: number) =>
      new Set((await plan({ repeats, maxConcurrent })).batches.map(({ runs }) => runs.length));
    expect([await sizes(6, 6), await sizes(6, 4), await sizes(300, 20), await sizes(700, 7)]).toEqual(
      [6, 1, 10, 7].map((size) => new Set([size])),
    );
  });
});

describe('a job', () => {
  const raw = (fields: object) => ({
    Job_Id: 5,
    array_id: 5,
    array_index: 1,
    startTime: 100,
    assigned_network_address: ['a'],
    ...fields,
  });

  test('has not started until it runs, whatever its start time says', () => {
    const jobs = ['Hold', 'Waiting', 'Running'].flatMap((state) => jobsOf([raw({ state })], 160));
    expect(jobs.map(({ state, attempts, ended, elapsedSeconds }) => [state, attempts, ended, elapsedSeconds])).toEqual([
      ['held', 0, false, 0],
      ['pending', 0, false, 0],
      ['running', 1, false, 60],
    ]);
  });

  test('is preempted if it ended at the warning, with numbers as text and events out of order', () => {
    const events = [
      { event_id: '9', type: 'LAST' },
      { event_id: '8', type: 'CHECKPOINT', description: 'User oar (metasched) requested' },
      { event_id: '9', type: 'LAST' },
    ];
    expect(jobsOf([raw({ state: 'Terminated', exit_code: '0', events })], 0)).toMatchObject([
      { state: 'preempted', exitCode: 0, events: [{ type: 'CHECKPOINT' }, { type: 'LAST' }] },
    ]);
  });

  test('that was resubmitted folds into one row of two attempts', () => {
    const jobs = jobsOf(
      [
        raw({ state: 'Running', Job_Id: 7, resubmit_job_id: 5 }),
        raw({ state: 'Error', events: [{ type: 'BESTEFFORT_KILL' }] }),
      ],
      0,
    );
    expect(jobs[0].reason).toMatch(/killed for another job; resubmitted as 7$/);
    expect(foldArrays(jobs)).toMatchObject([{ job: { id: '7', state: 'running', tasks: 1, attempts: 2 } }]);
  });
});

test('OAR 3 gives the resubmissions of a job of an array, and not its other jobs', async () => {
  const row = (id: number, array_index: number, resubmit_job_id = 0) => ({
    id,
    array_id: 4,
    array_index,
    resubmit_job_id,
    state: 'Error',
  });
  const oar3 = standIn('3.0.2', (line) => {
    if (line.includes('--array')) return { 4: row(4, 1), 5: row(5, 2), 6: row(6, 2, 5) };
    return line.includes('-f') ? { 5: row(5, 2) } : {};
  });
  expect((await oar3.queue({ ids: ['5'] })).map(({ id }) => id)).toEqual(['5', '6']);
});
