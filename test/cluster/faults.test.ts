import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { onLab } from '../lab/slurm';
import { openApp, problemOf } from '../support/fixtures';
import { AWAIT_GO } from '../support/workloads';
import { openLab, openWatchedLab } from './lab-profile';

const HELD = { script: 'true', resources: { extra: '--hold' } };
const queuedTasks = () => Number(onLab('squeue --me -h -r | wc -l'));

test.each([
  [{ partition: 'nowhere' }, /Invalid partition name/],
  [{ account: 'chemistry' }, /Invalid account/],
  [{ memory: '9T' }, /Memory specification can not be satisfied|node configuration is not available/],
])("a refusal of %j is given in Slurm's words, and leaves nothing behind", async (resources, words) => {
  const { cli, file, root } = await openLab();
  const { status, stderr } = await cli.run('sweep', 'submit', file({ script: 'true', resources }), '-c', 'lab');
  expect([status, stderr]).toEqual([1, expect.stringMatching(words)]);
  expect(await cli.json('sweep', 'list')).toEqual([]);
  expect(readdirSync(`${root}/it's 100%`)).toEqual([]);
});

test('runs past a queue limit stay unsent with the reason, and go out when there is room', async () => {
  const { submit, wait, go } = await openLab();
  const definition = {
    script: AWAIT_GO,
    parameters: { minutes: [5, 6] },
    repeats: 3,
    resources: { qos: 'limited', time: '{minutes}' },
  };
  const { id, counts, runs } = await submit(definition);
  expect(counts).toMatchObject({ pending: 3, unsent: 3 });
  expect(runs[3].reason).toMatch(/QOSMaxSubmitJobPerUserLimit/);
  runs.forEach(go);
  expect(await wait(id)).toMatchObject({ status: 0, counts: { completed: 6 } });
});

test('a notice from sbatch is shown, and its job is kept', async () => {
  const { cli, file, fault } = await openWatchedLab();
  fault('sbatch', 'echo "sbatch: 80 % of your hours are used" >&2; echo Welcome; real "$@"');
  const { status, stdout, stderr } = await cli.run('sweep', 'submit', file(HELD), '-c', 'lab', '--json');
  expect([status, stderr]).toEqual([0, expect.stringContaining('80 % of your hours')]);
  expect(JSON.parse(stdout).runs[0].jobId).toBe(onLab('squeue --me -h -r -o %i'));
});

test('an array whose reply was lost is found again, and exists once', async () => {
  const { cli, submit, fault } = await openWatchedLab();
  fault('sbatch', 'real "$@" >/dev/null; echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1');
  const { id, counts } = await submit({ ...HELD, repeats: 3 });
  expect(counts).toMatchObject({ unsent: 0 });
  await cli.json('sweep', 'resume', id);
  expect(queuedTasks()).toBe(3);
});

test('a process that is killed in mid-submission resumes without sending twice', async () => {
  const { cli, file, fault, calls } = await openWatchedLab();
  fault('sbatch', 'sleep 2; real "$@"');
  const definition = { script: 'true', parameters: { n: [1, 2] }, resources: { extra: '--hold', cpus: '{n}' } };
  const { child, done } = cli.start('sweep', 'submit', file(definition), '-c', 'lab');
  await expect.poll(calls).toContain('sbatch');
  child.kill('SIGKILL');
  await done;
  const [{ id, counts }] = await cli.json('sweep', 'list');
  expect(counts.unsent).toBe(2);
  await expect.poll(async () => (await cli.json('sweep', 'resume', id)).counts.unsent).toBe(0);
  expect(queuedTasks()).toBe(2);
});

test('a failed poll keeps the last rows and their age', async () => {
  const { cli, submit, fault } = await openWatchedLab();
  const { runs } = await submit(HELD);
  const { api } = await openApp({ home: cli.home });
  await api.refresh({ cluster: 'lab' });
  const before = await api.watchJobs({ cluster: 'lab' });
  expect(before.jobs).toContainEqual(expect.objectContaining({ id: runs[0].jobId, state: 'held' }));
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
  expect((await api.watchJobs({ cluster: 'lab' })).jobs).toContainEqual(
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
