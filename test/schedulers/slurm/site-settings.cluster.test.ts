// Settings and faults of a site that the lab does not start with.
import { expect, onTestFinished, test } from 'vitest';
import { reconfigureSlurm } from '../../lab/admin';
import { onLab, slurmLab } from '../../lab/slurm';
import { fileOf } from '../../support/counting';
import { writeIn } from '../../support/fixtures';
import { AWAIT_GO } from '../../support/workloads';
import { openLab, openWatchedLab } from '../../support/slurm-profile';
import { sbatch } from '../../support/preempting';

const FORGETFUL = 'real "$@" --states=PD,R,CG';
const HOLD_300M = 'dd if=/dev/zero bs=300M count=1 2>/dev/null | sleep 600';

test('while the database is down, a sweep is shown, waited for and cancelled, with a warning', async () => {
  const { cli, submit, until, fault, on } = await openWatchedLab();
  fault('squeue', FORGETFUL);
  const { id, runs } = await submit({
    script: `echo n={index}; [ {index} = 2 ] || exit {index}; ${AWAIT_GO}`,
    repeats: 3,
  });
  await expect.poll(() => runs.map((run) => fileOf(run, 'stdout.log'))).toEqual(['n=0\n', 'n=1\n', 'n=2\n']);
  await expect.poll(() => onLab('squeue --me -h -o %i')).toBe(runs[2].jobId);
  onTestFinished(() => void slurmLab(['up']));
  slurmLab(['stop', 'slurmdbd']);

  const warned = (status: number, table: RegExp) => ({
    status,
    stdout: expect.stringMatching(table),
    stderr: expect.stringMatching(/^warning: .*left the queue.*accounting/),
  });
  expect(await cli.run('sweep', 'status', id)).toMatchObject(
    warned(0, /0 +0 +completed.*\n1 +1 +failed.*\n2 +2 +running/),
  );
  expect(await cli.run('sweep', 'results', id, '--csv')).toMatchObject(
    warned(0, /,0,completed.*\n.*,1,failed.*\n.*,2,running/),
  );
  expect(await on('jobs', '--since', '1h')).toMatchObject(warned(0, /running/));
  expect(await cli.run('sweep', 'cancel', id)).toMatchObject(warned(0, /0 +completed/));
  expect(await cli.run('sweep', 'wait', id)).toMatchObject(warned(1, /2 +cancelled/));

  slurmLab(['up']);
  await until(id, ['completed', 'failed', 'cancelled']);
  expect(await cli.run('sweep', 'status', id)).toMatchObject({ status: 0, stderr: '' });
});

test('a run that OverMemoryKill ends is out of memory, and is advised more', async () => {
  onTestFinished(reconfigureSlurm('JobAcctGatherParams=OverMemoryKill'));
  const { cli, submit, wait, jobs } = await openLab();
  const { id } = await submit({
    script: `case {index} in 0) ${HOLD_300M} ;; 1) srun sh -c '${HOLD_300M}' ;; 2) kill -s KILL $$ ;; esac`,
    repeats: 3,
    resources: { memory: '100M' },
  });
  const { runs } = await wait(id);
  expect(runs.map(({ state }) => state)).toEqual(['out-of-memory', 'out-of-memory', 'failed']);
  expect((await cli.json('sweep', 'status', id)).runs).toEqual(runs);
  expect(await jobs('-j', runs[0].jobId)).toMatchObject([{ state: 'out-of-memory' }]);
  expect(await cli.json('explain', '-c', 'lab', runs[0].jobId)).toMatchObject({
    explanation: { summary: 'It needed more than its 100 MiB of memory.' },
    efficiency: { suggested: { memory: '200M' } },
  });
  expect((await cli.json('sweep', 'efficiency', id)).suggested).toEqual({ memory: '200M' });
});

