import { expect, onTestFinished, test } from 'vitest';
import { asSlurmAdmin } from '../lab/admin';
import { LAB, onLab, restartSoon } from '../lab/slurm';
import { counter, expectEachNumberOnce, fileOf, letFinish, untilLogged } from '../support/counting';
import { openLab } from './lab-profile';

const sbatch = (options: string, script: string) =>
  onLab(`sbatch --parsable -t 10 -o /dev/null ${options} --wrap '${script}'`);
const preempt = (node: string, options = '-p high') => sbatch(`${options} -w ${node} --exclusive`, 'true');
const stateOf = (id: string) => onLab(`squeue -h -t all -j ${id} -O State:,RestartCnt: | tr -s ' '`);

async function open() {
  const lab = await openLab();
  return { ...lab, ask: (...args: string[]) => lab.poller.json('preemption', '-c', 'lab', ...args) };
}

type Pair = [victim: string, preemptor: string, node: string, fate: 'requeue' | 'cancel' | 'nothing'];

/** Each pair has a node to itself. The prediction is taken while the preemptor is still held. */
async function expectAsPredicted({ ask }: Awaited<ReturnType<typeof open>>, pairs: Pair[]) {
  const ids = pairs.map(([victim, preemptor, node]) => [
    sbatch(`${victim} -w ${node}`, 'sleep 600'),
    sbatch(`${preemptor} -w ${node} --exclusive --hold`, 'true'),
  ]);
  const predicted = [];
  for (const [victim, preemptor] of ids) {
    await expect.poll(() => stateOf(victim)).toMatch(/^RUNNING/);
    const [{ answer }, { mode }, { victims }] = await Promise.all([
      ask(victim, '--by', preemptor),
      ask(victim),
      ask(preemptor, '--candidates'),
    ]);
    expect(victims.some(({ id }) => id === victim)).toBe(answer);
    predicted.push(answer ? mode : 'nothing');
  }
  expect(predicted).toEqual(pairs.map(([, , , fate]) => fate));
  onLab(`scontrol release ${ids.map(([, preemptor]) => preemptor).join()}`);
  const fateOf = ([victim]: string[]) =>
    ({ PENDING1: 'requeue', PREEMPTED0: 'cancel', RUNNING0: 'nothing' })[stateOf(victim).replace(' ', '')];
  await expect.poll(() => ids.map(fateOf), { interval: 1000 }).toEqual(predicted);
  // A job in its grace would still be running.
  for (const [victim] of ids) expect(await ask(victim)).toMatchObject({ deadline: null });
}

test('under partition priority, the scheduler does what was predicted', async () => {
  const lab = await open();
  const { enabled, classes } = await lab.ask();
  expect([enabled, Object.fromEntries(classes.map((one) => [one.name, one]))]).toMatchObject([
    true,
    {
      main: { kind: 'partition', preemptible: false, mode: 'off', preemptedBy: [] },
      low: { preemptible: true, mode: 'requeue', graceSeconds: 10, preemptedBy: ['gpu', 'high', 'main'] },
      scavenge: { preemptible: true, mode: 'cancel', graceSeconds: 10 },
    },
  ]);
  await expectAsPredicted(lab, [
    ['-p low', '-p main', 'cpu01', 'requeue'],
    ['-p main', '-p high', 'cpu02', 'nothing'],
    ['-p scavenge', '-p gpu', 'gpu01', 'cancel'],
    ['-p low --no-requeue', '-p high', 'gpu02', 'cancel'],
  ]);
});

test('under QOS preemption too, and the change of rules is noticed', async () => {
  const lab = await open();
  await lab.ask();
  const setRules = (type: string, grace: number) =>
    asSlurmAdmin(`sed -i 's,^PreemptType=.*,PreemptType=preempt/${type},' ${LAB.folder}/etc/*.conf
sacctmgr -i modify qos low set GraceTime=${grace}; scontrol reconfigure`);
  onTestFinished(() => void setRules('partition_prio', 10));
  setRules('qos', 4);
  const { classes, change } = await lab.ask();
  expect(Object.fromEntries(classes.map((one) => [one.name, one]))).toMatchObject({
    normal: { kind: 'qos', preemptible: false },
    low: { mode: 'requeue', graceSeconds: 4, preemptedBy: ['high', 'normal'] },
    scavenge: { mode: 'cancel', graceSeconds: 10 },
  });
  expect(change.lines).toContainEqual(expect.stringContaining('each QOS names'));
  await expectAsPredicted(lab, [
    ['-p high -q low', '-p high -q normal', 'cpu01', 'requeue'],
    ['-p high -q normal', '-p high -q high', 'cpu02', 'nothing'],
    ['-p high -q scavenge', '-p high -q high', 'gpu01', 'cancel'],
    ['-p high -q low', '-p high -q limited', 'gpu02', 'nothing'],
  ]);
});

test('a counting run that is preempted twice writes every number once', async () => {
  const { cli, submit, wait, ask } = await open();
  const { id, runs } = await submit({
    script: `case {node} in cpu01) ${counter()} | tee copy ;; *) srun ${counter('TERM')} ;; esac`,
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
    expect(fileOf(run, 'stdout.log')).toBe([1, 2, 3].map((attempt) => `attempt ${attempt}\nsaved\n`).join(''));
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
  const untilGrace = `echo attempt; until squeue -h -j $SLURM_JOB_ID -O PreemptTime | grep -q '^[0-9]'; do sleep 1; done`;
  const runs = {
    unwarned: await send(`srun sh -c 'echo attempt; sleep 600'; true`, { onPreempt: false }),
    undisturbed: await send(untilGrace, { onPreempt: false }),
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
  await expect.poll(() => stateOf(runs.capped.jobId)).toMatch(/^FAILED/);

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

test('with no grace there is no warning, and a run still comes back from a partition that cancels', async () => {
  const { submit, wait, ask, on } = await open();
  const setGrace = (seconds: number) =>
    void asSlurmAdmin(`scontrol update PartitionName=scavenge GraceTime=${seconds}`);
  onTestFinished(() => setGrace(10));
  setGrace(0);
  const script = 'echo "attempt $JOBDECK_ATTEMPT"; [ $JOBDECK_ATTEMPT = 2 ] || sleep 600';
  const resources = { partition: 'scavenge', time: '10', extra: '--nodelist=gpu01' };
  const { id, runs } = await submit({ script, resources, onPreempt: true });
  await untilLogged(runs[0], 'attempt 1');
  expect((await on('preemption', runs[0].jobId)).stdout).toMatch(/by jobs of the partition gpu or high.*no warning/);
  preempt('gpu01');
  restartSoon(runs[0].jobId);
  await wait(id);
  expect((await ask(runs[0].jobId)).attempts).toMatchObject([{ state: 'preempted' }, { state: 'completed' }]);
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
