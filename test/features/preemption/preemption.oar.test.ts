import { expect, test } from 'vitest';
import { onOar } from '../../lab/oar';
import { counter, expectEachNumberOnce, letFinish, untilLogged } from '../../support/counting';
import { openOar } from '../../support/oar-profile';

const oarsub = (options: string) => /OAR_JOB_ID=(\d+)/.exec(onOar(`oarsub -O /dev/null -E /dev/null ${options}`))![1];
const onHost = (host: string) => `-p "host = '${host}'"`;
const preempt = (host: string, options = '') => oarsub(`${options} -l /host=1 ${onHost(host)} true`);

async function open() {
  const lab = await openOar();
  return { ...lab, ask: (...args: string[]) => lab.cli.json('preemption', '-c', 'lab', ...args) };
}

test('best effort gives way as predicted, with a deadline that stays', async () => {
  const { ask, jobs, on } = await open();
  expect(await ask()).toMatchObject({
    enabled: true,
    classes: expect.arrayContaining([
      expect.objectContaining({ kind: 'queue', name: 'default', preemptible: false }),
      expect.objectContaining({ name: 'besteffort', preemptible: true, mode: 'cancel', graceSeconds: 0 }),
    ]),
  });
  const kinds = ['-t besteffort', '-t besteffort -t idempotent --checkpoint 20', ''];
  const victims = kinds.map((kind, index) => oarsub(`${kind} ${onHost(`node-${index + 1}`)} 'trap : USR2; sleep 600'`));
  const preemptors = kinds.map((_, index) => preempt(`node-${index + 1}`, '--hold'));
  await expect.poll(() => jobs('-j', ...victims)).toMatchObject(Array(3).fill({ state: 'running' }));
  expect(await Promise.all(victims.map((victim) => ask(victim)))).toMatchObject([
    { mode: 'cancel', graceSeconds: 0, deadline: null },
    { mode: 'requeue', graceSeconds: 20 },
    { preemptible: false, mode: 'off' },
  ]);
  const verdicts = await Promise.all(victims.map((victim, index) => ask(victim, '--by', preemptors[index])));
  expect(verdicts.map(({ answer }) => answer)).toEqual([true, true, false]);

  onOar(`oarresume ${preemptors.join(' ')}`);
  await expect.poll(async () => (await ask(victims[1])).deadline).not.toBeNull();
  const [{ grace, events }] = await jobs('-j', victims[1]);
  expect(grace.deadline).toBe(events.find(({ type }) => type === 'CHECKPOINT').at + 20);
  expect((await on('jobs')).stdout).toContain('being preempted');
  await expect
    .poll(() => jobs('-j', ...victims), { interval: 2000 })
    .toMatchObject([{ state: 'preempted' }, { state: 'preempted' }, { state: 'running' }]);
  await expect
    .poll(async () => (await ask(victims[1])).attempts)
    .toMatchObject([{ jobId: victims[1], state: 'preempted' }, { state: 'running' }]);
  expect((await ask(victims[0])).attempts).toHaveLength(1);
});

test('a counting run comes back twice from its first minute, and a cancel stands', { timeout: 300_000 }, async () => {
  const { submit, wait, ask, on } = await open();
  const { id, runs } = await submit({
    script: counter(),
    repeats: 2,
    resources: { types: 'besteffort', constraint: "host = 'node-1'", time: '10' },
    onPreempt: { warnSeconds: 12 },
  });
  for (const run of runs) await untilLogged(run, 'attempt 1');
  preempt('node-1');
  await untilLogged(runs[1], 'saved');
  await on('cancel', runs[1].jobId);
  await untilLogged(runs[0], 'attempt 2');
  preempt('node-1');
  await untilLogged(runs[0], 'attempt 3');
  letFinish(runs[0]);
  const ended = (await wait(id)).runs;
  expect(ended).toMatchObject([
    { state: 'completed', attempts: 3 },
    { state: 'cancelled', attempts: 1 },
  ]);
  expectEachNumberOnce(runs[0]);
  const { attempts } = await ask(ended[0].jobId);
  expect(attempts.map(({ state }) => state)).toEqual(['preempted', 'preempted', 'completed']);
  expect(new Set(attempts.map(({ jobId }) => jobId)).size).toBe(3);
});

test('a run is warned before its walltime, and comes back', async () => {
  const { submit, wait } = await open();
  const { id, runs } = await submit({ script: counter(), resources: { time: '1:20' }, onPreempt: { warnSeconds: 30 } });
  await untilLogged(runs[0], 'saved');
  letFinish(runs[0]);
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', attempts: 2 }]);
  expectEachNumberOnce(runs[0]);
});
