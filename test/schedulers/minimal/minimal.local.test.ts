import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { LocalLink } from '../../../src-main/platform/connection/link';
import { SCHEDULERS } from '../../../src-main/schedulers/registry';
import { scratch } from '../../support/fixtures';
import { InProcessCli } from '../../support/in-process-cli';
import { sweepTools } from '../../support/scheduler-suite';
import { AWAIT_GO } from '../../support/workloads';
import { minimalIn } from './minimal';

async function open() {
  SCHEDULERS.push(minimalIn(scratch()));
  onTestFinished(() => void SCHEDULERS.pop());
  const cli = Object.assign(new InProcessCli(scratch()), { openLink: () => new LocalLink() });
  await cli.json('cluster', 'add', 'tiny', '--ssh', 'head', '--scheduler', 'minimal', '--root', scratch());
  return { cli, ...sweepTools({ cli, cluster: 'tiny' }) };
}

test('a scheduler that only registers itself runs a sweep, a job for each run, and its retry', async () => {
  const { cli, submit, wait, jobs, logOf } = await open();
  const order = `${scratch()}/order`;
  const { id, runs } = await submit({
    script:
      'echo start >>"$ORDER"; echo square=$(({n} * {n})); sleep 0.3; echo end >>"$ORDER"; [ {n} != 2 ] || ! mkdir once',
    parameters: { n: [1, 2, 3] },
    env: { ORDER: order },
    maxConcurrent: 1,
  });
  expect(runs.map(({ jobId }) => jobId)).toEqual(['12.head', '13.head', '14.head']);
  expect((await wait(id)).runs.map(({ state }) => state)).toEqual(['completed', 'failed', 'completed']);
  expect(readFileSync(order, 'utf8')).toBe('start\nend\n'.repeat(3));
  expect(await logOf('14.head')).toBe('square=9\n');
  expect(await jobs('--job', '12.head')).toMatchObject([{ id: '12.head', arrayId: null }]);

  await cli.json('sweep', 'retry', id);
  expect((await wait(id)).runs[1]).toMatchObject({ state: 'completed', jobId: '15.head', attempts: 2 });
  expect((await cli.run('sweep', 'results', id, '--csv')).stdout).toMatch(/square.*\n.*,1\b.*\n.*,4\b.*\n.*,9\b/);
});

test('its jobs are cancelled by their own ids, and it is not given those of another scheduler', async () => {
  const { submit, until, on } = await open();
  const { id } = await submit({ script: AWAIT_GO });
  await until(id, ['running']);
  expect(await on('cancel', '12_1')).toMatchObject({ status: 2, stderr: expect.stringMatching(/not a job id/) });
  expect(await on('cancel', '12.head')).toMatchObject({ status: 0 });
  await until(id, ['cancelled']);
});
