import { expect, test } from 'vitest';
import { restartSoon } from '../../lab/slurm';
import { scriptTools } from '../../support/batch-script-tools';
import { openApp } from '../../support/fixtures';
import { AWAIT_GO } from '../../support/workloads';
import { openLab } from '../../support/slurm-profile';

test("a run's task id and %a are the same in a retry, and unique across the sweep's arrays", async () => {
  const lab = await openLab();
  const { cli, root, submit, wait } = lab;
  const { id } = await submit({
    script: `#SBATCH -o ${root}/%a.out\nsh -c 'echo $SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT'; echo {n} try $JOBDECK_ATTEMPT; [ {n}$JOBDECK_ATTEMPT != c1 ]`,
    parameters: { cores: [1, 2], n: ['b', 'c'] },
    resources: { cpus: '{cores}' },
  });
  await wait(id);
  await cli.json('sweep', 'retry', id);
  expect((await wait(id)).status).toBe(0);
  expect([0, 1, 2, 3].map((task) => scriptTools(lab).textOf(`${task}.out`))).toEqual([
    '0/4\nb try 1\n',
    '1/4\nc try 2\n',
    '2/4\nb try 1\n',
    '3/4\nc try 2\n',
  ]);
});

test.each([
  ['scancel $SLURM_JOB_ID', 'cancelled', 1],
  ['scontrol requeue $SLURM_JOB_ID', 'completed', 2],
])('a run that calls %s affects no other', async (command, state, attempts) => {
  const { submit, wait, go, until } = await openLab();
  const { id, runs } = await submit({
    script: `case {n}$JOBDECK_ATTEMPT in b*) ${AWAIT_GO} ;; c1) ${AWAIT_GO}; sh -c '${command}'; sleep 99 ;; esac`,
    parameters: { n: ['a', 'b', 'c'] },
  });
  await until(id, ['completed', 'running', 'running']);
  go(runs[2]);
  if (attempts > 1) restartSoon(runs[2].jobId);
  await until(id, ['completed', 'running', state]);
  go(runs[1]);
  expect((await wait(id)).runs).toMatchObject([
    { state: 'completed', attempts: 1 },
    { state: 'completed', attempts: 1 },
    { state, attempts },
  ]);
});

test('a script that is turned into a sweep does the same tasks', async () => {
  const lab = await openLab();
  const { place, textOf } = scriptTools(lab);
  const { api } = await openApp({ home: lab.cli.home });
  const path = place(`#!/usr/bin/env python3
#SBATCH --array=3,5 -o %a.out
import os
task = os.environ["SLURM_ARRAY_TASK_ID"]
print(f"{task:>2}", os.environ["SLURM_ARRAY_TASK_MAX"])
`);
  const opened = await api.openDefinition({ cluster: 'lab', path, remote: true });
  const definition = await api.convertToSweep({ cluster: 'lab', definition: opened });
  await lab.wait((await api.submitSweep({ cluster: 'lab', definition })).id);
  expect([textOf('3.out'), textOf('5.out')]).toEqual([' 3 5\n', ' 5 5\n']);
});
