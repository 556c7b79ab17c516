import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { freePort } from '../lab/sshd';
import { Cli } from '../support/cli';
import { scratch, writeIn } from '../support/fixtures';

test('clusters are added, listed and removed', async () => {
  const cli = new Cli(scratch());
  await cli.json('cluster', 'add', 'My Site', '--ssh', 'ada@login:2200', '--root', '$SCRATCH/x', '--poll', '0');
  expect(await cli.json('cluster', 'list')).toMatchObject([
    { name: 'local' },
    { name: 'My Site', ssh: { host: 'ada@login:2200' }, root: '$SCRATCH/x', pollSeconds: 0 },
  ]);
  expect((await cli.run('cluster', 'list')).stdout).toMatch(/^My Site +ada@login:2200 +detected +manual/m);
  const ofOthers = ['local-0123abcd.json', 'my-site-2-0123abcd.json', 'my-site-0123abcd-0123abcd.json'];
  for (const folder of ['history', 'cache']) mkdirSync(`${cli.home}/${folder}`, { recursive: true });
  for (const name of ['my-site-0123abcd.json', 'my-site-ffffffff.recent.json', ...ofOthers])
    writeIn(`${cli.home}/history`, name, '{}');
  writeIn(`${cli.home}/cache`, 'jobs-my-site.json', '{}');
  await cli.json('cluster', 'remove', 'My Site');
  expect(readdirSync(`${cli.home}/history`).sort()).toEqual(ofOthers.sort());
  expect(readdirSync(`${cli.home}/cache`)).not.toContain('jobs-my-site.json');
  expect(await cli.json('cluster', 'list')).toHaveLength(1);
});

test.each([
  [['jobs'], /Name the cluster with -c/],
  [['jbos'], /unknown command/],
  [['jobs', '-c', 'locl'], /no cluster "locl"[^]*Did you mean "local"/],
  [['jobs', '-c', 'local', '--since', 'lately'], /span such as/],
  [['jobs', '-c', 'local', '-p', 'hots'], /no property "hots"[^]*host/],
  [['cancel', '-c', 'local', '1;id'], /must be a job id/],
  [['cluster', 'add', 'a', '--ssh', '-oProxyCommand=id'], /The host must be/],
  [['cluster', 'add', 'local', '--ssh', 'a'], /already a cluster named "local"/],
  [['cluster', 'remove', 'local'], /cannot be removed/],
  [['sweep', 'plan', 'missing.yaml', '-c', 'local'], /missing.yaml cannot be read: it does not exist/],
  [['sweep', 'status', '../profiles'], /not the id of a sweep/],
  [['sweep', 'wait', 'nothing-123456'], /no sweep "nothing-123456"/],
])('jobdeck %j is wrong input', async (args, message) => {
  const { status, stdout, stderr } = await new Cli(scratch()).run(...args, '--json');
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a malformed sweep file is named with its line and field, and nothing is submitted', async () => {
  const cli = new Cli(scratch());
  const file = writeIn(
    cli.home,
    'bad.yaml',
    'name: a\nscript: echo {n}\nparameters:\n  n:\n    from: 1\n    to: ten\n',
  );
  expect(await cli.run('sweep', 'submit', file, '-c', 'local')).toMatchObject({
    status: 2,
    stderr: `jobdeck: ${file}, line 6: parameters.n.to must be a number, not "ten".\n`,
  });
  expect(await cli.json('sweep', 'list')).toEqual([]);
});

test('a damaged profiles file is named and kept, and this computer still works', async () => {
  const cli = new Cli(scratch());
  const file = writeIn(cli.home, 'profiles.json', '{"version": 1, "prof');
  for (const args of [
    ['cluster', 'list'],
    ['cluster', 'add', 'a', '--ssh', 'a'],
    ['jobs', '-c', 'lab'],
  ]) {
    expect(await cli.run(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining(`${file} is damaged`) });
  }
  expect(readFileSync(file, 'utf8')).toBe('{"version": 1, "prof');
  expect(await cli.json('jobs', '-c', 'local')).toEqual([]);
});

describe('the browser host', () => {
  async function serve(env = {}, ...args: string[]) {
    const server = await new Cli(scratch(), env).serve(...args);
    onTestFinished(async () => void (await server.stop()));
    return server;
  }
  const statusOf = (url: string, headers = {}) =>
    new Promise((resolve, reject) =>
      request(url, { headers }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(),
    );
  const callOver = (url: string, headers = {}) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`${url.replace('http', 'ws')}socket`, { headers });
      socket.on('open', () => socket.send(JSON.stringify({ id: 1, name: 'listClusters', input: {} })));
      socket.on('message', (data) => resolve(JSON.parse(String(data)).reply.value.clusters[0].id));
      socket.on('error', (error) => resolve(error.message));
    });

  test('serves only requests with its token, its own origin and a loopback host', async () => {
    const port = await freePort();
    const { url } = await serve({}, 'serve', '--port', String(port));
    const { origin } = new URL(url);
    expect(origin).toBe(`http://127.0.0.1:${port}`);
    expect([await statusOf(url), await callOver(url, { origin })]).toEqual([200, 'local']);
    const refused: [string, object][] = [
      [`${origin}/`, {}],
      [`${origin}/${'0'.repeat(48)}/`, {}],
      [url, { origin: 'http://site.example' }],
      [url, { host: `site.example:${port}` }],
    ];
    for (const [address, headers] of refused) {
      expect([await statusOf(address, headers), await callOver(address, headers)]).toEqual([
        403,
        'Unexpected server response: 403',
      ]);
    }
    expect(await statusOf(`${url}assets/..%2f..%2fcli.js`)).toBe(404);
    expect(await new Cli(scratch()).run('serve', '--port', String(port))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('is in use'),
    });
  });

  test.runIf(process.platform === 'linux').each([
    ['there is no display', { DISPLAY: '', WAYLAND_DISPLAY: '' }, /^There is no display/],
    [
      'Electron cannot be had',
      { DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: '/no/electron', PATH: '/no/opener' },
      /^Electron is not installed/,
    ],
  ])('takes over when %s, and says so in one line', async (_, env, reason) => {
    const { url, seen } = await serve(env);
    expect(await statusOf(url)).toBe(200);
    expect(seen.stderr.trim().split('\n')).toEqual([expect.stringMatching(reason)]);
  });
});

test('profiles go to another computer, where a taken name gets a number and a second import adds nothing', async () => {
  const [first, second] = [new Cli(scratch(), { HOME: '/home/ada' }), new Cli(scratch())];
  await first.json(
    'cluster',
    'add',
    'hpc',
    '--ssh',
    'login',
    '--jump',
    'gate',
    '--identity',
    '/home/ada/.ssh/hpc',
    '--transport',
    'openssh',
  );
  await second.json('cluster', 'add', 'hpc', '--ssh', 'another');
  const { stdout } = await first.run('cluster', 'export');
  // As PowerShell would have saved it.
  const file = writeIn(second.home, 'passed-on.json', Buffer.from(`\uFEFF${stdout}`, 'utf16le'));
  expect(await second.json('cluster', 'import', file)).toMatchObject([
    { name: 'hpc 2', ssh: { host: 'login', jump: 'gate', identityFile: '~/.ssh/hpc', transport: 'openssh' } },
  ]);
  expect(await second.json('cluster', 'import', file)).toEqual([]);
  const newer = writeIn(second.home, 'newer.json', '{"version": 2, "profiles": []}');
  expect(await second.run('cluster', 'import', newer)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('newer Jobdeck'),
  });
});
