import { describe, expect, test } from 'vitest';
import { foldArrays, makeJob } from '../../../src-main/contract/jobs';
import { reconcile } from '../../../src-main/features/jobs/reconcile';
import { singleFlight } from '../../../src-main/features/jobs/single-flight';
import { parseRecords, recordIn } from '../../../src-main/schedulers/runner/run-records';
import { withRecordedResults } from '../../../src-main/features/sweeps/store/recorded-results';
import { statusOf } from '../../../src-main/features/sweeps/track/run-state';

const job = (state, fields = {}) => makeJob({ id: '8_0', name: 'a', state, attempts: 1, ...fields });
const START = 'status.tsv:start\t100\t8_0\t0\tn1';
const end = (code: number, stopped = '-') => `status.tsv:end\t150\t8_0\t${code}\t${stopped}`;
const FINISHED = 'status.tsv:final\t150\t8_0\tfinished\t160';
const withRevision = (line: string) => `0/${line}${line.startsWith('status') ? '\t-' : ' -'}\n`;
const record = (...lines: string[]) => recordIn(parseRecords(lines.map(withRevision).join('')).get(0), '');

describe("a run's state", () => {
  test.each([
    ['just submitted', [], 'unasked', 'pending', false],
    ['started since the last poll', [START], job('pending'), 'running', false],
    ['finished since the last poll', [START, end(0)], job('running'), 'completed', true],
    ['exited 3 with no accounting', [START, end(3)], 'forgotten', 'failed', true],
    ['exited 1 for lack of memory', [START, end(1)], job('out-of-memory'), 'out-of-memory', true],
    ['told to stop, cause not yet known', [START, end(0, 'stopped')], job('running'), 'completing', false],
    ['exited 0 at its time limit', [START, end(0, 'stopped')], job('timeout'), 'timeout', true],
    ['told to stop, with no accounting', [START, end(0, 'stopped')], 'forgotten', 'unknown', true],
    ['cancelled from Jobdeck', [START, end(143, 'stopped'), 'cancelled:149'], 'forgotten', 'cancelled', true],
    ['gone without an end', [START], 'forgotten', 'unknown', true],
    ['with an end still being written', [START, 'status.tsv:end\t150\t8_0\t1'], job('running'), 'running', false],
    ['removed before it started', [], 'absent', 'cancelled', true],
    ['gone before it started, with no accounting', [], 'forgotten', 'unknown', true],
    ['requeued after it finished', [START, end(0)], job('pending', { restarts: 1 }), 'pending', false],
    ['finished in its grace', [START, end(0), FINISHED], job('preempted'), 'completed', true],
    ['failed in its grace', [START, end(3), FINISHED], job('preempted'), 'failed', true],
    ['exited 0 as it was preempted', [START, end(0)], job('preempted'), 'preempted', true],
    [
      'requeued unasked as it finished',
      [START, end(0), FINISHED],
      job('pending', { restarts: 1, submittedAt: 151 }),
      'completed',
      true,
    ],
    [
      'requeued by hand later',
      [START, end(0), FINISHED],
      job('pending', { restarts: 1, submittedAt: 200 }),
      'pending',
      false,
    ],
    ['exited 0 after a kill for memory', [START, end(0, 'memory')], job('running'), 'out-of-memory', true],
    [
      'running again since the last poll',
      [START, end(3), 'status.tsv:start\t200\t8_0\t1\tn2'],
      job('failed', { endedAt: 150 }),
      'running',
      false,
    ],
  ])('%s', (_, lines, view, state, ended) => {
    expect(statusOf(record(...lines), view)).toMatchObject({ state, ended });
  });
});

describe('the board after a poll', () => {
  const after = (previous, recorded, now = 1000) => [
    ...reconcile(new Map([[previous.id, previous]]), new Map(), recorded, now).values(),
  ];

  test('leaving the queue is not success', () => {
    expect(after(job('running'), null)).toMatchObject([
      { state: 'unknown', ended: true, reason: 'Ended, result unknown' },
    ]);
    expect(after(job('running'), [job('running')])).toMatchObject([{ state: 'unknown' }]);
    expect(after(job('running'), [job('timeout', { endedAt: 990 })])).toMatchObject([{ state: 'timeout' }]);
  });

  test('an array that was cancelled task by task is not listed twice', () => {
    const task = job('held', { arrayId: '8', attempts: 0 });
    const board = reconcile(new Map([[task.id, task]]), new Map([['8', job('cancelled', { id: '8' })]]), [], 1000);
    expect([...board.values()]).toMatchObject([{ id: '8_0', state: 'cancelled' }]);
  });

  test('an ended job stays for a day', () => {
    expect(after(job('failed', { endedAt: 1000 }), [], 80_000)).toMatchObject([{ state: 'failed' }]);
    expect(after(job('failed', { endedAt: 1000 }), [], 90_000)).toEqual([]);
  });
});

test('an array folds into one row, which runs if any task runs', () => {
  const task = (index, state, nodes = []) =>
    job(state, { id: `8_${index}`, arrayId: '8', arrayIndex: String(index), nodes });
  const rows = foldArrays([
    task(0, 'failed', ['b']),
    job('held', { id: '9' }),
    task(1, 'running', ['a']),
    task(2, 'pending'),
  ]);
  expect(rows.map((row) => row.job)).toMatchObject([
    { id: '8', state: 'running', tasks: 3, nodes: ['a', 'b'], arrayIndex: null, ended: false },
    { id: '9', tasks: 1 },
  ]);
});

test('calls made during a poll share one further poll', async () => {
  let runs = 0;
  const poll = singleFlight(async () => void (runs += 1));
  await Promise.all([poll(), poll(), poll(), poll()]);
  expect(runs).toBe(2);
});

test('a job that Slurm calls preempted has the outcome of its run only if that is of the same attempt', () => {
  const run = { jobId: '8_0', ended: true, state: 'completed', reason: null, exitCode: 0, endedAt: 150 };
  const jobs = [100, 200].map((startedAt) => job('preempted', { startedAt }));
  expect(withRecordedResults(jobs, [{ id: 'a', runs: [run], arrays: [] }])).toMatchObject([
    { state: 'completed', exitCode: 0 },
    { state: 'preempted', exitCode: null },
  ]);
});
