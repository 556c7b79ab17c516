import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { signalAll } from '../../lab/sshd';
import { openPool, textIn } from '../../support/pool-harness';

const BOTH = [
  { shared: true, folder: 'a shared folder' },
  { shared: false, folder: 'copies' },
];
/** A worker that is silent for so long loses its runs, so this must outlast the pauses of a busy machine. */
const LEASE_SECONDS = 10;
const runsOf = (events: { run: string }[]) => events.map(({ run }) => run).sort();
const namesOf = ({ runs }) => runs.map(({ name }) => name).sort();
const lives = (pid: string) => /^State:\s+[^Z]/m.test(textIn(`/proc/${pid.trim()}/status`));

test.for([
  { shared: true, cut: 'freezes' },
  { shared: false, cut: 'goes' },
])('when the link to a worker $cut, its runs move, each ends once, and it comes back', async ({ shared, cut }) => {
  const { cli, lab, submit, pool, events, logged, gate, open, started, wait, workers } = await openPool([2, 1], {
    shared,
  });
  const [worker] = lab.workers;
  await pool('lost-after', `${LEASE_SECONDS}s`);
  const { id } = await submit({
    script: logged(`echo $$ >>${lab.board}/on-$JOBDECK_POOL_WORKER; ${gate()}`),
    repeats: 3,
  });
  await started(3);
  const cutOff = runsOf(events().filter(({ worker: name }) => name === 'w1'));
  await expect
    .poll(async () => (await cli.json('sweep', 'status', id)).runs)
    .toMatchObject(Array(3).fill({ attempts: 1 }));
  await expect.poll(() => textIn(`${lab.root}/${id}/runs/${cutOff[1].at(-1)}/status.tsv`)).toContain('start');

  // Its runs are left running.
  await worker.cutOff(cut === 'freezes' ? 'freeze' : 'break');
  await expect.poll(workers).toMatchObject({
    w1: { state: 'lost', running: 0, problem: { message: expect.stringContaining('cannot reach w1') } },
  });
  const [lost] = await cli.json('nodes', '-c', 'lab');
  expect(lost).toMatchObject({ name: 'w1', state: 'lost', available: false });
  expect(Date.now() / 1000 - lost.heardAt).toBeGreaterThan(LEASE_SECONDS);
  expect(textIn(`${lab.board}/on-w1`).trim().split('\n').map(lives)).toEqual([false, false]);
  open();
  const sweep = await wait(id);
  expect([sweep.status, runsOf(events('end'))]).toEqual([0, namesOf(sweep)]);
  expect(sweep.runs.filter(({ name }) => cutOff.includes(name))).toMatchObject(
    Array(2).fill({ attempts: 2, nodes: ['w2'] }),
  );

  worker.thaw();
  await worker.start();
  await submit({ name: 'later', script: logged(gate('never')), repeats: 5 });
  await started(8);
  expect(await workers()).toMatchObject({ w1: { state: 'up', running: 2, slots: 2 }, w2: { running: 1 } });
});

test('an attempt in a copy counts, though its worker is cut off before it can report the start', async () => {
  const { cli, lab, submit, on, pool, wait } = await openPool([0, 1], { shared: false });
  const [worker] = lab.workers;
  // The worker stops where it would first send the run's files, and then holds its connection without a word.
  worker.write(
    'bin/wc',
    `#!/bin/sh\ncase $* in *status.tsv) : >${lab.board}/mute; exec sleep 777 ;; esac\nexec /usr/bin/wc "$@"\n`,
    0o755,
  );
  worker.write('bash/.bashrc', `PATH=${worker.path('bin')}:$PATH\n`);
  const script = `echo "$JOBDECK_ATTEMPT" >>${lab.board}/attempts; [ $JOBDECK_POOL_WORKER = w1 ] || exit 1; sleep 777`;
  // It is a retry that gets lost, since the record has to name the revision.
  const { id } = await wait((await submit({ script })).id);
  await pool('lost-after', `${LEASE_SECONDS}s`);
  await on('resize', 'w2', '0');
  await on('resize', 'w1', '1');
  await cli.json('sweep', 'retry', id);
  await expect.poll(() => [existsSync(`${lab.board}/mute`), textIn(`${lab.board}/attempts`)]).toEqual([true, '1\n2\n']);
  await worker.switchOff();
  await on('resize', 'w2', '1');
  const { runs } = await wait(id);
  expect([runs, textIn(`${lab.board}/attempts`)]).toMatchObject([[{ attempts: 3, nodes: ['w2'] }], '1\n2\n3\n']);
  const [, lost, last] = textIn(`${runs[0].directory}/status.tsv`)
    .match(/^start.*/gm)
    .map((line) => line.split('\t'));
  expect(lost.slice(2)).toEqual([last[2], '0', 'w1', last[5]]);
});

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

test.for(BOTH)(
  'after a restart of the head, with $folder, resume repeats only what was cut off',
  async ({ shared }) => {
    const { cli, lab, submit, on, pool, events, logged, gate, open, started, wait } = await openPool([1, 1], {
      shared,
    });
    // However long the restart takes here, the workers must wait for it.
    await pool('lost-after', '1h');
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
  const crash = 'until kill -s KILL $(cat "${JOBDECK_POOL_PROGRAM%/*}"/tasks/*.pid); do sleep 0.1; done; sleep 99';
  const { runs } = await wait((await submit({ script: logged(crash) })).id);
  expect([runs, events('start').length]).toMatchObject([[{ state: 'node-failed', attempts: 5 }], 5]);
  await expect.poll(() => lab.workers[0].commands()).not.toMatch(/sleep|pool-/);
});

test.for(BOTH)('short runs in $folder each run once, while links break and slots change', async ({ shared }) => {
  const { lab, submit, on, pool, events, logged, wait } = await openPool([2, 2], { shared });
  const address = `bash@127.0.0.1:${lab.workers[2].port}`;
  appendFileSync(lab.head.path('bash/.ssh/config'), lab.workers[2].hostBlock('127.0.0.1', [`IdentityFile ${lab.key}`]));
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
});
