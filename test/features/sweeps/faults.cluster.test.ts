import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { unpackJobs } from '../../../src-main/contract/jobs';
import { onLab } from '../../lab/slurm';
import { openApp, problemOf } from '../../support/fixtures';
import { openLab, openWatchedLab } from '../../support/slurm-profile';

const HELD = { script: 'true', resources: { extra: '--hold' } };

test('a failed poll keeps the last rows and their age', async () => {
  const { cli, submit, fault } = await openWatchedLab();
  const { runs } = await submit(HELD);
  const { api } = await openApp({ home: cli.home });
  await api.refresh({ cluster: 'lab' });
  const before = await api.watchJobs({ cluster: 'lab' });
  expect(unpackJobs(before.jobs)).toContainEqual(expect.objectContaining({ id: runs[0].jobId, state: 'held' }));
  fault('squeue', 'echo "slurm_load_jobs error: Socket timed out on send/recv operation" >&2');
  await problemOf(api.refresh({ cluster: 'lab' }));
  expect(await api.watchJobs({ cluster: 'lab' })).toMatchObject({
    jobs: before.jobs,
    problem: { message: expect.stringContaining('Socket timed out') },
  });
});

test('without accounting, a run still has its exit code, and any other job an unknown result', async () => {
  const { cli, submit, wait, fault } = await openWatchedLab();
  fault('sacct', 'echo "Slurm accounting storage is disabled" >&2; exit 1');
  // A controller that forgets a job as soon as it ends.
  fault('squeue', 'real "$@" --states=PD,R,CG');
  expect((await cli.json('cluster', 'check', 'lab')).steps[3]).toMatchObject({
    step: 'accounting',
    outcome: 'warning',
  });
  expect((await wait((await submit({ script: 'exit 3' })).id)).runs).toMatchObject([{ state: 'failed', exitCode: 3 }]);

  const { api } = await openApp({ home: cli.home });
  const id = onLab('sbatch --parsable -H -o /dev/null --wrap true');
  await api.refresh({ cluster: 'lab' });
  onLab(`scontrol release ${id}; while [ -n "$(squeue -h -j ${id})" ]; do sleep 0.2; done`);
  await api.refresh({ cluster: 'lab' });
  expect(unpackJobs((await api.watchJobs({ cluster: 'lab' })).jobs)).toContainEqual(
    expect.objectContaining({ id, state: 'unknown', reason: 'Ended, result unknown' }),
  );
});

test('once the controller has forgotten a job, accounting gives its state, fields and log', async () => {
  const { cli, root, fault, jobs, on } = await openWatchedLab();
  const id = onLab(`cd ${root}; sbatch --parsable -o out-%j.txt --wrap 'echo old; exit 4'`);
  for (const name of ['squeue', 'scontrol'])
    fault(name, 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1');
  await expect.poll(() => jobs('-j', id).catch(() => [])).toMatchObject([{ state: 'failed', exitCode: 4 }]);
  await expect.poll(() => on('logs', id)).toEqual({ status: 0, stdout: 'old\n', stderr: '' });
  const neverEligible = onLab('id=$(sbatch --parsable -H --wrap true); scancel $id; echo $id');
  await expect
    .poll(() => jobs('--since', '1h'))
    .toContainEqual(expect.objectContaining({ id: neverEligible, state: 'cancelled', attempts: 0 }));
  const { api } = await openApp({ home: cli.home });
  expect(await api.describeJob({ cluster: 'lab', job: id })).toContainEqual(['ExitCode', '4:0']);
});

test('a refresh takes the same commands for 3 runs as for 1,500', async () => {
  const { cli, submit, calls } = await openWatchedLab();
  const { api } = await openApp({ home: cli.home });
  const commandsFor = async (repeats: number) => {
    const { id: sweep } = await submit({ ...HELD, repeats });
    await api.refreshSweep({ sweep });
    const before = calls().length;
    expect((await api.refreshSweep({ sweep })).counts.held).toBe(repeats);
    return calls().slice(before);
  };
  expect([await commandsFor(3), await commandsFor(1500)]).toEqual([['squeue'], ['squeue']]);
});

test('a sweep whose folder was purged says so, and keeps what was known', async () => {
  const { cli, submit, wait } = await openLab();
  const { id, directory } = await wait((await submit({ script: 'true' })).id);
  rmSync(directory, { recursive: true });
  expect(await cli.run('sweep', 'status', id)).toMatchObject({ status: 1, stderr: expect.stringContaining('is gone') });
  expect(await cli.json('sweep', 'list')).toMatchObject([{ id, counts: { completed: 1 } }]);
});
