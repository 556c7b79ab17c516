import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LocalShell } from '../../../src-main/platform/connection/local-shell';
import { quote } from '../../../src-main/platform/connection/quote';
import { untilLogged } from '../../support/counting';
import { openApp, scratch, writeIn } from '../../support/fixtures';
import { InProcessCli } from '../../support/in-process-cli';
import { CLI } from '../../support/paths';
import { sweepTools } from '../../support/scheduler-suite';
import { AWAIT_GO } from '../../support/workloads';
import { open } from '../../support/this-computer';

const TWO_ARRAYS = { script: AWAIT_GO, parameters: { minutes: [5, 6] }, repeats: 2, resources: { time: '{minutes}' } };

test('Ctrl-C says how to go on, the list has true counts, and the same submit offers to resume', async () => {
  const { cli, file, jobs } = await open();
  // A chmod that waits holds up the second array.
  const tools = scratch();
  const slow = `#!/bin/sh\ncase $PWD in */submissions/1) : >${quote(tools)}/reached; until [ -e ${quote(tools)}/go ]; do sleep 0.1; done ;; esac\nexec /bin/chmod "$@"`;
  writeIn(tools, 'chmod', slow, 0o755);
  const path = file(TWO_ARRAYS);
  vi.stubEnv('PATH', `${tools}:${process.env.PATH}`);
  const { child, done } = cli.start('sweep', 'submit', path, '-c', 'local');
  vi.unstubAllEnvs();
  await expect.poll(() => existsSync(`${tools}/reached`), { interval: 50 }).toBe(true);
  child.kill('SIGINT');
  const { status, stderr } = await done;
  const [{ id, counts }] = await cli.json('sweep', 'list');
  expect([status, stderr, counts.unsent]).toEqual([130, expect.stringContaining(`jobdeck sweep resume ${id}`), 2]);
  writeIn(tools, 'go', '');

  expect(await cli.run('sweep', 'submit', path, '-c', 'local')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(new RegExp(`submitted as ${id}.*--again`, 's')),
  });
  const terminal = cli.startOnTerminal(`${process.execPath} ${CLI} sweep submit ${quote(path)} -c local`);
  await expect.poll(() => terminal.seen.stdout).toContain('r: resume it');
  terminal.child.stdin.write('r\r');
  expect((await terminal.done).status).toBe(0);
  expect(await cli.json('sweep', 'list')).toMatchObject([{ id, counts: { unsent: 0 } }]);
  expect(await jobs('--expand')).toHaveLength(4);
  expect((await cli.json('sweep', 'submit', path, '-c', 'local')).id).not.toBe(id);
});

test('the folder of a submission that was killed while it sent its files is listed, and deleted or resumed', async () => {
  const { cli } = await open();
  const [root, ...survivors] = [scratch(), scratch(), scratch()];
  const { api } = await openApp({ home: cli.home });
  const run = LocalShell.prototype.run;
  onTestFinished(() => void vi.restoreAllMocks());
  const files = [writeIn(scratch(), 'input.txt', 'data')];
  await new Promise((killed) => {
    vi.spyOn(LocalShell.prototype, 'run').mockImplementation(function (command) {
      if (!command.label.startsWith('Uploading')) return run.call(this, command);
      // What a killed process has saved so far is all that the next one finds.
      for (const home of survivors)
        cpSync(`${cli.home}/sweeps`, `${home}/sweeps`, { recursive: true, filter: (path) => !path.endsWith('.lock') });
      killed(null);
      return new Promise(() => {});
    });
    void api.submitSweep({ cluster: 'local', definition: { name: 'killed', script: 'cat input.txt', files, root } });
  });
  vi.restoreAllMocks();

  const [one, other] = survivors.map((home) => new InProcessCli(home));
  const [{ id, directory, holdup }] = await one.json('sweep', 'list');
  expect([holdup.kind, existsSync(directory)]).toEqual(['interrupted', true]);
  await one.json('sweep', 'delete', id, '--yes');
  expect([await one.json('sweep', 'list'), readdirSync(root)]).toEqual([[], []]);
  await other.json('sweep', 'resume', id);
  expect((await sweepTools({ cli: other, cluster: 'local' }).wait(id)).status).toBe(0);
});

test('a sweep whose folder is gone can be cancelled', async () => {
  const { cli, submit, jobs } = await open(undefined, 1);
  const { id, directory, runs } = await submit({ script: 'echo up; sleep 99', repeats: 2, telemetry: false });
  await untilLogged(runs[0], 'up');
  rmSync(directory, { recursive: true });
  expect(await cli.json('sweep', 'cancel', id)).toMatchObject({ active: false, counts: { cancelled: 2 } });
  await expect.poll(() => jobs()).toEqual([]);
});
