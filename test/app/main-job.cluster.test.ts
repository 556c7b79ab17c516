import { expect, test } from 'vitest';
import { onLab, restartSoon } from '../lab/slurm';
import { Cli } from '../support/cli';
import { counter, expectEachNumberOnce, fileOf, letFinish, untilLogged } from '../support/counting';
import { sweepTools } from '../support/scheduler-suite';
import { open, preempt } from '../support/preempting';

test('from the built program: a sweep is sent, watched and preempted, and gives its results and curves', async () => {
  const lab = await open();
  const cli = new Cli(lab.cli.home);
  const { submit, wait } = sweepTools({ cli, cluster: 'lab' });
  expect((await cli.json('cluster', 'check', 'lab')).ok).toBe(true);
  const { id, runs } = await submit({
    script: `${counter()}\necho square=$(({n} * {n}))`,
    table: [
      { n: '2', node: 'cpu01' },
      { n: '3', node: 'cpu02' },
    ],
    resources: { partition: 'low', time: '10', extra: '--nodelist={node}' },
    onPreempt: true,
    telemetry: { intervalSeconds: 1 },
  });
  const next = await lab.submit({ script: 'true', after: id });
  await lab.until(id, ['running', 'running']);
  for (const run of runs) await untilLogged(run, 'attempt 1');
  preempt('cpu01');
  restartSoon(runs[0].jobId);
  await untilLogged(runs[0], 'attempt 2');
  runs.forEach(letFinish);

  expect(await wait(id)).toMatchObject({ status: 0, runs: [{ attempts: 2, exitCode: 0 }, { attempts: 1 }] });
  // Slurm has not requeued it for the preemption that is over, nor dropped what waits for it.
  expect((await lab.wait(next.id)).status).toBe(0);
  await expect.poll(() => onLab('squeue --me -h')).toBe('');
  expect(fileOf(runs[0], 'stdout.log')).toBe('attempt 1\nsaved\nattempt 2\nsaved\nsquare=4\n');
  expectEachNumberOnce(runs[0]);
  expect(await lab.jobs('-j', runs[0].jobId)).toMatchObject([{ state: 'completed', exitCode: 0, attempts: 2 }]);
  expect(await cli.json('sweep', 'results', id)).toMatchObject([
    { n: '2', square: 4 },
    { n: '3', square: 9 },
  ]);
  const { streams, marks } = await cli.json('telemetry', '-c', 'lab', '--job', runs[0].jobId);
  expect(marks.map(({ label }) => label)).toEqual(['Preempted', 'Attempt 2']);
  expect(streams[0].metrics.rssBytes.max).toBeGreaterThan(4 * 2 ** 20);
});
