import { readdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BOTH_FOLDERS, lives, openPool, textIn } from '../../support/pool-harness';

test.for(BOTH_FOLDERS)(
  'runs of which there is no news wait, run elsewhere or are cancelled, as the user says, with $folder',
  async ({ shared }) => {
    const { cli, lab, submit, on, pool, jobs, events, logged, gate, open, started, until, wait, workers } =
      await openPool([3, 0], { shared });
    const work = `echo $$ >${lab.board}/{index}-on-$JOBDECK_POOL_WORKER; echo $JOBDECK_POOL_WORKER >{output_dir}{index}`;
    const { id, runs, directory } = await submit({ script: logged(`${work}; ${gate('go-{index}')}`), repeats: 3 });
    const [moved, cancelled] = runs.map(({ jobId }) => jobId);
    const firstAttempts = () => [0, 1].map((run) => lives(textIn(`${lab.board}/${run}-on-w1`)));
    await started(3);
    expect(await cli.run('pool', 'run-elsewhere', '-c', 'lab', moved)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('only a job of which there is no news'),
    });

    lab.cables[0].unplug();
    await on('resize', 'w2', '1');
    const silent = {
      state: 'running',
      noNewsSince: expect.any(Number),
      reason: expect.stringMatching(/^No news since 2/),
    };
    await expect.poll(() => jobs('--expand')).toMatchObject(Array(3).fill(silent));
    expect(await workers()).toMatchObject({ w1: { state: 'lost', running: 3 }, w2: { running: 0 } });
    expect((await cli.json('sweep', 'status', id)).runs).toMatchObject(Array(3).fill(silent));
    expect((await cli.run('sweep', 'status', id)).stderr).toContain('No news of 3 runs since');
    expect([firstAttempts(), events('start').length]).toEqual([[true, true], 3]);

    expect(await pool('run-elsewhere', moved)).toEqual({ count: 1 });
    await on('cancel', cancelled);
    await started(4);
    await until(id, ['running', 'cancelled', 'running']);
    // A shared folder brings word to the worker, though the link does not.
    await expect.poll(firstAttempts).toEqual([!shared, !shared]);
    open('go-0');
    await expect.poll(async () => (await cli.json('sweep', 'status', id)).runs[0].state).toBe('completed');
    open('go-2');
    await expect.poll(() => events('end').map(({ run }) => run)).toContain(runs[2].name);

    lab.cables[0].plug();
    expect((await wait(id)).runs).toMatchObject([
      { state: 'completed', attempts: 2, nodes: ['w2'] },
      { state: 'cancelled', attempts: 1 },
      { state: 'completed', attempts: 1, nodes: ['w1'] },
    ]);
    await expect.poll(firstAttempts).toEqual([false, false]);
    // The attempt that was given up has written this file too.
    expect([textIn(`${directory}/output/0`), textIn(`${directory}/output/2`)]).toEqual(['w2\n', 'w1\n']);
    expect(events('start')).toHaveLength(4);
  },
);

test.for(BOTH_FOLDERS)(
  'a worker that reboots says that its run died, which goes on from its checkpoint, with $folder',
  async ({ shared }) => {
    const { lab, submit, events, logged, gate, started, wait, workers } = await openPool([1], { shared });
    const { id } = await submit({
      script: logged(`cat saved && exit; echo step 7 >saved; : >${lab.board}/saved; ${gate()}`),
    });
    await started(1);
    await expect.poll(() => readdirSync(lab.board)).toContain('saved');
    await lab.workers[0].switchOff();
    await expect.poll(workers).toMatchObject({ w1: { state: 'lost', running: 1 } });
    await lab.workers[0].start();
    const { runs } = await wait(id);
    expect(runs).toMatchObject([{ state: 'completed', attempts: 2 }]);
    expect([textIn(`${runs[0].directory}/stdout.log`), events('start').length]).toEqual(['step 7\n', 2]);
  },
);

test('a worker that never comes back costs a run in a copy only the time since its last whole checkpoint', async () => {
  const { cli, lab, submit, on, pool, gate, wait, workers } = await openPool([0, 1], { shared: false });
  const script = `[ $JOBDECK_ATTEMPT != 1 ] || { : >old.pt; exit 1; }
[ $JOBDECK_ATTEMPT != 3 ] || { echo *.pt; cat whole.pt metrics.csv; exit; }
rm old.pt; echo 'step 7' >whole.pt
exec 3>half.pt 4>metrics.csv; head -c 99 /dev/zero >&3; echo 'loss' >&4; ${gate()}`;
  // It is a retry that gets lost, since the record of its start has to name the revision.
  const { id, runs } = await wait((await submit({ script })).id);
  const [{ directory }] = runs;
  await on('resize', 'w2', '0');
  await on('resize', 'w1', '1');
  const [{ jobId }] = (await cli.json('sweep', 'retry', id)).runs;
  await expect.poll(() => textIn(`${directory}/status.tsv`)).toContain('\tw1\t');
  writeFileSync(`${directory}/notes.txt`, 'mine');
  await expect.poll(() => textIn(`${directory}/whole.pt`)).toBe('step 7\n');

  await lab.workers[0].switchOff();
  await on('resize', 'w2', '1');
  await expect.poll(workers).toMatchObject({ w1: { state: 'lost' } });
  await pool('run-elsewhere', jobId);
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', attempts: 3, nodes: ['w2'] }]);
  expect([textIn(`${directory}/stdout.log`), textIn(`${directory}/notes.txt`)]).toEqual([
    'whole.pt\nstep 7\nloss\n',
    'mine',
  ]);
});
