import { expect, onTestFinished, test } from 'vitest';
import { asSlurmAdmin } from '../../lab/admin';
import { LAB, onLab, restartSoon, slurmRelease } from '../../lab/slurm';
import { counter, expectEachNumberOnce, fileOf, letFinish, untilLogged } from '../../support/counting';
import { open, preempt, sbatch, stateOf, UNTIL_GRACE } from '../../support/preempting';

test('a counting run that is preempted twice writes every number once', async () => {
  const { cli, submit, wait, ask } = await open();
  const { id, runs } = await submit({
    script: `case {node} in cpu01) ${counter()} | tee copy ;; *) srun ${counter('TERM')} ;; esac; echo evaluated`,
    parameters: { node: ['cpu01', 'cpu02'], partition: ['low', 'scavenge'] },
    zip: [['node', 'partition']],
    resources: { partition: '{partition}', time: '10', extra: '--nodelist={node}' },
    onPreempt: true,
  });
  for (const attempt of [1, 2]) {
    for (const run of runs) await untilLogged(run, `attempt ${attempt}`);
    for (const node of ['cpu01', 'cpu02']) preempt(node);
    for (const run of runs) restartSoon(run.jobId);
  }
  runs.forEach(letFinish);
  expect((await wait(id)).runs).toMatchObject(Array(2).fill({ state: 'completed', attempts: 3 }));
  for (const run of runs) {
    expectEachNumberOnce(run);
    expect(fileOf(run, 'stdout.log')).toBe(
      [1, 2, 3].map((attempt) => `attempt ${attempt}\nsaved\n`).join('') + 'evaluated\n',
    );
  }
  const { attempts, lostSeconds } = await ask(runs[0].jobId);
  expect(attempts.map(({ state }) => state)).toEqual(['preempted', 'preempted', 'completed']);
  expect(lostSeconds).toBe(attempts[0].end - attempts[0].start + attempts[1].end - attempts[1].start);
  expect(await ask('--sweep', id)).toMatchObject({ preemptedRuns: 2, preemptedAttempts: 4 });
  const { marks } = await cli.json('telemetry', '-c', 'lab', '--job', runs[0].jobId);
  expect(marks.map(({ label }) => label)).toEqual(['Preempted', 'Attempt 2', 'Preempted', 'Attempt 3']);
});

test('a run that is cut short is never completed, and one that must not come back does not', async () => {
  const { submit, wait, on, ask, until } = await open();
  const send = async (script: string, more: object = {}, extra = '') => {
    const resources = { partition: 'low', time: '10', extra: `--nodelist=cpu01 ${extra}` };
    const { id, runs } = await submit({ script, resources, telemetry: false, onPreempt: true, ...more });
    return { id, ...runs[0] };
  };
  const stubborn = `trap 'echo warned' USR1; echo attempt; while :; do sleep 0.2; done`;
  const runs = {
    unwarned: await send(`srun sh -c 'echo attempt; sleep 600'; true`, { onPreempt: false }, '--no-requeue'),
    undisturbed: await send(`echo attempt; ${UNTIL_GRACE}`, { onPreempt: false }),
    barred: await send(counter(), {}, '--no-requeue'),
    capped: await send(stubborn, { onPreempt: { maxAttempts: 1 } }),
    cancelled: await send(stubborn),
    cancelledOutside: await send(stubborn),
    stubborn: await send(stubborn),
  };
  for (const run of Object.values(runs)) await untilLogged(run, 'attempt');
  const before = (await ask('--shares')).find(({ name }) => name === 'low');
  preempt('cpu01');
  await untilLogged(runs.cancelledOutside, 'warned');
  onLab(`scancel ${runs.cancelledOutside.jobId}`);
  await on('cancel', runs.cancelled.jobId);
  restartSoon(runs.stubborn.jobId);
  await until(runs.stubborn.id, ['running']);
  await expect.poll(() => stateOf(runs.capped.jobId)).not.toMatch(/^(RUNNING|COMPLETING)/);
  onLab(`sleep 2; scontrol update JobId=${runs.capped.jobId} StartTime=now 2>/dev/null || :`);
  await expect
    .poll(() => stateOf(runs.capped.jobId))
    .toMatch(slurmRelease() < 24.05 ? /^FAILED/ : /^(FAILED|PREEMPTED)/);

  const outcomes: Record<string, string> = {};
  for (const [name, { id }] of Object.entries(runs).slice(0, -1)) {
    const [{ state, attempts }] = (await wait(id)).runs;
    outcomes[name] = `${state} ${attempts}`;
  }
  expect(outcomes).toEqual({
    unwarned: 'preempted 1',
    undisturbed: 'completed 1',
    barred: 'preempted 1',
    capped: 'preempted 1',
    cancelled: 'cancelled 1',
    cancelledOutside: 'cancelled 1',
  });
  const after = (await ask('--shares')).find(({ name }) => name === 'low');
  expect(after.preempted - before.preempted).toBeGreaterThanOrEqual(4);
});

test('with no grace there is no warning, a run still comes back from a partition that cancels, and the preemptor is named', async () => {
  const { submit, wait, ask, on, jobs } = await open();
  const setGrace = (seconds: number) =>
    void asSlurmAdmin(`for name in scavenge low; do scontrol update PartitionName=$name GraceTime=${seconds}; done`);
  onTestFinished(() => setGrace(10));
  setGrace(0);
  const script = 'echo "attempt $JOBDECK_ATTEMPT"; [ $JOBDECK_ATTEMPT = 2 ] || sleep 600';
  const resources = { partition: 'scavenge', time: '10', extra: '--nodelist=gpu01' };
  const { id, runs } = await submit({ script, resources, onPreempt: true });
  const plain = sbatch('-p low -w gpu01', 'sleep 600');
  await untilLogged(runs[0], 'attempt 1');
  await expect.poll(() => stateOf(plain)).toMatch(/^RUNNING/);
  expect((await on('preemption', runs[0].jobId)).stdout).toMatch(/by jobs of the partition gpu or high.*no warning/);
  const urgent = 'sbatch --parsable -J urgent -p high -w gpu01 --exclusive -t 5 -o /dev/null --wrap true';
  const [rival, user] = [urgent, 'id -un'].map((command) => onLab(command, LAB.tcshHost));
  restartSoon(runs[0].jobId);
  await wait(id);
  expect((await ask(runs[0].jobId)).attempts).toMatchObject([{ state: 'preempted' }, { state: 'completed' }]);

  await expect
    .poll(() => jobs('-j', plain))
    .toMatchObject([{ state: 'pending', earlierAttempts: [{ state: 'preempted' }] }]);
  for (const victim of [plain, runs[0].jobId])
    await expect
      .poll(async () => (await ask(victim)).lastPreemption)
      .toMatchObject({ nodes: ['gpu01'], likelyBy: [{ id: rival, user }] });
  expect((await on('preemption', plain)).stdout).toContain(`likely for job ${rival} (urgent) of ${user}.`);
  expect((await on('explain', plain)).stdout).toContain('It was preempted and requeued. It may not start before');
});

test('a run is warned before its time limit, and comes back', async () => {
  const { submit, wait, ask } = await open();
  const { id, runs } = await submit({ script: counter(), resources: { time: '1' }, onPreempt: { warnSeconds: 30 } });
  await untilLogged(runs[0], 'saved');
  letFinish(runs[0]);
  restartSoon(runs[0].jobId);
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', attempts: 2 }]);
  expect(await ask(runs[0].jobId)).toMatchObject({ lostSeconds: 0, attempts: [{ state: 'timeout' }, {}] });
});
