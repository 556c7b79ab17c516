import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { makeJob } from '../../../src-main/contract/jobs';
import { actOnJobs } from '../../../src-main/features/jobs/job-actions';
import { findLatest } from '../../../src-main/features/jobs/job-query';
import { jobFiles } from '../../../src-main/schedulers/runner/job-files';
import { parseRecords, recordIn } from '../../../src-main/schedulers/runner/run-records';
import { act } from '../../../src-main/schedulers/oar/actions';
import { oarBatch } from '../../../src-main/schedulers/oar/oarsub';
import { objectionsTo } from '../../../src-main/features/sweeps/requeueing';
import { statusOf } from '../../../src-main/features/sweeps/track/run-state';
import { problemOf, scratch, writeIn } from '../../support/fixtures';

const job = (id: string, state: string, arrayId: string, arrayIndex: string, resubmitOf: string | null = null) =>
  makeJob({ id, name: 's-1', state, arrayId, arrayIndex, resubmitOf, attempts: 1 });

describe('a job with a successor', () => {
  const jobs = [
    job('284', 'cancelled', '284', '1'),
    job('285', 'running', '284', '2'),
    job('286', 'running', '284', '3'),
    job('287', 'preempted', '284', '1', '284'),
    job('288', 'running', '284', '1', '287'),
  ];
  const scheduler = {
    baseId: (id) => id,
    info: { kind: 'oar', capabilities: { actions: ['cancel', 'requeue'] } },
    queue: async () => jobs,
    act() {},
  };

  test.each(['cancel', 'requeue'])('is left alone by %s, which names the successor', async (action) => {
    expect((await problemOf(actOnJobs(scheduler, action, ['284'], 'lab'))).message).toMatch(
      /its 2 other jobs too.* resubmitted as 288, which is running/,
    );
    expect(await actOnJobs(scheduler, action, ['284'], 'lab', true)).toEqual({ count: 3, warnings: [] });
  });

  test('is waited for in its latest attempt', async () =>
    expect(await findLatest(scheduler, '284')).toMatchObject([{ id: '288' }]));
});

describe('a job of a sweep', () => {
  const dialect = { firstIndex: 0, throttles: true };
  const first = { arrayId: '8', runs: [0, 1], jobIds: ['8_0', '8_1'] };
  const objection = (definition: object, runs: object[], arrays = [first], { throttles } = dialect) => {
    const sweep = { id: 's-1', definition, arrays, runs: runs.map((run, index) => ({ index, ...run })) };
    return [...objectionsTo(sweep, [job('8_0', 'failed', '8', '0')], { ...dialect, throttles }).values()].join();
  };
  const [failed, running] = [
    { jobId: '8_0', ended: true },
    { jobId: '8_1', ended: false },
  ];

  test('is not requeued once a retry has replaced it, sent or not', () => {
    const retry = { arrayId: '9', runs: [0], jobIds: ['9_0'] };
    expect(objection({}, [failed, running])).toBe('');
    expect(objection({}, [{ jobId: '9_0' }, running], [first, retry])).toMatch(/replaced it with job 9_0/);
    expect(objection({}, [{ jobId: null }, running])).toMatch(/a retry has replaced it\./);
  });

  test('is not requeued past maxConcurrent, unless a throttle holds that', () => {
    const unthrottled = { ...dialect, throttles: false };
    const later = { arrayId: '9', runs: [2], jobIds: ['9_0'] };
    expect(objection({ maxConcurrent: 1 }, [failed, running])).toBe('');
    expect(objection({ maxConcurrent: 2 }, [failed, running], [first], unthrottled)).toBe('');
    expect(objection({ maxConcurrent: 1 }, [failed, running], [first], unthrottled)).toMatch(/sweep retry s-1/);
    expect(objection({ maxConcurrent: 1 }, [failed, running, { jobId: '9_0' }], [first, later])).toMatch(/beyond/);
  });

  test('is not requeued only to find its sweep halted', () =>
    expect(objection({}, [{ ...failed, reason: 'Not started, since run 1 failed' }])).toMatch(/never started/));
});

test('if OAR refuses the resubmission, the jobs that waited stay held and are named', async () => {
  const scripts: string[] = [];
  const run = async ({ script }) => {
    scripts.push(script);
    const stdout = Buffer.from(script.includes('job_dependencies') ? '{"6": {}}' : '{}');
    return { stdout, stderr: '', exitCode: script.includes('--resubmit') ? 4 : 0 };
  };
  expect((await problemOf(act({ run }, 'requeue', [job('5', 'running', '5', '1')]))).hint).toMatch(/stay held.*: 6/);
  expect(scripts.join().match(/oar(hold|del|resume) \d/g)).toEqual(['oarhold 6', 'oardel 5']);
});

test.each([
  ['idempotent', 99, 63, 'completing'],
  ['idempotent', 99, 20, 'failed'],
  ['idempotent', 3, 63, 'failed'],
  ['besteffort', 99, 63, 'failed'],
])('on OAR, a job of type %s that exits with %i after %i s is %s', (type, code, seconds, state) => {
  const root = scratch();
  const folder = `${root}/submissions/0`;
  const settings = { runs: [0], revision: '', intervalSeconds: null, stopOnFailure: true, needs: [] };
  const files = jobFiles({ ...settings, sweepFolder: root, submissionFolder: folder, hooks: oarBatch.hooks });
  for (const [name, text] of Object.entries(files)) writeIn(root, `submissions/0/${name}`, text);
  writeIn(root, 'runs/0/script.sh', `#!/bin/sh\necho ${100 + seconds} >"$CLOCK"; exit ${code}\n`);
  // The run moves the clock on, and oarsub runs its command at once.
  const commands = { date: 'cat "$CLOCK"', oardel: ':', oarsub: 'for last; do :; done; sh -c "$last"' };
  for (const [name, text] of Object.entries(commands)) writeIn(root, `bin/${name}`, `#!/bin/sh\n${text}\n`, 0o755);
  const env = { OAR_JOB_ID: '5', OAR_ARRAY_INDEX: '1', OAR_NODEFILE: writeIn(root, 'nodes', 'a\n') };
  spawnSync('sh', ['-c', oarBatch.submitScript({ name: 's', folder, tasks: 1, options: ['-t', type], after: [] })], {
    env: { ...env, CLOCK: writeIn(root, 'clock', '100\n'), PATH: `${root}/bin:${process.env.PATH}` },
  });
  const lines = readFileSync(`${root}/runs/0/status.tsv`, 'utf8').replace(/^(?=.)/gm, '0/status.tsv:');
  const record = recordIn(parseRecords(lines).get(0), '');
  expect([statusOf(record, job('5', 'running', '5', '1')).state, existsSync(`${root}/halted`)]).toEqual([
    state,
    state === 'failed',
  ]);
  expect(statusOf(record, job('5', 'failed', '5', '1')).state).toBe('failed');
});
