import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { signalAll } from '../../lab/sshd';
import { BOTH_FOLDERS, lives, namesOf, openPool, runsOf, textIn } from '../../support/pool-harness';

test('a worker that is down from the start costs no attempt, and a run that fails is not run again', async () => {
  const { lab, submit, events, logged, wait, workers } = await openPool();
  await workers();
  await lab.workers[0].switchOff();
  const sweep = await wait(
    (await submit({ script: `${logged('')}; exit {code}`, parameters: { code: [0, 1, 255, 137] } })).id,
  );
  expect(sweep.runs.map(({ exitCode, attempts }) => [exitCode, attempts])).toEqual(
    [0, 1, 255, 137].map((code) => [code, 1]),
  );
  expect([sweep.counts.failed, runsOf(events('start'))]).toEqual([3, namesOf(sweep)]);
});

test('work goes on when the app is killed, and when GNU parallel is; all is found again and counted', async () => {
  const { cli, lab, submit, events, logged, gate, open, started, wait, workers } = await openPool();
  const app = await cli.serve('serve');
  const { id } = await submit({ script: logged(gate('go-{index}')), repeats: 6 });
  await started(3);
  app.child.kill('SIGKILL');
  open('go-0');
  // Only files are read here, so nothing of Jobdeck's runs that could move the queue on.
  await started(4);
  process.kill(lab.head.processesLike(/^\S*perl \S*parallel /)[0], 'SIGKILL');
  open('go-1');
  await started(5);
  expect(Object.values(await workers())).toMatchObject(Array(3).fill({ running: 1 }));
  for (const run of [2, 3, 4, 5]) open(`go-${run}`);
  const sweep = await wait(id);
  expect([sweep.status, runsOf(events('start')), runsOf(events('end'))]).toEqual([0, namesOf(sweep), namesOf(sweep)]);
});

test.for(BOTH_FOLDERS)(
  'after a restart of the head, with $folder, resume repeats only what was cut off',
  async ({ shared }) => {
    const { cli, lab, submit, on, events, logged, gate, open, started, wait } = await openPool([1, 1], {
      shared,
    });
    await on('resize', 'head', '1');
    const { id } = await submit({ script: logged(`${gate('go-{index}')}; echo done`), repeats: 6 });
    await started(3);
    open('go-1');
    await started(4);
    await lab.head.switchOff();
    // Run 0 dies with the head. Run 2 ends while the head is away, and run 3 outlasts that.
    open('go-2');
    await expect.poll(() => events('end')).toHaveLength(2);
    await lab.head.start();
    await cli.json('sweep', 'resume', id);
    for (const run of [0, 3, 4, 5]) open(`go-${run}`);
    const sweep = await wait(id);
    expect([sweep.status, runsOf(events('end'))]).toEqual([0, namesOf(sweep)]);
    expect(sweep.runs.map(({ attempts }) => attempts)).toEqual([2, 1, 1, 1, 1, 1]);
    expect(sweep.runs.map(({ directory }) => readFileSync(`${directory}/stdout.log`, 'utf8'))).toEqual(
      Array(6).fill('done\n'),
    );
  },
);

