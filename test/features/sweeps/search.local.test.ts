import { expect, test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { InProcessCli } from '../../support/in-process-cli';
import { ROOT } from '../../support/paths';
import { sweepTools } from '../../support/scheduler-suite';

function open() {
  const cli = new InProcessCli(scratch());
  return { cli, ...sweepTools({ cli, cluster: 'local' }) };
}

const tpe = (runs: number, script = 'echo loss={x}') => ({
  script,
  parameters: { x: { uniform: [0, 1] } },
  objective: { minimize: 'loss' },
  search: { method: 'tpe', runs, parallel: 2 },
  telemetry: false,
});

test('a search whose runs print no objective pauses, names their values, and goes on once it is corrected', async () => {
  const { cli, submit, file, wait } = open();
  const definition = tpe(6, 'echo val_loss={x} acc=1');
  const { id } = await submit(definition);
  const paused = await cli.run('sweep', 'wait', id);
  expect([paused.status, paused.stderr]).toEqual([
    1,
    expect.stringMatching(/paused at 2 of 6.*no "loss". They print val_loss, acc/),
  ]);
  await cli.json('sweep', 'extend', id, file({ ...definition, objective: { minimize: 'val_loss' } }));
  expect(await wait(id)).toMatchObject({ status: 0, counts: { completed: 6 }, search: { state: 'finished' } });
  await cli.json('sweep', 'extend', id, '--more', '3');
  const { runs } = await wait(id);
  const values = runs.map(({ parameters }) => Number(parameters.x));
  expect(new Set(values).size).toBe(9);
  expect((await cli.json('sweep', 'best', id, '--top', '1'))[0].mean).toBe(Math.min(...values));
});

test('a cancel stops a search until it is resumed, and so does cancelling its jobs', async () => {
  const { cli, submit, wait, on } = open();
  const { id } = await submit(tpe(6, '[ {index} -gt 3 ] || sleep 200; echo loss={x}'));
  await cli.json('sweep', 'cancel', id);
  expect(await wait(id)).toMatchObject({ status: 1, counts: { cancelled: 2 }, search: { state: 'stopped' } });
  const { runs } = await cli.json('sweep', 'resume', id);
  await on('cancel', runs[2].jobId, runs[3].jobId);
  await expect.poll(async () => (await cli.json('sweep', 'status', id)).counts.cancelled).toBe(4);
  expect((await wait(id)).search).toMatchObject({ state: 'paused', reason: 'Its last runs were cancelled' });
  await cli.json('sweep', 'resume', id);
  expect((await wait(id)).counts).toMatchObject({ cancelled: 4, completed: 2 });
});

test('a search ends when its space is used up, and a sweep after it waits for all of it', async () => {
  const { submit, wait, cli } = open();
  const { id } = await submit({ ...tpe(9), parameters: { x: [1, 2, 3, 4, 5] }, exclude: [{ x: 2 }] });
  const later = await submit({ script: 'true', after: id });
  expect(later.holdup).toMatchObject({ kind: 'prerequisite' });
  expect(await wait(id)).toMatchObject({ status: 0, counts: { completed: 4 }, search: { runs: 4, state: 'finished' } });
  await cli.json('sweep', 'resume', later.id);
  expect((await wait(later.id)).status).toBe(0);
});

test('the leaderboard, the means and a comparison count completed runs at their best step', async () => {
  const { cli, submit, wait } = open();
  const definition = {
    script: `echo epoch=1 loss=9 acc=0; echo epoch=2 loss=$(({n} * 2 + {seed})) acc={seed}; echo epoch=3 loss=8 acc=0
case {n}{seed} in 01) echo epoch=4 loss=nan ;; 03) exit 1 ;; esac`,
    parameters: { n: [2, 1, 0], seed: [1, 3] },
    objective: { minimize: 'loss', over: 'seed' },
    telemetry: false,
  };
  const { id } = await wait((await submit(definition)).id);
  expect(await cli.json('sweep', 'best', id)).toMatchObject([
    {
      parameters: { n: '1' },
      runs: [2, 3],
      mean: 4,
      deviation: expect.closeTo(Math.SQRT2),
      values: { epoch: 2, acc: 2 },
    },
    { parameters: { n: '2' }, runs: [0, 1], mean: 6 },
  ]);

  const other = await wait(
    (await submit({ script: 'echo loss={n} extra=5; echo loss=7 extra=5', parameters: { n: [1] } })).id,
  );
  expect((await cli.json('sweep', 'results', id, other.id)).slice(-2)).toMatchObject([
    { sweep: id, run: 5, seed: '3', extra: null, state: 'failed' },
    { sweep: other.id, cluster: 'local', run: 0, n: '1', seed: null, loss: 7, extra: 5, nodes: other.runs[0].nodes[0] },
  ]);
  expect(await cli.json('sweep', 'results', id, other.id, '--group', 'n', '--reduce', 'best')).toMatchObject([
    { sweep: id, n: '2', runs: 2, loss_mean: 6 },
    { sweep: id, n: '1', runs: 2, loss_mean: 4, loss_deviation: expect.closeTo(Math.SQRT2) },
    { sweep: id, n: '0', runs: 1, loss_mean: 'nan' },
    { sweep: other.id, n: '1', runs: 1, loss_mean: 1, loss_deviation: null },
  ]);
  expect(await cli.run('sweep', 'results', id, '--group', 'sed')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"seed"'),
  });
  expect(await cli.run('sweep', 'best', other.id)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no objective'),
  });
});

test("event files are read live, and neither another run's nor those that were uploaded count", async () => {
  const { cli, submit, wait, go, until } = open();
  const fixtures = `${ROOT}test/fixtures/tensorboard`;
  const { id, runs } = await submit({
    script: `[ {n} = 1 ] || exit 0
mkdir -p "my logs/train"; whole=$(echo keras/train/*)
head -c -5 $whole >"my logs/train/events.out.tfevents.1"
until [ -e {run_dir}/go ]; do sleep 0.1; done
tail -c 5 $whole >>"my logs/train/events.out.tfevents.1"`,
    parameters: { n: [0, 1] },
    files: [`${fixtures}/keras`],
    results: { format: 'tensorboard' },
  });
  const losses = async () =>
    (await cli.json('sweep', 'results', id)).map((row) => [row['train/epoch_loss'], row['validation/epoch_loss']]);
  await until(id, ['completed', 'running']);
  await expect.poll(losses).toEqual([
    [null, undefined],
    [0.5, undefined],
  ]);
  go(runs[1]);
  await wait(id);
  expect((await losses())[1]).toEqual([0.33333334, undefined]);
});
