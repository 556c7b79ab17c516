import { readdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { onLab, restartSoon } from '../../lab/slurm';
import { scriptTools } from '../../support/batch-script-tools';
import { writeIn } from '../../support/fixtures';
import { openWatchedLab } from '../../support/slurm-profile';

async function open() {
  const lab = await openWatchedLab();
  return { ...lab, ...scriptTools(lab) };
}

test('a retry of one task sees the whole array, keeps its first log, and touches no other', async () => {
  const { cli, root, send, wait, textOf, logOf } = await open();
  const { id, runs } = await send(`#!/bin/bash
#SBATCH --array=1-5 -o task_%3a.out
sh -c 'echo items $(seq $SLURM_ARRAY_TASK_ID $SLURM_ARRAY_TASK_COUNT 15) of $SLURM_ARRAY_TASK_MIN-$SLURM_ARRAY_TASK_MAX:$SLURM_ARRAY_TASK_STEP'
echo $SLURM_ARRAY_TASK_ID >>started
[ $SLURM_ARRAY_TASK_ID != 3 ] || [ -e mended ] || exit 4
echo loss=0.$SLURM_ARRAY_TASK_ID
`);
  expect(runs.map(({ parameters, jobId }) => [parameters.task, jobId.split('_')[1]])).toEqual(
    ['1', '2', '3', '4', '5'].map((task) => [task, task]),
  );
  expect((await wait(id)).runs[2]).toMatchObject({ state: 'failed', exitCode: 4, attempts: 1 });
  writeFileSync(`${root}/mended`, '');
  await cli.json('sweep', 'retry', id, '--time', '9');
  const after = await wait(id);
  expect(after).toMatchObject({ status: 0, counts: { completed: 5 } });
  expect(after.runs.map(({ attempts }) => attempts)).toEqual([1, 1, 2, 1, 1]);
  expect(textOf('started').split('\n').sort().join('')).toBe('123345');
  expect(readdirSync(root).filter((name) => name.endsWith('.out'))).toEqual(
    [1, 2, 3, 4, 5].map((n) => `task_00${n}.out`),
  );
  expect(textOf('task_001.out')).toBe('items 1 6 11 of 1-5:1\nloss=0.1\n');
  expect(textOf('task_003.out')).toBe('items 3 8 13 of 1-5:1\nloss=0.3\n');
  expect(await logOf(after.runs[2].jobId)).toBe(textOf('task_003.out'));
  expect(await logOf(runs[2].jobId)).toBe('items 3 8 13 of 1-5:1\n');
  expect(onLab(`squeue -h -t all -j ${after.runs[2].jobId} -o %l`)).toBe('9:00');

  // The same script again overwrites those logs, and this sweep keeps its own results.
  await wait((await send('#!/bin/sh\n#SBATCH -o task_001.out\necho loss=9\n')).id);
  expect((await cli.json('sweep', 'results', id)).map(({ loss }) => loss)).toEqual([0.1, 0.2, 0.3, 0.4, 0.5]);
});

test('a local file with Windows line ends runs from the folder that is named, and a changed memory replaces its own', async () => {
  const { cli, root, wait, textOf } = await open();
  const script =
    '\uFEFF#!/bin/bash\r\n#SBATCH -c 2 --mem-per-cpu=100M -o out\r\necho "$SLURM_JOB_NAME $SLURM_MEM_PER_CPU"; exit 1\r\n';
  const { id } = await cli.json('submit', writeIn(cli.home, 'train.sh', script), '-c', 'lab', '--from', root);
  await wait(id);
  expect(textOf('out')).toBe('train.sh 100\n');
  await cli.json('sweep', 'retry', id, '--memory', '600M');
  await wait(id);
  expect(textOf('out')).toBe('train.sh 300\n');
  await cli.json(
    'sweep',
    'retry',
    id,
    '--file',
    writeIn(cli.home, 'train.sh', '#!/bin/sh\n#SBATCH -o out\necho mended\n'),
  );
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', attempts: 3 }]);
  expect(textOf('out')).toBe('mended\n');
});

test('bash on one node is recorded by itself, and any other script on request', async () => {
  const { cli, root, send, wait, on, logOf } = await open();
  const body = 'echo begun; until [ -e go ]; do sleep 0.5; done\n';
  const [bash, sh] = [await send(`#!/bin/bash\n${body}`), await send(`#!/bin/sh\n${body}`)];
  const read = ({ runs }) => cli.json('telemetry', '-c', 'lab', '--job', runs[0].jobId);
  await expect.poll(async () => (await read(bash)).streams.length).toBe(1);
  expect(await logOf(bash.runs[0].jobId)).toBe('begun\n');
  await expect.poll(() => read(sh)).toMatchObject({ streams: [], canRecord: true });
  expect(await on('record', sh.runs[0].jobId)).toMatchObject({ status: 0 });
  await expect.poll(async () => (await read(sh)).streams.length).toBe(1);
  writeFileSync(`${root}/go`, '');
  for (const sweep of [bash, sh]) expect((await wait(sweep.id)).status).toBe(0);
  expect((await read(sh)).streams).toHaveLength(1);
  await expect.poll(() => onLab(`ps -A -o args= | grep -c "${root}.*sampler[.]sh" || :`)).toBe('0');
});

test.each(['', '#SBATCH --comment=mine\n', '#SBATCH --comment=mine -i /dev/null\n'])(
  'after a lost reply, a script with %j is queued once',
  async (directives) => {
    const { cli, place, fault, statesOf } = await open();
    fault(
      'sbatch',
      'real "$@" >/dev/null; sleep 3; echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1',
    );
    await cli.run('submit', place(`#!/bin/sh\n#SBATCH -a 2-3 -H\n${directives}true\n`), '-c', 'lab', '--remote');
    fault('sbatch');
    const [{ id }] = await cli.json('sweep', 'list');
    const { runs } = await cli.json('sweep', 'resume', id);
    expect(onLab('squeue --me -hr -o %i').split('\n').sort()).toEqual(runs.map(({ jobId }) => jobId));
    expect(await statesOf(id)).toEqual(['held', 'held']);
  },
);

test('a script that is cancelled, or that requeues itself, is told as that', async () => {
  const { cli, send, wait, until } = await open();
  const stopped = await send("#!/bin/bash\ntrap 'exit 0' TERM; sleep 99 & wait\n");
  const again = await send(
    '#!/bin/bash\n[ -n "$SLURM_RESTART_COUNT" ] || { scontrol requeue $SLURM_JOB_ID; sleep 99; }\n',
  );
  await until(stopped.id, ['running']);
  await cli.json('sweep', 'cancel', stopped.id);
  await expect.poll(() => onLab(`squeue -h -j ${again.runs[0].jobId} -O RestartCnt`)).toBe('1');
  restartSoon(again.runs[0].jobId);
  expect((await wait(stopped.id)).runs).toMatchObject([{ state: 'cancelled' }]);
  expect((await wait(again.id)).runs).toMatchObject([{ state: 'completed', attempts: 2 }]);
});

test('tasks that share one log give no results, and another computer adopts the sweep', async () => {
  const { cli, send, wait, statesOf } = await open();
  const { id, directory, stderr } = await send(
    '#!/bin/sh\n#SBATCH -a 1-2 -o run.log\necho loss=$SLURM_ARRAY_TASK_ID\n',
  );
  expect(stderr).toContain('run.log also holds the output of other jobs');
  await wait(id);
  expect((await cli.json('sweep', 'results', id)).map(({ loss }) => loss ?? null)).toEqual([null, null]);
  await cli.json('sweep', 'delete', id, '--keep-folder', '--yes');
  await cli.json('sweep', 'adopt', directory, '-c', 'lab');
  expect(await statesOf(id)).toEqual(['completed', 'completed']);
});

test('what sbatch refuses is told in its words, and leaves no sweep', async () => {
  const { cli, place } = await open();
  for (const [directive, words] of [
    ['--no-such-option', 'unrecognized option'],
    ['--qos=limited -t 5 -a 1-9', 'QOSMaxSubmitJobPerUserLimit'],
  ]) {
    const { status, stderr } = await cli.run(
      'submit',
      place(`#!/bin/sh\n#SBATCH ${directive}\n`),
      '-c',
      'lab',
      '--remote',
    );
    expect([status, stderr]).toEqual([1, expect.stringContaining(words)]);
  }
  expect([await cli.json('sweep', 'list'), onLab('squeue --me -h')]).toEqual([[], '']);
});
