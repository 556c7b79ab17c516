import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import type { Profile } from '../../../src-main/contract/clusters';
import {
  attemptIn,
  entryOf,
  foldHistory,
  jobsCsv,
  jobsSince,
  mergeInto,
  mergeJob,
  packHistory,
  unpackHistory,
  weeksOf,
} from '../../../src-main/contract/history';
import { makeJob, type Job } from '../../../src-main/contract/jobs';
import { epochSeconds } from '../../../src-main/contract/common';
import { ClusterHistory } from '../../../src-main/features/jobs/history/cluster-history';
import { historyPath, HistoryStore, noRecords } from '../../../src-main/features/jobs/history/history-store';
import { jobsIn, parseListing } from '../../../src-main/schedulers/pool/listing';
import type { Scheduler } from '../../../src-main/schedulers/scheduler';
import { ticksBetween } from '../../../src-renderer/screens/history/dates';
import { barAt, barsOf, layOut } from '../../../src-renderer/screens/history/timeline-layout';
import { scratch } from '../../support/fixtures';
import { monthsOfJobs, ran } from '../../support/past-jobs';

const DAY = 86400;
const NOW = epochSeconds();
const byId = (jobs: Job[]) => mergeInto(new Map(), jobs);
const running = (job: Job): Job => ({ ...job, state: 'running', ended: false, endedAt: null });

describe('merging reports', () => {
  const first = ran('7', 1000, 600, { state: 'pending', schedulerState: 'REQUEUED' });
  const second = ran('7', 2000, 1500);

  test('attempts from two windows of time make one job, in any order and however often', () => {
    const job = mergeJob(first, second);
    expect(entryOf(job)).toMatchObject({ job: { state: 'completed', restarts: 1 }, attempts: 2, totalSeconds: 2100 });
    expect([mergeJob(second, first), mergeJob(job, first), mergeJob(job, second)]).toEqual([job, job, job]);
  });

  test('an attempt that was only seen running counts until accounting has its end', () => {
    const seen = mergeJob(running(ran('7', 1000, 540)), { ...second, attempts: 2, restarts: 1 });
    expect(seen.earlierAttempts).toMatchObject([{ state: 'pending', elapsedSeconds: 540, endedAt: null }]);
    expect(mergeJob(seen, mergeJob(first, second)).earlierAttempts).toEqual([attemptIn(first)]);
  });

  test('a result outlasts older news, and keeps what only the queue knew', () => {
    const queued = { ...running(second), command: 'job.sh', fields: { WorkDir: '/w' } };
    const lost = { ...second, state: 'unknown' } as const;
    expect(byId([second, queued, lost]).get('7')).toEqual({ ...second, command: 'job.sh', fields: { WorkDir: '/w' } });
  });

  test('an id that is used again is no further attempt', () => {
    expect(mergeJob(ran('7', 0, 5, { name: 'old' }), second)).toEqual(second);
  });

  test('jobs that took over from each other under new ids are one entry', () => {
    const chain = [
      ran('1', 0, 600, { arrayId: '1', state: 'preempted' }),
      ran('2', 700, 600, { arrayId: '1', state: 'preempted', resubmitOf: '1', attempts: 2 }),
      ran('3', 1400, 900, { arrayId: '1', resubmitOf: '2', attempts: 2 }),
    ];
    expect(foldHistory(jobsSince(byId(chain), 0))).toMatchObject([
      { job: { id: '3', state: 'completed', tasks: 1 }, attempts: 3, totalSeconds: 2100 },
    ]);
  });

  test('a plain machine has every attempt in its journal', () => {
    const journal = ['start 100', 'requeue 700', 'start 800', 'end 810 3 exited', 'requeue 900', 'start 901'];
    const lines = ['now 1000 1 pc', 'arrays/1/spec:tasks=1', ...journal.map((line) => `arrays/1/journal:0 ${line}`)];
    expect(jobsIn(parseListing(lines.join('\n')))[0].earlierAttempts).toMatchObject([
      { state: 'pending', elapsedSeconds: 600 },
      { state: 'failed', startedAt: 800, endedAt: 810 },
    ]);
  });
});

