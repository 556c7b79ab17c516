import { expect, test } from 'vitest';
import { Cli } from '../../support/cli';
import { openApp, writeIn } from '../../support/fixtures';
import { openPool } from '../../support/pool-harness';
import { openTerminal, run } from '../../support/terminals';

test('a terminal opens on a worker and in a job there, whose port and shell are reached through the head', async () => {
  const { cli, lab, submit, logged, started } = await openPool([0, 1], { shared: false, accounts: ['bash', 'tcsh'] });
  const { runs } = await submit({
    script: logged('export STAGE=ready; echo hello >page; python3 -m http.server -b 127.0.0.1 8123'),
  });
  const address = { cluster: 'lab', job: runs[0].jobId };
  await started(1);
  const opened = await openApp({ home: cli.home });
  const onWorker = await openTerminal(opened, { cluster: 'lab', worker: 'w2' });
  await onWorker.type('pwd\r');
  await onWorker.shows(`${lab.workers[1].path('tcsh')}\n`);

  const { localPort } = await opened.api.forwardPort({ ...address, port: 8123 });
  await expect
    .poll(() => fetch(`http://127.0.0.1:${localPort}/page`).then((reply) => reply.text(), String))
    .toBe('hello\n');
  const inJob = await openTerminal(opened, address);
  await inJob.type('echo "[$STAGE $JOBDECK_POOL_WORKER]"; cat page\r');
  await inJob.shows('[ready w2]\nhello');
  const { host, text } = await new Cli(cli.home).json('ssh-config', '-c', 'lab', address.job);
  expect((await run('ssh', ['-F', writeIn(cli.home, 'config', text), host, 'echo $JOBDECK_POOL_JOB'])).stdout).toBe(
    '1_0\n',
  );
  const ours = /^\S*\/tcsh |^sh -c modes=/m;
  expect(lab.workers[1].commands()).toMatch(ours);
  await opened.app.close();
  await expect.poll(() => lab.workers[1].commands()).not.toMatch(ours);
});
