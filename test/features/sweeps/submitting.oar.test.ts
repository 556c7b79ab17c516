import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { onOar } from '../../lab/oar';
import { AWAIT_GO } from '../../support/workloads';
import { openOar, openWatchedOar } from '../../support/oar-profile';

const HELD = { script: 'true', repeats: 4, resources: { extra: '--hold' } };
const heldIds = () => Object.keys(JSON.parse(onOar(`oarstat -J --sql "state = 'Hold'"`) || '{}')).sort();
const jobIdsOf = ({ runs }) => runs.map(({ jobId }) => jobId).sort();

test('#OAR lines and resources are merged, and any value reaches the run', async () => {
  const { cli, file, submit, wait, jobs, root } = await openOar();
  const values = ['a#b', `it's "x"`, '1,2', 'two\nlines'];
  const definition = {
    script: `#OAR -l /host=1/core=2,walltime=3\n#OAR --project=lab\n#OAR -n run-{index}\n#OAR -O ${root}/%jobname%.out\nprintf %s {v}`,
    parameters: { v: values },
    resources: { time: '10', gpuModel: 'A100,80GB', memory: '4G' },
  };
  expect((await cli.json('sweep', 'plan', file(definition), '-c', 'lab')).warnings).toEqual([
    expect.stringMatching(/no meaning here .*: memory/),
  ]);
  const { runs, notices } = await wait((await submit(definition)).id);
  expect(notices).toHaveLength(1);
  expect(runs.map(({ index }) => readFileSync(`${root}/run-${index}.out`, 'utf8'))).toEqual(values);
  expect(await jobs('-a', runs[0].jobId)).toMatchObject([
    { tasks: 4, account: 'lab', cpus: 2, timeLimitSeconds: 600, nodes: ['node-4'] },
  ]);
});

test.each([
  [{ partition: 'admin' }, /Only member of the group admin can submit/],
  [{ partition: 'nope' }, /queue '?nope'? does not exist/],
  [{ nodes: 9 }, /not enough resources/],
])('a refusal of %j is shown in its own words', async (resources, words) => {
  const { cli, file } = await openOar();
  expect(await cli.run('sweep', 'submit', file({ script: 'true', resources }), '-c', 'lab')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(words),
  });
  expect(await cli.json('sweep', 'list')).toEqual([]);
});

test('with one id back for four runs, the rest are looked up', async () => {
  const { submit, fault } = await openWatchedOar();
  fault('oarsub', `real "$@" | grep ^OAR_JOB_ID | sed -n 1p`);
  const sweep = await submit(HELD);
  expect([sweep.notices, jobIdsOf(sweep)]).toEqual([[expect.stringContaining('1 of 4 confirmed')], heldIds()]);
});

test.each([
  ['goes on', 'sleep 1; real "$@"'],
  [
    'deletes its jobs again',
    `real "$@" | sed -n 's/^OAR_JOB_ID=//p' | xargs oardel >/dev/null; kill -9 $PPID $(ps -o ppid= -p $PPID) $$`,
  ],
])('the process is killed, and oarsub %s: after a resume each run is queued once', async (_, script) => {
  const { cli, file, fault, calls } = await openWatchedOar();
  fault('oarsub', script);
  const { child, done } = cli.start('sweep', 'submit', file(HELD), '-c', 'lab');
  await expect.poll(calls, { interval: 20 }).toContain('oarsub');
  child.kill('SIGKILL');
  await done;
  await expect.poll(() => onOar('pgrep -f "jobdeck-shims.*/[o]arsub" || :')).toBe('');
  fault('oarsub');
  const [{ id }] = await cli.json('sweep', 'list');
  expect(jobIdsOf(await cli.json('sweep', 'resume', id))).toEqual(heldIds());
  expect(heldIds()).toHaveLength(4);
});

test('past the limit of an admission rule, runs wait and are submitted when there is room', async () => {
  const { submit, wait, go, fault } = await openWatchedOar();
  fault(
    'oarsub',
    `wanted=$(echo "$*" | sed -n 's/.*--array \\([0-9]*\\).*/\\1/p')
[ $(($(/usr/bin/oarstat -J -u | grep -c Job_Id) + \${wanted:-1})) -gt 4 ] || exec /usr/bin/oarsub "$@"
echo '[ADMISSION RULE] Error: you cannot have more than 4 jobs waiting' >&2; exit 254`,
  );
  const { id, counts, runs } = await submit({ script: AWAIT_GO, repeats: 6 });
  expect([counts.unsent, runs[5].reason]).toEqual([2, expect.stringContaining('more than 4 jobs')]);
  runs.forEach(go);
  expect(await wait(id)).toMatchObject({ status: 0, runs: Array(6).fill({ attempts: 1 }) });
});

