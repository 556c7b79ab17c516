import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI } from '../../support/paths';
import { Cli } from '../../support/cli';
import { openApp, problemOf, scratch, writeIn } from '../../support/fixtures';
import { openTerminal } from '../../support/terminals';
import { open } from '../../support/this-computer';

const cluster = 'local';

test('an interactive shell has its set-up, and its terminal ends with the job', async () => {
  const { cli } = await open();
  const { id } = await cli.json(
    'interactive',
    'start',
    'shell',
    '-c',
    'local',
    '--setup',
    'sleep 1; export STAGE=ready; cd /usr',
    '--set',
    'time=20m',
  );
  expect(await new Cli(cli.home).run('interactive', 'open', id, '--', 'echo "$STAGE $PWD"')).toMatchObject({
    status: 0,
    stdout: 'ready /usr\n',
  });
  const [{ endsAt, warnsAt }] = await cli.json('interactive', 'list');
  expect([Math.round((endsAt - Date.now() / 1000) / 300), endsAt - warnsAt]).toEqual([4, 300]);
  const terminal = await openTerminal(await openApp({ home: cli.home }), { cluster, interactive: id });
  await cli.json('interactive', 'stop', id);
  await expect.poll(terminal.status).toMatchObject({ state: 'ended' });
});

test("a command of the user's own gets a port, and one that names none is refused", async () => {
  const { cli } = await open();
  const start = (script: string) =>
    cli.run('interactive', 'start', writeIn(cli.home, 'serve.sh', script), '-c', 'local', '--json');
  expect(await start('sleep 5')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('must serve a page on {port}'),
  });
  const server = `require('http').createServer((request, reply) => reply.end(request.url + ' ' + process.env.JOBDECK_TOKEN)).listen({port})`;
  const { id } = JSON.parse((await start(`\ufeff#!${process.execPath}\r\n${server}\r\n`)).stdout);
  const opening = cli.start('interactive', 'open', id);
  await expect.poll(() => opening.seen.stdout).toMatch(/^http/);
  expect(await (await fetch(opening.seen.stdout)).text()).toMatch(/^\/\?token=(\w{48}) \1$/);
  opening.child.kill();
  await cli.json('interactive', 'stop', id);
});

test.for([
  [
    'PATH=/usr/bin:/bin; jupyter-lab() { python3 -c "import jupyterlub"; }',
    'environment is incomplete',
    "No module named 'jupyterlub'",
  ],
  ['command() { false; }', 'JupyterLab is not installed', 'not installed'],
])('a JupyterLab that fails shows its log and the likely cure: %s', async ([setup, message, output]) => {
  const { api } = await openApp();
  const { id } = await api.startInteractive({ cluster, kind: 'jupyter', definition: { setup } });
  const problem = { message: expect.stringContaining(message), output: expect.stringContaining(output) };
  await expect.poll(() => api.listInteractive({ cluster, fresh: true })).toMatchObject([{ state: 'failed', problem }]);
  expect(await problemOf(api.openInteractive({ id }))).toMatchObject(problem);
});

test('"sweep debug" has the command typed on a real terminal, and stops its job afterwards', async () => {
  const { cli, submit, wait } = await open();
  const { id } = await wait((await submit({ script: 'echo "rate is {rate}"', parameters: { rate: [1, 2] } })).id);
  const debugging = cli.startOnTerminal(`${process.execPath} ${CLI} sweep debug ${id} --run 1`);
  await expect.poll(() => debugging.seen.stdout).toContain('script.sh"');
  debugging.child.stdin.write('; exit 4\r');
  expect(await debugging.done).toMatchObject({ status: 4, stdout: expect.stringContaining('rate is 2') });
  await expect.poll(() => cli.json('interactive', 'list')).toMatchObject([{ kind: 'debug', state: 'cancelled' }]);
});

test('a debug job asks before a set-up touches what the run wrote, outlasts its failure, and ends on a signal', async () => {
  const { cli, submit, wait } = await open();
  const workdir = scratch();
  const { id } = await wait(
    (await submit({ workdir, setup: 'rm -f result; [ ! -e seen ] || exit 3', script: 'touch result seen' })).id,
  );
  const debug = ['sweep', 'debug', id, '--run', '0'];
  expect(await cli.run(...debug)).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
  expect(existsSync(`${workdir}/result`)).toBe(true);
  const debugging = cli.start(...debug, '--yes', '--', 'echo inside; exec sleep 200');
  await expect.poll(() => debugging.seen.stdout).toBe('inside\n');
  debugging.child.kill('SIGHUP');
  expect(await debugging.done).toMatchObject({ status: 130, stderr: expect.stringContaining('can overwrite') });
  await expect.poll(() => cli.json('interactive', 'list')).toMatchObject([{ state: 'cancelled' }]);
});

test('wrong input is refused by name', async () => {
  const { on } = await open();
  for (const [args, status, words] of [
    [['shell', '1_0', 'ls'], 2, 'Put -- before the command'],
    [['shell', '99'], 1, 'knows no job 99'],
    [['shell', '--worker', '-oProxyCommand=x'], 2, 'must be an alias'],
    [['forward', '1_0', '70000'], 2, 'at most 65535'],
    [['forward', '1_0', '0'], 2, '1 or more'],
  ] as const)
    expect(await on(args[0], ...args.slice(1))).toMatchObject({ status, stderr: expect.stringContaining(words) });
  const { api } = await openApp();
  expect((await problemOf(api.openAddress({ url: 'file:///etc/passwd' }))).kind).toBe('input');
});
