import { execFileSync, spawn, spawnSync } from 'node:child_process';
import dns from 'node:dns';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { RemoteShell } from '../../../src-main/platform/connection/remote-shell';
import { SignIn } from '../../../src-main/platform/connection/sign-in';
import { LINK_WAITS } from '../../../src-main/platform/connection/ssh-link';
import { needOfOpenSsh } from '../../../src-main/platform/connection/ssh/choose-transport';
import { resolveHost } from '../../../src-main/platform/connection/ssh/host-config';
import { connectWithOneSession } from '../../../src-main/platform/connection/ssh/openssh-transport';
import { directSocket } from '../../../src-main/platform/connection/ssh/sockets';
import { sshSettingsSchema } from '../../../src-main/contract/clusters';
import { SecretStore } from '../../../src-main/platform/storage/secret-store';
import { PASSWORD } from '../../lab/sshd';
import { Cli } from '../../support/cli';
import { problemOf, scratch } from '../../support/fixtures';
import {
  KEY_AND_CODE,
  newAgent,
  newSshd,
  openBoxOver,
  openLinkOver,
  overBothTransports,
  PASSWORDS_ONLY,
} from '../../support/ssh-harness';

overBothTransports(({ openBox, openLink }) => {
  test('a chain of jump hosts, with another user and another way to sign in on each', async () => {
    const [outer, inner, box] = [newSshd(), await newSshd().start(PASSWORDS_ONLY), await newSshd().start()];
    await outer.start([...KEY_AND_CODE, 'MaxSessions 0'], outer.codeRules());
    const blocks = [
      outer.hostBlock('outer', ['User zsh']),
      inner.hostBlock('inner', ['User fish']),
      box.hostBlock('box', ['ProxyJump outer,inner']),
    ];
    const { connect, use, user } = await openBox(box.write('ssh_config', blocks.join('')));
    expect(await problemOf(use())).toMatchObject({ kind: 'sign-in' });
    expect(outer.count(/Postponed keyboard-interactive/)).toBe(0);
    user.answer = ({ title }) => [title.includes('zsh') ? outer.code() : PASSWORD];
    await connect();
    await use();
    expect(user.asked.map(({ title }) => title)).toEqual(['Sign in as zsh@127.0.0.1', 'Sign in as fish@127.0.0.1']);
    expect(box.count(/Accepted publickey for bash/)).toBe(1);
  });

  test('a jump host typed into the profile, and one that forwards nothing', async () => {
    const [gate, closed, box] = [
      await newSshd().start(),
      await newSshd().start(['AllowTcpForwarding no']),
      await newSshd().start(),
    ];
    const config = box.write('ssh_config', gate.hostBlock('gate') + closed.hostBlock('closed') + box.hostBlock('box'));
    await openLink(config, { jump: 'tcsh@gate' }).run(':');
    expect(gate.count(/Accepted publickey for tcsh/)).toBe(1);
    expect(await problemOf(openLink(config, { jump: 'closed' }).run(':'))).toMatchObject({
      kind: 'connection',
      message: expect.stringMatching(/jump host cannot reach|open failed/),
    });
  });

  test('the ssh of a ProxyCommand that is refused is not tried again', async () => {
    const [gate, box] = [await newSshd().start(), await newSshd().start()];
    const gateConfig = gate.clientConfig([`IdentityFile ${gate.newKey('unknown')}`]);
    const { link, run } = openLink(box.clientConfig([`ProxyCommand ssh -q -F ${gateConfig} -W %h:%p box`]));
    expect([(await problemOf(run(':'))).kind, link.status.state]).toEqual(['sign-in', 'needs-sign-in']);
  });

  test('Include, Match, IdentitiesOnly and ProxyCommand apply as in ssh', async () => {
    const [gate, box] = [await newSshd().start(), await newSshd().start()];
    const agent = await newAgent(
      box,
      Array.from({ length: 7 }, (_, number) => box.newKey(`other${number}`)),
    );
    const proxy = `ProxyCommand ssh -F ${gate.clientConfig()} -W %h:%p box`;
    box.write(
      'conf.d/box.conf',
      box.hostBlock('box', [proxy, `IdentityAgent ${agent}`, 'IdentitiesOnly yes', 'RequestTTY force']),
    );
    const config = box.write(
      'ssh_config',
      `Match originalhost box exec true\n  User zsh\nMatch all\nInclude ${box.folder}/conf.d/*\n`,
    );
    expect((await openLink(config).run('id -un')).stdout).toBe('zsh\n');
    expect([gate.count(/Accepted publickey/), box.count(/Failed publickey/)]).toEqual([1, 0]);
  });
});

