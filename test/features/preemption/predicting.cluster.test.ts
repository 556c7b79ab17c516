import { expect, onTestFinished, test } from 'vitest';
import { asSlurmAdmin } from '../../lab/admin';
import { LAB, onLab } from '../../lab/slurm';
import { open, sbatch, stateOf } from '../../support/preempting';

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
