import { expect, test } from 'vitest';
import { freePort, PASSWORD } from '../lab/sshd';
import { Cli } from '../support/cli';
import { scratch } from '../support/fixtures';
import { CLI } from '../support/paths';
import { newSshd, PASSWORDS_ONLY } from '../support/ssh-harness';

async function saved(host: string, ...options: string[]) {
  const cli = new Cli(scratch());
  await cli.json('cluster', 'add', 'box', '--ssh', host, ...options);
  return cli;
}

test.each(['ssh2', 'openssh'])('names a port that refuses, and a missing key file, over %s', async (transport) => {
  const host = `127.0.0.1:${await freePort()}`;
  const { status, stdout, stderr } = await (await saved(host, '--transport', transport)).run('cluster', 'check', 'box');
  expect([status, stdout, stderr]).toEqual([
    1,
    expect.stringMatching(/Reached +FAILED/),
    expect.stringMatching(/refused the connection/),
  ]);
  expect((await (await saved(host, '--identity', '/no/key')).run('jobs', '-c', 'box')).stderr).toMatch(
    /\/no\/key does not exist/,
  );
});

test('names a missing scheduler', async () => {
  const sshd = await newSshd().start();
  // This machine has Slurm, so the login gets a PATH without it.
  const tools = ['sh', 'timeout', 'cat', 'mktemp', 'mkdir', 'rm']
    .map((name) => `ln -s "$(command -v ${name})" bin/`)
    .join('; ');
  const cli = await saved('box', '--ssh-config', sshd.clientConfig(), '--setup', `mkdir bin; ${tools}; PATH=$PWD/bin`);
  const { status, stdout, stderr } = await cli.run('cluster', 'check', 'box');
  expect([status, stdout, stderr]).toEqual([
    1,
    expect.stringMatching(/Signed in +ok[^]*Scheduler +FAILED/),
    expect.stringMatching(/No scheduler was found/),
  ]);
});

test.each(['ssh2', 'openssh'])(
  'asks on a terminal without showing the password, and fails without one, over %s',
  async (transport) => {
    const sshd = newSshd();
    sshd.write('known_hosts', '');
    await sshd.start(PASSWORDS_ONLY);
    const cli = await saved(
      'box',
      '--ssh-config',
      sshd.clientConfig(),
      '--scheduler',
      'pool',
      '--transport',
      transport,
    );
    const refused = await cli.run('jobs', '-c', 'box');
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('no terminal') });
    expect(refused.stderr).toContain(sshd.fingerprint());

    const terminal = cli.startOnTerminal(`${process.execPath} ${CLI} jobs -c box`);
    for (const [prompt, answer] of [
      ['(yes/no)', 'yes'],
      ['assword:', PASSWORD],
    ]) {
      await expect.poll(() => terminal.seen.stdout).toContain(prompt);
      terminal.child.stdin.write(`${answer}\r`);
    }
    const { status, stdout } = await terminal.done;
    expect([status, stdout]).toEqual([0, expect.stringContaining('No jobs.')]);
    expect(stdout).not.toContain(PASSWORD);
  },
);
