import { describe, expect, test } from 'vitest';
import { which } from '../../../scripts/tools.js';
import { LocalShell } from '../../../src-main/platform/connection/local-shell';
import { quote } from '../../../src-main/platform/connection/quote';
import { JOB_ACTIONS, LAUNCH_FAILED, makeJob, mayApply } from '../../../src-main/contract/jobs';
import { reconcile } from '../../../src-main/features/jobs/reconcile';
import { logPathsIn } from '../../../src-main/schedulers/slurm/log-paths';
import { parseHistory } from '../../../src-main/schedulers/slurm/sacct';
import { parseJobFields } from '../../../src-main/schedulers/slurm/scontrol';
import { parseQueue, QueueReader } from '../../../src-main/schedulers/slurm/squeue';
import { expandHostList, gpusInGres, readTres, REFUSED_ONCE_GONE } from '../../../src-main/schedulers/slurm/values';
import { problemOf, scratch, writeIn } from '../../support/fixtures';
import { slurm } from '../../support/planning';

// One row of each command, as the lab printed it.
const QUEUE_ROW = {
  ...{ id: '2', rawId: '2', state: 'RUNNING', user: 'labbash', partition: 'gpu', account: 'physics' },
  ...{ qos: 'normal', mayRequeue: '1', isBatch: '1', preempted: 'N/A', nodeCount: '1' },
  ...{ nodes: 'gpu01', elapsed: '0:07', limit: '1-00:00:00', submitted: '1798191895', started: '1798191896' },
  ...{ ended: '1798278296', restarts: '0', exit: '0', tres: 'cpu=1,mem=1000M,node=1,billing=1' },
  ...{ gresPerNode: 'N/A', gresPerJob: 'N/A', reason: 'None' },
  ...{ workdir: '/w', stdout: '/w/slurm-2.out', stderr: '/w/slurm-2.out', command: '(null)', name: 'wrap' },
};
const HISTORY_ROW = {
  ...{
    id: '5',
    state: 'COMPLETED',
    user: 'labbash',
    partition: 'main',
    account: 'physics',
    qos: 'normal',
    nodes: 'cpu01',
    elapsed: '1',
  },
  ...{ limit: '01:00:00', submitted: '1798191895', started: '1798191896', ended: '1798191897', exit: '0:0' },
  ...{
    allocated: 'billing=1,cpu=1,mem=1000M,node=1',
    requested: 'billing=1,cpu=1,mem=1000M,node=1',
    name: 'wrap',
    rawId: '5',
  },
};
const queueText = (...rows: object[]) =>
  rows.map((row) => `${Object.values({ ...QUEUE_ROW, ...row }).join('\x1f')}\x1e\n`).join('');
const queue = (...rows: object[]) => parseQueue(queueText(...rows));
const history = (...rows: object[]) =>
  parseHistory(rows.map((row) => `${Object.values({ ...HISTORY_ROW, ...row }).join('\x1f')}\n`).join(''));
const shellGiving = (stdout: string | Buffer, stderr = '', exitCode = 0) => ({
  run: async () => ({ stdout: Buffer.from(stdout), stderr, exitCode }),
});

