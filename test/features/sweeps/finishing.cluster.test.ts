// From 24.05, Slurm requeues a job that ends in its grace, or calls it preempted.
import { rmSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { asSlurmAdmin, reconfigureSlurm } from '../../lab/admin';
import { LAB, onLab, restartSoon, slurmRelease } from '../../lab/slurm';
import { counter, fileOf, untilLogged } from '../../support/counting';
import { openWatchedLab } from '../../support/slurm-profile';
import { open, preempt, stateOf, UNTIL_GRACE } from '../../support/preempting';

const ON_CPU01 = { time: '10', extra: '--nodelist=cpu01' };

/** So that no grace ends before the test has done what it does in it. */
function lengthenGrace() {
  const set = (seconds: number) =>
    void asSlurmAdmin(`for name in low scavenge; do scontrol update PartitionName=$name GraceTime=${seconds}; done`);
  set(120);
  onTestFinished(() => set(10));
}

test('a run that ends by itself in its grace has its own outcome, and does not run again', async () => {
  const { submit, wait, jobs } = await open();
  lengthenGrace();
  const definition = {
    script: `echo attempt; ${UNTIL_GRACE}; exit {code}`,
    parameters: { partition: ['low', 'scavenge'], code: [0, 3] },
    resources: { ...ON_CPU01, partition: '{partition}' },
  };
  const sweeps = [await submit(definition), await submit({ ...definition, onPreempt: true })];
  const runs = sweeps.flatMap((sweep) => sweep.runs);
  const next = await submit({ script: 'true', after: [runs[0].jobId, runs[2].jobId] });
  for (const run of runs) await untilLogged(run, 'attempt');
  preempt('cpu01');

  const outcomes = [0, 3, 0, 3].map((exitCode) => ({
    state: exitCode ? 'failed' : 'completed',
    exitCode,
    attempts: 1,
  }));
  for (const { id } of sweeps) expect((await wait(id)).runs).toMatchObject(outcomes);
  expect((await wait(next.id)).status).toBe(0);
  await expect.poll(() => onLab('squeue --me -h')).toBe('');
  expect(await jobs('-j', ...sweeps[0].runs.map(({ jobId }) => jobId))).toMatchObject(outcomes);
  expect(runs.map((run) => fileOf(run, 'stdout.log'))).toEqual(Array(8).fill('attempt\n'));
});

test('where a job cannot bar its requeue, the finished run is not repeated, until the user asks for that', async () => {
  const { submit, wait, fault, on, until, shims } = await openWatchedLab();
  lengthenGrace();
  fault('scontrol', 'case $* in *Requeue=0) exit 1 ;; esac; real "$@"');
  const { id, runs } = await submit({
    script: `#!/bin/sh\necho attempt; [ -e ${shims}/again ] || ${UNTIL_GRACE}`,
    resources: { ...ON_CPU01, partition: 'low' },
  });
  const [{ jobId }] = runs;
  await untilLogged(runs[0], 'attempt');
  preempt('cpu01');
  expect(await wait(id)).toMatchObject({ status: 0, runs: [{ attempts: 1 }] });
  if (slurmRelease() >= 24.05) restartSoon(jobId);
  await expect.poll(() => stateOf(jobId)).toMatch(/^COMPLETED/);
  expect(await wait(id)).toMatchObject({ status: 0, runs: [{ attempts: 1 }] });
  expect(fileOf(runs[0], 'stdout.log')).toBe('attempt\n');

  writeFileSync(`${shims}/again`, '');
  expect((await on('requeue', jobId)).status).toBe(0);
  await until(id, ['pending']);
  restartSoon(jobId);
  expect(await wait(id)).toMatchObject({ status: 0, runs: [{ attempts: 2 }] });
});

test('a run whose step the grace has ended is not completed, though its script exits 0', async () => {
  const { submit, until } = await open();
  lengthenGrace();
  const script = `srun sh -c 'echo attempt; sleep 600'; true`;
  const { id, runs } = await submit({ script, resources: { ...ON_CPU01, partition: 'low' } });
  await untilLogged(runs[0], 'attempt');
  preempt('cpu01');
  await until(id, [slurmRelease() < 24.05 ? 'preempted' : 'pending']);
});

test('a run is warned in a preemptible partition that the login or a submit plugin has chosen', async () => {
  const plugin = `${LAB.folder}/etc/job_submit.lua`;
  writeFileSync(
    plugin,
    `function slurm_job_submit(job) if job.comment == "move" then job.partition = "low" end return slurm.SUCCESS end
function slurm_job_modify() return slurm.SUCCESS end`,
  );
  onTestFinished(() => rmSync(plugin));
  onTestFinished(reconfigureSlurm('JobSubmitPlugins=lua'));
  const { submit } = await open(['--setup', 'export SBATCH_PARTITION=scavenge']);
  lengthenGrace();
  const send = async (resources: object) => (await submit({ script: counter(), resources, onPreempt: true })).runs[0];
  const runs = [await send(ON_CPU01), await send({ partition: 'main', time: '10', extra: '-w cpu01 --comment=move' })];
  const safe = await send({ partition: 'main', time: '10', extra: '-w cpu02' });
  for (const run of [...runs, safe]) await untilLogged(run, 'attempt 1');
  const watchers = () => onLab(`squeue --me -h -s -o '%j %P' | sed -n 's/^jobdeck-watch //p' | sort`);
  await expect.poll(watchers).toBe('low\nscavenge');
  preempt('cpu01');
  for (const run of runs) await untilLogged(run, 'saved');
});
