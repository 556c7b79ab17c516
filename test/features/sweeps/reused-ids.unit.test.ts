import { describe, expect, test } from 'vitest';
import { foldHistory, jobsSince, mergeInto, mergeJob } from '../../../src-main/contract/history';
import type { Job } from '../../../src-main/contract/jobs';
import { ofSameUser, reconcile } from '../../../src-main/features/jobs/reconcile';
import type { SweepRecord } from '../../../src-main/features/sweeps/store/sweep-record';
import { isJobOf } from '../../../src-main/features/sweeps/track/job-ownership';
import { findRun, runsOfJobs } from '../../../src-main/features/sweeps/track/run-jobs';
import { byTask, RunTasks } from '../../../src-main/features/sweeps/track/run-tasks';
import { ran } from '../../support/past-jobs';

const [THEN, NOW] = [1_000_000, 2_000_000];

/** The first job of array 1. */
const job = (submittedAt: number, fields: Partial<Job> = {}) =>
  ran('1', submittedAt, 60, { arrayId: '1', arrayIndex: '1', ...fields });

/** Each of its runs went as an array of its own, and got the id 1. */
const sweepOf = (id: string, ...arrays: object[]) =>
  ({
    ...{ id, createdAt: THEN, definition: {} },
    runs: arrays.map((_, index) => ({ index, jobId: '1', ended: false })),
    arrays: arrays.map((own, entry) => ({
      ...{ arrayId: '1', jobIds: ['1'], runs: [entry], entry, seenAt: THEN * 1000 },
      ...{ sentAt: THEN, answeredAt: THEN + 1, ...own },
    })),
  }) as SweepRecord;

describe("a job with a sweep's id", () => {
  const script = { name: 'fit', path: '/w/fit.sh' };
  const unstamped = { sentAt: undefined, answeredAt: undefined };

  test.each<[string, boolean, Job, object]>([
    ['has its name', true, job(NOW, { name: 'lr-a' }), {}],
    ['was renamed', true, job(THEN + 1), {}],
    ['was renamed and requeued', true, job(NOW, { restarts: 1, command: '/s/lr-a/submissions/0/job.sh' }), {}],
    ['is its batch script, by a clock that is ahead', true, job(THEN + 90), { script }],
    ['is its batch script, requeued', true, job(NOW, { restarts: 1 }), { script }],
    ['has its token', true, job(NOW, { resubmitOf: '2', fields: { command: ': jobdeck:lr-a:; exec x' } }), { script }],
    ['is the batch script of an earlier release', true, job(THEN + 3600), { script, ...unstamped }],
    ['came moments later', false, job(THEN + 5), {}],
    ['came before', false, job(THEN - 5), {}],
    ["is another sweep's", false, job(NOW, { name: 'lr-b' }), {}],
    ['is the same script, submitted again', false, job(NOW), { script }],
    ['is that, after an earlier release', false, job(NOW), { script, ...unstamped }],
    ["has another sweep's token", false, job(THEN + 5, { command: 'sbatch --comment=jobdeck:lr-b:' }), { script }],
    ['was resubmitted without its token', false, job(THEN + 5, { resubmitOf: '2' }), { script }],
  ])('%s: whether the sweep follows and cancels it is %s', (_, isOwn, listed, array) => {
    const sweep = sweepOf('lr-a', array);
    const followed = new RunTasks(sweep, 1, byTask([listed], sweep), Infinity).jobOf(sweep.runs[0]);
    const answers = [isJobOf(listed, sweep), followed === listed, runsOfJobs(sweep, 1)(listed) !== undefined];
    expect(answers).toEqual([isOwn, isOwn, isOwn]);
  });

  test('is the run of the array that it came in, where a retry has got the same id', () => {
    const sweep = sweepOf('lr-a', {}, { sentAt: NOW, answeredAt: NOW });
    const retry = job(NOW, { name: 'lr-a.1' });
    const tasks = new RunTasks(sweep, 1, byTask([retry], sweep), Infinity);
    expect(sweep.runs.map((run) => tasks.jobOf(run))).toEqual([undefined, retry]);
    expect([findRun([sweep], '1', retry)?.run.index, runsOfJobs(sweep, 1)(retry)?.run.index]).toEqual([1, 1]);
  });

  test('leads to the logs of whichever had the id last', () => {
    const sweeps = [sweepOf('lr-a', {}), sweepOf('lr-b', { sentAt: NOW, answeredAt: NOW })];
    const listed = [job(NOW + 5), job(NOW, { name: 'lr-b' }), job(THEN, { name: 'lr-a' }), undefined];
    expect(listed.map((one) => findRun(sweeps, '1', one)?.sweep.id)).toEqual([undefined, 'lr-b', 'lr-b', 'lr-b']);
  });
});

describe('a new job with the id and name of an old one', () => {
  const old = job(THEN, { command: 'old.sh', fields: { StdOut: '/old' } });
  const siblings = [job(THEN, { id: '2', arrayIndex: '2' }), job(THEN + 99, { id: '3', resubmitOf: '1' })];

  test.each<[Job, Job]>([
    [old, job(THEN + 100)],
    [{ ...old, state: 'running', ended: false, endedAt: null }, job(THEN + 100)],
    [{ ...old, state: 'preempted' }, job(THEN + 100)],
    [{ ...old, rawId: '1' }, job(NOW, { rawId: '1' })],
  ])('takes nothing from it in the history (%#)', (known, news) =>
    expect([mergeJob(known, news), mergeJob(news, known)]).toEqual([news, news]),
  );

  test('is told from a job that Slurm has requeued after its end', () =>
    expect(mergeJob({ ...old, rawId: '1' }, job(THEN + 100, { rawId: '1' })).attempts).toBe(2));

  test("is not folded with the old array's tasks and resubmissions", () => {
    const entries = foldHistory(jobsSince(mergeInto(new Map(), [old, ...siblings, job(NOW)]), 0));
    expect(entries.map(({ job: { id }, attempts }) => [id, attempts])).toEqual(['1', '2', '3'].map((id) => [id, 1]));
  });

  test('takes their place on the board, even if it came and went between two polls', () => {
    const board = new Map([old, ...siblings].map((one) => [one.id, one]));
    expect([...reconcile(board, new Map(), [job(THEN + 200)], THEN + 300).values()]).toEqual([job(THEN + 200)]);
  });

  test("is no news of the old one if it is another user's", () =>
    expect(ofSameUser([job(NOW, { user: 'other' })], [{ ...old, user: 'me' }])).toEqual([]));
});