describe("the system's ssh is chosen by itself", () => {
  const signedInAs = async (config: string) =>
    (await (await openBoxOver(null, config)).api.checkCluster({ cluster: 'box' }))[1].detail;
  const certify = (authority: string, key: string, ...options: string[]) =>
    execFileSync('ssh-keygen', ['-q', '-s', authority, '-I', 'test', ...options, `${key}.pub`]);

  test('not for a plain key', async () => {
    expect(await signedInAs((await newSshd().start()).clientConfig())).toBe('bash@127.0.0.1');
  });

  test.each(['a file', 'the agent'])('for a user certificate in %s', async (where) => {
    const sshd = newSshd();
    const [authority, key] = [sshd.newKey('authority'), sshd.newKey('certified')];
    certify(authority, key, '-n', 'bash');
    await sshd.start([`TrustedUserCAKeys ${authority}.pub`]);
    const lines =
      where === 'a file'
        ? [`IdentityFile ${key}`]
        : [`IdentityAgent ${await newAgent(sshd, [key])}`, 'IdentityFile /no/key'];
    expect(await signedInAs(sshd.clientConfig(lines))).toMatch(/system's ssh for a certificate/);
  });

  test('for a host certificate', async () => {
    const sshd = newSshd();
    certify(sshd.newKey('authority'), sshd.path('host_key'), '-h', '-n', '127.0.0.1');
    sshd.write('known_hosts', `@cert-authority * ${sshd.publicKey('authority')}`);
    await sshd.start([`HostCertificate ${sshd.path('host_key-cert.pub')}`]);
    expect(await signedInAs(sshd.clientConfig())).toMatch(/for a host certificate/);
  });

  test('for a key exchange or a key format that ssh2 lacks', async () => {
    const quantum = await newSshd().start(['KexAlgorithms sntrup761x25519-sha512@openssh.com']);
    expect(await signedInAs(quantum.clientConfig())).toMatch(/for this server's algorithms/);
    const sshd = await newSshd().start();
    const key = sshd.newKey('pkcs8', ['-t', 'ecdsa', '-m', 'PKCS8']);
    sshd.authorize(key);
    expect(await signedInAs(sshd.clientConfig([`IdentityFile ${key}`]))).toMatch(/for a PKCS#8 key/);
  });

  // Neither a FIDO token nor a Kerberos realm is at hand, so only the choice is tried, on stand-ins.
  test('for a FIDO key, and for Kerberos only with a ticket', async () => {
    const sshd = newSshd();
    sshd.port = 22;
    const needOf = async (lines: string[]) =>
      needOfOpenSsh(await resolveHost({ host: 'box', configFile: sshd.clientConfig(lines) }));
    const header = Buffer.from('openssh-key-v1\0none none sk-ssh-ed25519@openssh.com').toString('base64');
    expect(
      await needOf([`IdentityFile ${sshd.write('fido', `-----BEGIN OPENSSH PRIVATE KEY-----\n${header}\n-----END`)}`]),
    ).toBe('a FIDO key');
    vi.stubEnv('PATH', `${sshd.path('bin')}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const [status, need] of [
      [1, null],
      [0, 'Kerberos'],
    ]) {
      sshd.write('bin/klist', `#!/bin/sh\nexit ${status}\n`, 0o755);
      expect(await needOf(['GSSAPIAuthentication yes'])).toBe(need);
    }
  });

  test('for the ssh of a ProxyCommand, whose questions reach the user and are never begun unasked', async () => {
    const gate = newSshd();
    await gate.start(KEY_AND_CODE, gate.codeRules());
    const box = await newSshd().start(PASSWORDS_ONLY);
    const proxy = `ProxyCommand ssh -F ${gate.clientConfig(['User zsh'])} box -W "$(basename %h .site):%p"`;
    const { connect, use, user } = await openBoxOver(null, box.clientConfig([proxy]));
    expect([(await problemOf(use())).kind, gate.count(/keyboard-interactive/)]).toEqual(['sign-in', 0]);
    user.answer = ({ title }) => [title.includes('zsh') ? gate.code() : PASSWORD];
    await connect();
    await use();
    expect(user.asked.map(({ title, instructions }) => title + instructions)).toEqual([
      'Sign in as zsh@127.0.0.1',
      'Sign in as bash@127.0.0.1',
    ]);
  });

  test('for a ControlMaster behind a jump host, whose socket is named with %C', async () => {
    const [gate, box] = [await newSshd().start(), await newSshd().start()];
    const config = box.write(
      'ssh_config',
      gate.hostBlock('gate') + box.hostBlock('box', ['ProxyJump gate', `ControlPath ${box.path('%%-%C')}`]),
    );
    const master = spawn('ssh', ['-F', config, '-M', '-N', 'box'], { stdio: 'ignore' });
    onTestFinished(() => void master.kill());
    await expect.poll(() => spawnSync('ssh', ['-F', config, '-O', 'check', 'box']).status).toBe(0);
    expect([(await openLinkOver(null, config).run('id -un')).stdout, box.count(/Connection from/)]).toEqual([
      'bash\n',
      1,
    ]);
  });

  test('for a live ControlMaster, which it neither signs in past nor closes', async () => {
    const sshd = await newSshd().start(['MaxSessions 1']);
    const config = sshd.clientConfig([`ControlPath ${sshd.path('master')}`]);
    const master = spawn('ssh', ['-F', config, '-M', '-N', 'box'], { stdio: 'ignore' });
    onTestFinished(() => void master.kill());
    await expect.poll(() => existsSync(sshd.path('master'))).toBe(true);
    const first = openLinkOver(null, config);
    await Promise.all([first.run('sleep 1'), first.run(':')]);
    first.link.disconnect();
    expect([sshd.count(/Connection from/), spawnSync('ssh', ['-F', config, '-O', 'check', 'box']).status]).toEqual([
      1, 0,
    ]);

    const second = openLinkOver(null, config);
    await second.run(':');
    master.kill();
    // With the master gone, it signs in for itself.
    await expect.poll(() => sshd.count(/Accepted publickey/)).toBe(2);
  });
});

test('a host with two addresses is reached over the one that is slow to answer', async () => {
  // While its backlog is full, a listener lets a new connection wait for a second.
  const listener = `import socket, time
server = socket.create_server(("127.0.0.1", 0), backlog=0)
first = socket.create_connection(server.getsockname())
print(server.getsockname()[1], flush=True)
input(); time.sleep(0.5); server.accept(); server.accept()[0].send(b"hello")`;
  const server = spawn('python3', ['-c', listener]);
  onTestFinished(() => void server.kill());
  const port = Number(await once(server.stdout, 'data'));
  const addresses = [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ];
  const lookup = vi.spyOn(dns, 'lookup').mockImplementation((_name, _options, done) => done(null, addresses));
  onTestFinished(() => lookup.mockRestore());
  const socket = directSocket({ hostName: 'far.invalid', port, ipVersion: 0 });
  server.stdin.write('\n');
  expect(await text(socket)).toBe('hello');
});

test("the system's ssh does not outlive a Jobdeck that is killed", async () => {
  const sshd = await newSshd().start();
  const cli = new Cli(scratch());
  await cli.json(
    'cluster',
    'add',
    'box',
    '--ssh',
    'box',
    '--ssh-config',
    sshd.clientConfig(),
    '--transport',
    'openssh',
    '--setup',
    ': >started; until [ -e go ]; do sleep 0.1; done',
  );
  const { child } = cli.start('cluster', 'check', 'box');
  await expect.poll(() => existsSync(sshd.path('bash/started'))).toBe(true);
  child.kill('SIGKILL');
  sshd.write('bash/go', '');
  await expect.poll(() => sshd.commands()).toBe('');
});

test('the single session that Windows gets serves commands side by side', async () => {
  const settings = sshSettingsSchema.parse({ host: 'box', configFile: (await newSshd().start()).clientConfig() });
  const abort = new AbortController();
  onTestFinished(() => abort.abort());
  const signIn = new SignIn(null, new SecretStore(scratch(), null).vault('box'), abort.signal, () => {});
  const shell = await RemoteShell.start(
    await connectWithOneSession(settings, [await resolveHost(settings)], signIn, LINK_WAITS.keepalive),
    async () => '',
  );
  const scripts = ['until [ -e go ]; do sleep 0.1; done; echo one', ': >go; echo two'];
  const outcomes = await Promise.all(scripts.map((script) => shell.run({ label: 'Trying', script })));
  expect(outcomes.map(({ stdout }) => String(stdout))).toEqual(['one\n', 'two\n']);
});