describe('squeue', () => {
  test.each([
    ['1792', 7, null],
    ['7:0', 7, null],
    ['9', null, 9],
    ['0:9', null, 9],
  ])('the exit code %j is read as each release means it', (exit, exitCode, signal) => {
    expect(queue({ state: 'FAILED', exit })).toMatchObject([{ exitCode, signal }]);
  });

  test('a failed launch is the same in each release and in accounting', () => {
    const jobs = [
      ...queue({ state: 'FAILED', exit: '4021', reason: 'JobLaunchFailure' }),
      ...queue({ state: 'FAILED', exit: '0:53', reason: 'RaisedSignal' }),
      ...history({ state: 'FAILED', exit: '0:53' }),
    ];
    expect(jobs.map(({ reason }) => reason)).toEqual(Array(3).fill(LAUNCH_FAILED));
  });

  test('only the actions that Slurm would carry out are offered', () => {
    const offered = ([job]) => JOB_ACTIONS.filter((action) => mayApply(action, job, 'labbash')).join();
    const [ended] = queue({ state: 'COMPLETED' });
    const forgotten = reconcile(new Map([['2', ended]]), new Map(), [], ended.endedAt, REFUSED_ONCE_GONE);
    expect(offered([ended])).toBe('requeue');
    expect([offered([...forgotten.values()]), offered(history({})), offered(queue({ user: 'ada' }))]).toEqual([
      '',
      '',
      '',
    ]);
    for (const row of [{ mayRequeue: '0' }, { isBatch: '0' }]) expect(offered(queue(row))).not.toContain('requeue');
    expect(offered(queue({ state: 'PENDING', reason: 'JobHeldUser' }))).toBe('cancel,release');
    expect(offered(queue({ state: 'PENDING', reason: 'JobHeldAdmin' }))).toBe('cancel');
  });

  test('an expedited requeue waits, and a job that another cluster took has no known result', () => {
    expect(queue({ state: 'EXPEDITING' })).toMatchObject([{ state: 'pending' }]);
    const revoked = { state: 'unknown', reason: expect.stringContaining('federation'), exitCode: null };
    expect([queue({ state: 'REVOKED' }), history({ state: 'REVOKED' })]).toMatchObject([
      [{ ...revoked, ended: false }],
      [{ ...revoked, ended: true }],
    ]);
  });

  test.each(['awk', 'mawk', 'gawk'].filter(which))(
    '%s folds the tasks without a record, and loses none',
    async (awk) => {
      const waiting = (task: number, more = {}) => ({ id: `2_${task}`, state: 'PENDING', nodes: '', ...more });
      const rows = [
        waiting(0, { rawId: '3', reason: 'JobHeldUser' }),
        ...[1, 2, 3, 7, 9, 10].map((task) => waiting(task)),
        ...[1, 2].map((task) => ({ ...waiting(task), id: `4_${task}`, rawId: '4', name: 'two\nlines' })),
        { id: '5', rawId: '5', name: 'status 0\n' },
      ];
      const folder = scratch();
      writeIn(folder, 'listing', queueText(...rows));
      const sizes: number[] = [];
      const readWith = (squeue: string) => {
        const run = async (command) => {
          const script = `cd ${quote(folder)}; squeue() { ${squeue}; }; awk() { command ${awk} "$@"; }\n${command.script}`;
          const outcome = await new LocalShell().run({ ...command, script });
          sizes.push(outcome.stdout.toString().split('\x1e').length - 1);
          return outcome;
        };
        return new QueueReader({ run }, 24.11).read({ users: 'me' });
      };
      const jobs = await readWith('cat listing');
      expect([jobs, sizes]).toEqual([queue(...rows), [5]]);
      expect(jobs.slice(0, 2)).toMatchObject([
        { state: 'held', rawId: '3' },
        { state: 'pending', rawId: null },
      ]);
      expect((await problemOf(readWith('head -n 3 listing; echo cut >&2; return 1'))).message).toContain('cut');
    },
  );

  test.each(['fit|v2', 'two\nlines', 'a\x1fb', ' JobState=FAILED '])('the name %j stays whole', (name) => {
    expect(queue({ name }, { id: '3' })).toMatchObject([{ name, state: 'running' }, { id: '3' }]);
    expect(history({ name }, { id: '6' })).toMatchObject([{ name, state: 'completed' }, { id: '6' }]);
  });

  test('a byte that is not UTF-8 costs one character', async () => {
    const output = Buffer.from(queueText({}, { id: '3', name: 'caf\xe9' }, { id: '4' }), 'latin1');
    expect((await new QueueReader(shellGiving(output)).read({ users: 'me' })).map(({ name }) => name)).toEqual([
      'wrap',
      'caf\uFFFD',
      'wrap',
    ]);
  });

  test('times, limits and exits', () => {
    expect(queue({ elapsed: '7:05', limit: 'UNLIMITED' })).toMatchObject([
      { elapsedSeconds: 425, timeLimitSeconds: null, endedAt: null, exitCode: null },
    ]);
    expect(queue({ state: 'FAILED', exit: '768' })).toMatchObject([{ exitCode: 3, signal: null, ended: true }]);
    expect(queue({ state: 'FAILED', exit: '9' })).toMatchObject([{ exitCode: null, signal: 9 }]);
    expect(queue({ state: 'CANCELLED' })).toMatchObject([{ exitCode: null }]);
    expect(queue({ state: 'PENDING', nodes: '', reason: 'JobHeldUser' })).toMatchObject([
      { state: 'held', startedAt: null, attempts: 0 },
    ]);
  });

  test('a state of a later Slurm is unknown, with its word, and not taken for ended', () => {
    expect(queue({ state: 'HIBERNATING' })).toMatchObject([
      { state: 'unknown', schedulerState: 'HIBERNATING', ended: false },
    ]);
  });

  test('waiting tasks are unfolded', () => {
    const ids = queue({ id: '6_[1-3,9%2]' }, { id: '7_[0-8:4]' }, { id: '9+1' }).map(({ id }) => id);
    expect(ids).toEqual(['6_1', '6_2', '6_3', '6_9', '7_0', '7_4', '7_8', '9+1']);
  });

  test('GPUs are read from the request where the site does not account for them', () => {
    expect(queue({ gresPerNode: 'gres:gpu:a100:2', nodeCount: '3' })).toMatchObject([{ gpus: 6, gpuModels: ['a100'] }]);
  });

  test('a lost or garbled poll is an error, never an empty queue', async () => {
    const timedOut = shellGiving('', 'slurm_load_jobs error: Socket timed out on send/recv operation');
    expect((await problemOf(new QueueReader(timedOut).read({ users: 'me' }))).message).toMatch(/Socket timed out/);
    expect(
      (await problemOf(new QueueReader(shellGiving('Down for maintenance\n')).read({ users: 'me' }))).output,
    ).toMatch(/maintenance/);
    expect(
      await new QueueReader(shellGiving(`Quota 91 of 100\n${queueText({}, { id: '3' })}`)).read({ users: 'me' }),
    ).toHaveLength(2);
  });
});