test('a cancel or a time limit ends the whole tree on the worker, and nothing else', async () => {
  const { cli, lab, submit, on, pool, wait } = await openPool([4]);
  const child = `sh -c 'trap "" TERM; echo $$ >>${lab.board}/{job_name}; while :; do sleep 1; done'`;
  // In its group, in a group of its own, an orphan in a session of its own, and one that has lost its environment.
  const script = `#!/bin/sh\n${child} &\ntimeout 500 ${child} &\n(setsid ${child} &)\nenv -i setsid ${child} &\nwait`;
  const tree = (run: string) => textIn(`${lab.board}/${run}`).split('\n').filter(Boolean).map(lives);
  const [alive, dead] = [Array(4).fill(true), Array(4).fill(false)];
  const pair = await submit({ name: 'pair', script, repeats: 2 });
  const other = await submit({ name: 'other', script, repeats: 3, maxConcurrent: 1 });
  const limited = await submit({ name: 'limited', script, resources: { time: '6s' } });
  expect((await wait(limited.id)).runs).toMatchObject([{ state: 'timeout', nodes: ['w1'] }]);
  await expect.poll(() => ['limited-0', 'pair-0', 'pair-1', 'other-0'].map(tree)).toEqual([dead, alive, alive, alive]);

  await on('cancel', pair.runs[0].jobId);
  await expect.poll(() => ['pair-0', 'pair-1', 'other-0'].map(tree)).toEqual([dead, alive, alive]);
  await cli.json('sweep', 'cancel', pair.id);
  await expect.poll(() => ['pair-1', 'other-0'].map(tree)).toEqual([dead, alive]);
  expect((await pool('cancel')).count).toBeGreaterThanOrEqual(3);
  await expect.poll(() => tree('other-0')).toEqual(dead);
  expect((await wait(other.id)).counts).toMatchObject({ cancelled: 3 });
});

test('a pause starts nothing, on any worker or the head, and lets what runs finish', async () => {
  const { submit, on, pool, events, logged, gate, open, started, until, jobs, wait } = await openPool([1]);
  await on('resize', 'head', '1');
  const { id } = await submit({ script: logged(gate()), repeats: 4 });
  await started(2);
  await pool('pause');
  open();
  await until(id, ['completed', 'completed', 'pending', 'pending']);
  const later = await submit({ name: 'later', script: logged('') });
  expect(later.notices).toEqual([expect.stringContaining('paused')]);
  expect(await jobs('-j', later.runs[0].jobId)).toMatchObject([{ reason: 'The pool is paused' }]);
  expect([await pool('status'), events('start').length]).toMatchObject([{ paused: true, waiting: 3 }, 2]);
  await pool('resume');
  expect([(await wait(id)).status, (await wait(later.id)).status]).toEqual([0, 0]);
});

test('a run that brings its worker down again and again ends as node-failed', async () => {
  const { lab, submit, events, logged, wait } = await openPool([1]);
  const crash = 'kill -s KILL $(cat "${JOBDECK_POOL_PROGRAM%/*}/tasks/$JOBDECK_POOL_KEY"); sleep 99';
  const { runs } = await wait((await submit({ script: logged(crash) })).id);
  expect([runs, events('start').length]).toMatchObject([[{ state: 'node-failed', attempts: 5 }], 5]);
  await expect.poll(() => lab.workers[0].commands()).not.toMatch(/sleep|pool-/);
});

test.for(BOTH_FOLDERS)(
  'short runs in $folder each run once, while links break and slots change',
  async ({ shared }) => {
    const { lab, submit, on, pool, events, logged, wait } = await openPool([2, 2], { shared });
    const address = `bash@${lab.workers[2].address}:${lab.workers[2].port}`;
    appendFileSync(
      lab.head.path('bash/.ssh/config'),
      lab.workers[2].hostBlock(lab.workers[2].address, [`IdentityFile ${lab.key}`]),
    );
    await pool('add', address, '2');
    const { id } = await submit({ script: logged('echo {job_name}; sleep 0.2'), repeats: 60 });
    for (let step = 0; events('end').length < 50; step++) {
      await expect.poll(() => events('end').length).toBeGreaterThan(step * 5);
      signalAll(lab.workers[step % 3].connectionServers(), 'SIGKILL');
      await on('resize', ['w1', 'w2', address][(step * 2) % 3], String(1 + (step % 3)));
    }
    const sweep = await wait(id);
    expect([sweep.status, runsOf(events('start')), runsOf(events('end'))]).toEqual([0, namesOf(sweep), namesOf(sweep)]);
    expect(new Set(sweep.runs.flatMap(({ nodes }) => nodes))).toEqual(new Set(['w1', 'w2', address]));
    for (const { name, directory } of sweep.runs) expect(textIn(`${directory}/stdout.log`)).toBe(`${name}\n`);
  },
);