test('hours count every attempt, are split at the border of a week, and leave out what is before the span', () => {
  const monday = new Date(2026, 5, 15).getTime() / 1000;
  const earlierAttempts = [ran('1', monday - 3 * DAY - 3600, 7200)];
  const jobs = [
    ran('1', monday - 3600, 4 * 3600, { cpus: 8, gpus: 2, earlierAttempts }),
    ran('2', monday - 3600, 3600),
  ];
  expect(weeksOf(jobs, monday - 3 * DAY, monday + 8 * DAY)).toEqual([
    { start: monday - 7 * DAY, attempts: 3, coreHours: 17, gpuHours: 4 },
    { start: monday, attempts: 1, coreHours: 24, gpuHours: 6 },
    { start: monday + 7 * DAY, attempts: 0, coreHours: 0, gpuHours: 0 },
  ]);
});

test.each(['=1+1', '@SUM(A1)', '\x1b[0m=1+1'])('the name %j is no formula in CSV', (name) => {
  expect(jobsCsv([ran('1', 0, 60, { name })]).split('\n')[1]).toMatch(/^1,'[=@].*,completed,/);
});

test('a packed job comes back whole', () => {
  const jobs = [
    makeJob({ id: '1', name: '', state: 'cancelled' }),
    ran('2_0', 5, 0, {
      ...{ name: 'a\nb', state: 'failed', exitCode: 3, arrayId: '2', arrayIndex: '0', nodes: ['a', 'b'], gpus: 2 },
      ...{ gpuModels: ['A100,80GB'], fields: { StdOut: '/o' }, events: [{ at: 1, type: 'T', description: 'd' }] },
      earlierAttempts: [attemptIn(ran('2_0', 1, 2))],
    }),
  ];
  expect(unpackHistory(JSON.parse(JSON.stringify(packHistory(jobs))))).toEqual(jobs);
});

describe('the store', () => {
  const news = (jobs: Job[]) => ({ ...noRecords(), jobs: byId(jobs) });

  test('two writers lose nothing while jobs move to the large file, and then the oldest make room', async () => {
    const path = `${scratch()}/h`;
    const stores = [0, 1].map(() => new HistoryStore(path, { jobs: 30, recentJobs: 3 }));
    const add = async (store: HistoryStore, first: number) => {
      for (let id = first; id < first + 12; id += 1) await store.add(news([ran(`${id}`, id, 1)]));
    };
    await Promise.all([add(stores[0], 100), add(stores[1], 200)]);
    expect((await stores[0].read()).jobs.size).toBe(24);
    await add(stores[1], 300);
    const { jobs, droppedUpTo } = await stores[0].read();
    expect([jobs.has('100'), jobs.has('200'), jobs.has('311'), droppedUpTo > 100]).toEqual([false, true, true, true]);
  });

  test('100,000 jobs take under 150 bytes each, and one more does not rewrite them', async () => {
    const path = `${scratch()}/h`;
    const [store, jobs] = [new HistoryStore(path), monthsOfJobs(NOW, 365, 340)];
    await store.add(news(jobs));
    const before = statSync(`${path}.json`);
    await store.add(news([ran('1', NOW, 1)]));
    expect(jobs.length).toBeGreaterThan(100_000);
    expect(before.size / jobs.length).toBeLessThan(150);
    expect([statSync(`${path}.json`).ino, (await store.read()).jobs.size]).toEqual([before.ino, jobs.length + 1]);
  });

  test('a profile that is pointed at another host has other files', () => {
    const pathFor = (host: string) => historyPath('/home', { id: 'lab', ssh: { host } } as Profile);
    expect(pathFor('a')).not.toBe(pathFor('b'));
  });
});

describe('catching up', () => {
  function open(path = `${scratch()}/h`) {
    const scheduler = { history: vi.fn<Scheduler['history']>(async () => []), queue: vi.fn(async () => [] as Job[]) };
    const history = new ClusterHistory(new HistoryStore(path));
    const fetch = (days: number) => history.fetch(scheduler as unknown as Scheduler, days * DAY);
    const daysAsked = () =>
      scheduler.history.mock.calls.splice(0).map(([, ...ends]) => ends.map((end = 0) => Math.round(end / DAY)));
    return { path, scheduler, history, fetch, daysAsked };
  }

  test('a longer span asks only for what is not covered, and what failed is asked again', async () => {
    const { path, fetch, daysAsked } = open();
    await fetch(7);
    expect(daysAsked()).toEqual([[7, 0]]);
    const later = open(path);
    later.scheduler.history.mockResolvedValueOnce([]).mockRejectedValueOnce(new Error('down'));
    expect((await later.fetch(30)).problem?.message).toBe('down');
    await later.fetch(30);
    await later.fetch(14);
    expect(later.daysAsked().join(' ')).toBe('0,0 30,7 0,0 30,7 0,0');
  });

  test('waiting jobs are not saved', async () => {
    const { path, history } = open();
    history.note([makeJob({ id: '1', name: 'a', state: 'pending' })]);
    await history.save();
    expect(existsSync(`${path}.recent.json`)).toBe(false);
  });

  test('a job that was last seen running is looked up, and without a record has an unknown result', async () => {
    const { history, scheduler, fetch } = open();
    const jobs = ['1', '2', '3'].map((id) => ran(id, NOW - 20 * DAY, 60));
    history.note(jobs.map(running));
    scheduler.history.mockImplementation(async (selection) => ('ids' in selection ? [jobs[0]] : []));
    scheduler.queue.mockResolvedValue([running(jobs[1])]);
    await fetch(7);
    const states = [...(await history.read()).records.jobs.values()].map(({ state }) => state);
    expect(states).toEqual(['completed', 'running', 'unknown']);
  });

  test('a damaged file is reported and left, and the scheduler still gives its jobs', async () => {
    const { path, scheduler, fetch } = open();
    writeFileSync(`${path}.recent.json`, '{"version":1,"jobs":');
    scheduler.history.mockResolvedValue([ran('1', NOW - 60, 5)]);
    const { records, problem } = await fetch(7);
    expect([records.jobs.size, problem?.message]).toEqual([1, expect.stringContaining('is damaged')]);
    expect(readFileSync(`${path}.recent.json`, 'utf8')).toBe('{"version":1,"jobs":');
  });
});

describe('the timeline', () => {
  const range = { from: 0, to: 1000 };

  test('attempts at one time get a lane each, and a later one the lowest again', () => {
    const again = ran('1', 600, 100, { earlierAttempts: [ran('1', 0, 300)] });
    const layout = layOut(barsOf([again, ran('2', 100, 300)]), range, 1000, 100);
    expect(layout.bars.map(({ job, x, y }) => `${job.id} ${x} ${y}`)).toEqual(['1 0 82', '2 100 62', '1 600 82']);
    expect([barAt(layout, 200, 70)?.job.id, barAt(layout, 500, 90)]).toEqual(['2', null]);
  });

  test('a crowd stays on the canvas, and its one failure can be picked', () => {
    const jobs = Array.from({ length: 5000 }, (_, id) => ran(`${id}`, 0, 9, id === 77 ? { state: 'failed' } : {}));
    const layout = layOut(barsOf(jobs), range, 1000, 100);
    expect(layout.bars.filter(({ y }) => y >= 0 && y < 100)).toHaveLength(5000);
    expect(barAt(layout, 4, layout.bars[77].y + 1)?.job.id).toBe('77');
  });

  test('a large array keeps to a few lanes, so that other jobs stay readable', () => {
    const tasks = Array.from({ length: 500 }, (_, task) => ran(`1_${task}`, 0, 100, { arrayId: '1' }));
    const { bars, barHeight } = layOut(barsOf([...tasks, ran('2', 50, 500)]), range, 1000, 100);
    expect([new Set(bars.map(({ y }) => y)).size, barHeight]).toEqual([9, 9]);
  });

  test.each([20, 3600, 7 * DAY, 90 * DAY, 365 * DAY])('%d seconds get a few ticks', (seconds) => {
    const labels = ticksBetween(NOW - seconds, NOW, 10).map(({ label }) => label);
    expect([labels.length >= 3, labels.length <= 11, new Set(labels).size]).toEqual([true, true, labels.length]);
  });
});