describe('sacct', () => {
  test('a job that was cancelled before it started', () => {
    const row = {
      state: 'CANCELLED by 1001',
      started: 'None',
      limit: 'Partition_Limit',
      nodes: 'None assigned',
      allocated: '',
    };
    expect(history(row)).toMatchObject([
      { state: 'cancelled', startedAt: null, attempts: 0, timeLimitSeconds: null, nodes: [], exitCode: null },
    ]);
  });

  test('a requeued job is one job with two attempts', () => {
    expect(history({ submitted: '1798192000' }, { state: 'REQUEUED' })).toMatchObject([
      { state: 'completed', attempts: 2, restarts: 1 },
    ]);
  });
});

test('GPU and host lists', () => {
  expect(gpusInGres('gpu:t4:2(S:0),gpu:l40:3(S:0,1),mps:100')).toEqual({ count: 5, models: ['t4', 'l40'] });
  expect(gpusInGres('gres/gpu:8')).toEqual({ count: 8, models: [] });
  expect(readTres('gres/gpu:t4=2,gres/gpu=2,gres/gpumem=16G,mem=1280.50G')).toMatchObject({
    gpus: 2,
    gpuModels: ['t4'],
    memoryBytes: 1280.5 * 2 ** 30,
  });
  expect(expandHostList('r2-[08-10],big')).toEqual(['r2-08', 'r2-09', 'r2-10', 'big']);
  expect(expandHostList('r[1-2]n[08,11]')).toEqual(['r1n08', 'r1n11', 'r2n08', 'r2n11']);
});

test('log paths follow the pattern, or the default', () => {
  const job = makeJob({
    id: '80_2',
    rawId: '83',
    arrayId: '80',
    arrayIndex: '2',
    name: 'fit',
    state: 'completed',
    nodes: ['n1'],
  });
  const paths = (fields: object) => logPathsIn(Object.entries({ WorkDir: '/w', ...fields }), job);
  expect(paths({})).toBeNull();
  expect(paths({ StdOut: 'o-%j.log', StdErr: '/e/%x-%3a-%N-100%%' })).toEqual({
    stdout: '/w/o-83.log',
    stderr: '/e/fit-002-n1-100%',
  });
});

test('a name cannot imitate a field of scontrol', () => {
  const name = 'x JobState=FAILED\n   StdOut=/etc/passwd';
  const fields = parseJobFields(
    `JobId=1 JobName=${name}\n   JobState=RUNNING Reason=Nodes are down\n   StdOut=/a b=c\n`,
    name,
  );
  expect(fields).toEqual([
    ['JobId', '1'],
    ['JobName', name],
    ['JobState', 'RUNNING'],
    ['Reason', 'Nodes are down'],
    ['StdOut', '/a b=c'],
  ]);
});

test("from 25.11, an empty StdErr is not filled in from the script's own arguments, and newer patterns are known", () => {
  const fields = Object.entries({ StdOut: '/w/%b-%r.out', StdErr: '', SubmitLine: 'sbatch train.sh -e 10' });
  const task = makeJob({ id: '7_12', name: 'a', state: 'running', arrayId: '7', arrayIndex: '12', restarts: 1 });
  expect(logPathsIn(fields, task)).toEqual({ stdout: '/w/2-1.out', stderr: '/w/2-1.out' });
});

test.each([
  ['QOSMaxSubmitJobPerUserLimit', true],
  ['MaxSubmitJobsPerAccount', true],
  ['Slurm job queue full, sleeping and retrying', true],
  ['MaxGRESPerAccount', false],
  ['MaxCpuRunMinsPerUser', false],
  ['None', false],
])('a refusal for %s is one of a full queue: %s', (code, isFull) => {
  const errors = `sbatch: error: ${code}\nsbatch: error: Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)`;
  expect(slurm.batch.isQueueLimit(errors)).toBe(isFull);
});
