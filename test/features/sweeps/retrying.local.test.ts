import { expect, test } from 'vitest';
import { scratch, writeIn } from '../../support/fixtures';
import { InProcessCli } from '../../support/in-process-cli';
import { sweepTools } from '../../support/scheduler-suite';

function open() {
  const cli = new InProcessCli(scratch());
  return { cli, ...sweepTools({ cli, cluster: 'local' }) };
}

test('a new limit is for the retried run alone and stays with it, and a failed trial halts nothing', async () => {
  const { cli, file, wait, jobs } = open();
  const script = 'echo >>tries; [ {n} != 1 ] || [ $(wc -l <tries) = 3 ]';
  const definition = { script, parameters: { n: [1, 2] }, resources: { time: '{n}0' }, stopOnFailure: true };
  const { id } = await cli.json('sweep', 'submit', file(definition), '-c', 'local', '--trial');
  for (const options of [['--time', '7'], []]) {
    expect((await wait(id)).counts).toMatchObject({ failed: 1, unsent: 1 });
    await cli.json('sweep', 'retry', id, ...options);
  }
  await wait(id);
  await cli.json('sweep', 'resume', id);
  const { status, runs } = await wait(id);
  const limits = (await jobs('-j', ...runs.map(({ jobId }) => jobId))).map(({ timeLimitSeconds }) => timeLimitSeconds);
  expect([status, limits]).toEqual([0, [420, 1200]]);
});

test('a new snapshot keeps what runs wrote, and a corrected value replaces the wrong one', async () => {
  const { cli, file, submit, wait } = open();
  writeIn(cli.home, 'code.txt', '');
  const definition = {
    script: '[ {opt} != adma ] || exit 1; [ -e out/{opt} ] || { mkdir -p out; touch out/{opt}; [ {opt} = adam ]; }',
    parameters: { opt: ['sgd', 'adma'], lr: ['0.1'] },
    files: ['code.txt'],
  };
  const { id } = await wait((await submit(definition)).id);
  const corrected = file({ ...definition, parameters: { opt: ['sgd', 'adam'], lr: ['0.1'] } });
  expect((await cli.run('sweep', 'retry', id, '--file', corrected)).stderr).toContain(
    'no longer has their values: runs 1',
  );
  expect((await wait(id)).runs.map(({ state, attempts }) => `${state} ${attempts}`)).toEqual([
    'completed 2',
    'failed 1',
    'completed 1',
  ]);
  expect((await cli.run('sweep', 'retry', id)).stderr).toMatch(/no longer has the values of runs 1[^]*nothing was/);
  await cli.json('sweep', 'retry', id, '--file', file({ ...definition, script: 'true' }));
  expect((await wait(id)).runs.map(({ state, attempts, isObsolete }) => [state, attempts, isObsolete])).toEqual([
    ['completed', 2, undefined],
    ['completed', 2, undefined],
    ['completed', 1, true],
  ]);
});

test('a result file is not taken from another run, nor from the attempt before', async () => {
  const { cli, submit, wait } = open();
  const script = `[ -e {run_dir}/again ] || { touch {run_dir}/again; printf 'acc\\n{n}\\n' >m.csv; sleep 0.1; exit {n}; }`;
  const definition = { script, results: { file: 'm.csv' } };
  const shared = await submit({
    ...definition,
    script: script.replaceAll('{run_dir}/', '{n}'),
    parameters: { n: [0, '00'] },
    workdir: scratch(),
  });
  expect(shared.notices).toEqual([expect.stringContaining('to the same m.csv')]);
  const { id } = await wait((await submit({ ...definition, parameters: { n: [1] } })).id);
  expect(await cli.json('sweep', 'results', id)).toMatchObject([{ acc: 1 }]);
  await cli.json('sweep', 'retry', id);
  for (const sweep of [shared.id, id]) {
    await wait(sweep);
    expect(await cli.run('sweep', 'results', sweep)).toMatchObject({
      stdout: expect.not.stringContaining('acc'),
      stderr: expect.stringContaining('was not found'),
    });
  }
});