// The lab has no cgroups, so both their counter and Slurm's verdict are stood in for.
test('a run that exits 0 after a kill for memory is not completed, by its cgroup or by what Slurm says', async () => {
  const { cli, submit, wait, fault, shims } = await openWatchedLab();
  const verdict = 'sed s/COMPLETED/OUT_OF_MEMORY/';
  fault('squeue', `real "$@" | ${verdict}`);
  fault('sacct', `real "$@" | ${verdict}`);
  expect(await wait((await submit({ script: 'sleep 2' })).id)).toMatchObject({ counts: { 'out-of-memory': 1 } });

  fault('squeue', FORGETFUL);
  const unseen = await submit({ script: 'true' });
  await expect.poll(() => onLab(`sacct -nPX -j ${unseen.runs[0].jobId} -o State`)).toBe('COMPLETED');
  expect((await cli.json('sweep', 'status', unseen.id)).counts).toMatchObject({ 'out-of-memory': 1 });

  fault('squeue');
  fault('sacct');
  fault('sbatch', `JOBDECK_PROC=${shims} real "$@"`);
  onLab(`mkdir -p ${shims}/self ${shims}/step_batch/user/task_0`);
  writeIn(shims, 'self/cgroup', `0::/../../..${shims}/step_batch/user/task_0\n`);
  for (const kills of [0, 1]) {
    writeIn(shims, 'step_batch/user/task_0/memory.events', `max 9\noom 1\noom_kill ${kills}\noom_group_kill 0\n`);
    const { runs } = await wait((await submit({ script: 'true', telemetry: false })).id);
    expect(runs).toMatchObject([{ state: kills ? 'out-of-memory' : 'completed', exitCode: 0 }]);
  }
});

test('tasks are not advised the CPUs of the whole job, nor a job anything by what was not measured', async () => {
  const { cli, submit, wait } = await openLab();
  const advice = async (id: string) => {
    await expect.poll(() => onLab(`sacct -nP -j ${id} -o State | sort -u`)).toBe('COMPLETED');
    return (await cli.json('explain', '-c', 'lab', id)).efficiency;
  };
  const idle = (options: string, launcher = '') => sbatch(`--mem=4G ${options}`, `${launcher} sleep 11`);
  const [single, launched, unlaunched] = [idle('-c 8'), idle('-n 8', 'srun'), idle('-n 8')];
  const sweep = await submit({ script: '#SBATCH -n 8\nsleep 11' });
  expect((await advice(single)).suggested).toMatchObject({ cpus: '1', memory: '100M' });
  for (const id of [launched, unlaunched]) expect((await advice(id)).suggested).not.toHaveProperty('cpus');
  await wait(sweep.id);
  await advice(sweep.runs[0].jobId);
  expect((await cli.json('sweep', 'efficiency', sweep.id)).suggested).not.toHaveProperty('cpus');

  onTestFinished(reconfigureSlurm('JobAcctGatherFrequency=task=30'));
  const brief = await advice(idle(''));
  expect([brief.memory.peakBytes, brief.suggested]).toEqual([null, { time: '5:00' }]);
  reconfigureSlurm('JobAcctGatherType=jobacct_gather/none');
  const unmeasured = await advice(idle('-c 8'));
  expect([unmeasured.cpu.share, unmeasured.suggested]).toEqual([null, { time: '5:00' }]);
});

test('a hidden partition is no unknown one, and a complaint about the settings is no failed poll', async () => {
  onTestFinished(reconfigureSlurm('PartitionName=ours Nodes=cpu01 Hidden=YES'));
  const { cli, file, jobs, fault } = await openWatchedLab();
  fault('squeue', `echo 'squeue: error: Ignoring obsolete FastSchedule option' >&2; ${FORGETFUL}`);
  const planned = await cli.json(
    'sweep',
    'plan',
    file({ script: 'true', resources: { partition: 'ours' } }),
    '-c',
    'lab',
  );
  expect(planned.warnings).toEqual([]);
  expect(await jobs()).toEqual([]);
});
