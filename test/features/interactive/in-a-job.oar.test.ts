import { expect, onTestFinished, test } from 'vitest';
import { onOar } from '../../lab/oar';
import { placeOarsh } from '../../lab/oarsh';
import { Cli } from '../../support/cli';
import { openApp, writeIn } from '../../support/fixtures';
import { openOar } from '../../support/oar-profile';

test('oarsh leads into an interactive job and to its page, and says why where it cannot', async () => {
  const { cli } = await openOar();
  const script = writeIn(
    cli.home,
    'serve.sh',
    'cd {run_dir}; echo hello >index.html; python3 -m http.server -b 127.0.0.1 {port}',
  );
  const { id, jobId } = await cli.json('interactive', 'start', script, '-c', 'lab', '--setup', 'export STAGE=ready');
  const inJob = () => new Cli(cli.home).run('interactive', 'open', id, '--', 'echo "$OAR_JOB_ID $STAGE"');
  const { folder, remove } = placeOarsh();
  onTestFinished(remove);
  onOar(`touch ${folder}/refuse`);
  expect(await inJob()).toMatchObject({ status: 1, stderr: expect.stringContaining('oarsh') });

  onOar(`rm ${folder}/refuse`);
  expect(await inJob()).toMatchObject({ status: 0, stdout: `${jobId} ready\n` });
  const { api } = await openApp({ home: cli.home });
  expect(await (await fetch(await api.openInteractive({ id }))).text()).toBe('hello\n');
});
