// A saved history of 100,000 jobs in the real window, beside one of 100.
import { writeFileSync } from 'node:fs';
import { epochSeconds } from '../../src-main/contract/common';
import { makeJob } from '../../src-main/contract/jobs';
import { historyPath, HistoryStore, noRecords } from '../../src-main/features/jobs/history/history-store';
import { Cli } from '../support/cli';
import { newFolder, removeFolder } from '../support/scratch';
import { openWindow, untilPainted } from '../support/window';

const SPAN_SECONDS = 28 * 86400;
const STARTS = 5;
const FILTERS = ['train', 'lr1', 'state:failed', '-state:failed node:n1', ''];

/** Half are plain jobs and half are in arrays of 50. Each has a log of its own. */
function pastJob(index: number, count: number) {
  const first = index - (index % 50);
  const isTask = first % 100 === 0;
  const [serial, task] = [1_000_000 + (isTask ? first : index), String(index % 50)];
  const submittedAt = epochSeconds() - Math.round(SPAN_SECONDS * (1 - (isTask ? first : index) / count)) - 86400;
  const [startedAt, elapsedSeconds] = [submittedAt + ((index * 31) % 600), 60 + ((index * 7919) % 7200)];
  const id = isTask ? `${serial}_${task}` : String(serial);
  const state = index % 13 === 0 ? 'failed' : 'completed';
  return makeJob({
    ...{ id, state, submittedAt, startedAt, elapsedSeconds, endedAt: startedAt + elapsedSeconds },
    ...{ user: 'me', partition: 'gpu', account: 'lab', attempts: 1, cpus: 8, gpus: index % 2, timeLimitSeconds: 14400 },
    ...(isTask && { arrayId: String(serial), arrayIndex: task }),
    name: isTask ? `evaluate-${first}` : `train-lr${(index * 7) % 1000}`,
    rawId: String(1_000_000 + index),
    schedulerState: state.toUpperCase(),
    exitCode: Number(state === 'failed'),
    nodes: [`n${index % 200}`],
    fields: { WorkDir: '/home/me/project', StdOut: `/home/me/project/slurm-${id}.out` },
  });
}

async function measure(count: number) {
  const cli = new Cli(newFolder());
  const profile = (await cli.json('cluster', 'list')).find(({ id }) => id === 'local');
  const jobs = new Map(Array.from({ length: count }, (_, index) => pastJob(index, count)).map((job) => [job.id, job]));
  await new HistoryStore(historyPath(cli.home, profile)).add({ ...noRecords(), jobs });
  const times: Record<string, number[]> = {};
  for (let start = 0; start < STARTS; start += 1) {
    writeFileSync(
      `${cli.home}/preferences.json`,
      '{ "version": 1, "route": { "cluster": "local", "screen": "jobs" } }',
    );
    const window = await openWindow(cli);
    const { page } = window;
    try {
      await page.waitForTimeout(3000);
      (times.opening ??= []).push(await untilPainted(page, { click: 'History' }));
      await page.waitForTimeout(2000);
      for (const type of FILTERS) {
        (times[`filter "${type}"`] ??= []).push(await untilPainted(page, { type }));
        await page.waitForTimeout(500);
      }
    } finally {
      await window.close();
    }
  }
  await removeFolder(cli.home);
  return Object.entries(times).map(([action, each]) => [action, Math.round(each.sort((a, b) => a - b)[STARTS >> 1])]);
}

export default async function run() {
  console.log(
    'Milliseconds, the median of 5 starts: under 1,000 to open, and under 100 to filter. The charts follow the table.',
  );
  const [large, small] = [await measure(100_000), await measure(100)];
  console.table(large.map(([action, ms], at) => ({ action, '100,000 jobs': ms, '100 jobs': small[at][1] })));
}
