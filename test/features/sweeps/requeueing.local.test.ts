import { expect, test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { InProcessCli } from '../../support/in-process-cli';
import { sweepTools } from '../../support/scheduler-suite';

test('a halted run stays explained after the failed one has gone again, and a retry takes it', async () => {
  const cli = new InProcessCli(scratch());
  const { submit, wait, on } = sweepTools({ cli, cluster: 'local' });
  const { id, runs } = await submit({
    script: '[ {index} = 1 ] || [ -e again ] || { touch again; exit 3; }',
    repeats: 2,
    maxConcurrent: 1,
    stopOnFailure: true,
  });
  const halted = { state: 'cancelled', reason: 'Not started, since run 0 failed' };
  expect((await wait(id)).runs).toMatchObject([{ state: 'failed' }, halted]);
  await cli.json('sweep', 'retry', id, '--runs', '0');
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed' }, halted]);
  expect(await on('requeue', runs[0].jobId)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('a retry has replaced it'),
  });
  await cli.json('sweep', 'retry', id);
  expect(await wait(id)).toMatchObject({ status: 0 });
});