test('a job that OAR resubmits is a further attempt of its run, and takes a checkpoint signal', async () => {
  const { cli, logOf, submit, until, wait, on, jobs, root } = await openOar();
  const { id, runs } = await submit({
    script: `trap 'echo saved; exit 0' USR2; echo started; ${AWAIT_GO}`,
    resources: { types: ['besteffort', 'idempotent'], constraint: "host = 'node-1'" },
  });
  await expect.poll(() => logOf(runs[0].jobId)).toBe('started\n');
  onOar(`cd ${root}; oarsub -l /host=1 -p "host = 'node-1'" true`);
  await expect.poll(async () => (await cli.json('sweep', 'status', id)).runs[0].attempts, { interval: 2000 }).toBe(2);
  await until(id, ['running']);
  const [job] = await jobs();
  expect(job).toMatchObject({ resubmitOf: runs[0].jobId, attempts: 2, tasks: 1 });
  await on('checkpoint', job.id);
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', jobId: job.id, attempts: 2 }]);
  expect((await on('logs', job.id)).stdout).toBe('started\nstarted\nsaved\n');
});

test('a requeue keeps the order of runs and sweeps, and never starts a run twice', async () => {
  const { cli, submit, until, statesOf, wait, on, go } = await openOar();
  const { id, runs } = await submit({ script: AWAIT_GO, repeats: 2, maxConcurrent: 1 });
  const next = await submit({ script: 'true', after: [id] });
  const requeue = async (index: number, jobId: string) => {
    expect((await on('requeue', jobId)).status).toBe(0);
    await expect.poll(async () => (await cli.json('sweep', 'status', id)).runs[index].attempts).toBe(2);
    return (await cli.json('sweep', 'status', id)).runs[index].jobId;
  };
  const refusal = (words: string) => ({ status: 1, stderr: expect.stringContaining(words) });

  await until(id, ['running', 'pending']);
  const again = await requeue(0, runs[0].jobId);
  expect(await statesOf(id)).toEqual(['running', 'pending']);
  expect(await on('requeue', runs[0].jobId)).toMatchObject(refusal(`resubmitted as ${again}`));
  go(runs[0]);
  await until(id, ['completed', 'running']);
  expect(await on('requeue', again)).toMatchObject(refusal(`beyond maxConcurrent of ${id}`));
  await requeue(1, runs[1].jobId);
  expect(await statesOf(next.id)).toEqual(['pending']);
  go(runs[1]);
  expect((await wait(next.id)).runs).toMatchObject([{ state: 'completed' }]);
});

test('a job that a retry has replaced is not requeued, and a cancel reaches every copy of a run', async () => {
  const { cli, submit, on, jobs } = await openOar();
  const { id, runs } = await submit({ ...HELD, script: AWAIT_GO, repeats: 2 });
  const old = runs[1].jobId;
  await cli.json('sweep', 'cancel', id);
  await cli.json('sweep', 'retry', id, '--runs', '1');
  expect(await on('requeue', old)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('a retry has replaced'),
  });
  const copies = onOar(`for old in ${old} ${runs[0].jobId} ${runs[0].jobId}; do oarsub --resubmit $old; done`);
  const [copy] = copies.match(/(?<=OAR_JOB_ID=)\d+/g);
  expect((await on('jobs', '-j', old)).stdout).toContain(`resubmitted as ${copy}`);
  await cli.json('sweep', 'cancel', id);
  // OAR's kill misses a job that is just being launched, and it sends another some 20 s later.
  await expect.poll(jobs, { interval: 2000 }).toEqual([]);
});

test('a run that reaches its walltime is timed out, and completes with more', async () => {
  const { cli, submit, wait } = await openOar();
  const { id } = await submit({ script: '[ -e again ] || { touch again; sleep 99; }', resources: { time: '2s' } });
  expect((await wait(id)).runs).toMatchObject([{ state: 'timeout' }]);
  await cli.json('sweep', 'retry', id, '--time', '5');
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', attempts: 2 }]);
});
