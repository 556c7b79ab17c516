import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listSshHosts } from '../../../src-main/platform/connection/ssh/config-file';
import { agentsFor, parseAddress, resolveHost } from '../../../src-main/platform/connection/ssh/host-config';
import { readKnownKeys } from '../../../src-main/platform/connection/ssh/known-hosts';
import { objectionTo } from '../../../src-main/features/files/local-side';
import { which } from '../../../scripts/tools.js';
import { scratch, writeIn } from '../../support/fixtures';

function config() {
  const folder = scratch();
  writeIn(
    folder,
    'conf.d/site.conf',
    'Host inner\n  HostName %h.example\n  Port 2200\n  ProxyJump gate\n  IdentityFile /keys/%r\n',
  );
  return writeIn(
    folder,
    'config',
    `Include "${folder}/conf.d/*.conf"\nhost=gate other # a note\r\n  User bob\nHost *.example !gate node?\nHost *\n  User ada\n`,
  );
}

test('the hosts to pick from follow Include and leave out patterns', async () => {
  expect(await listSshHosts(config())).toEqual(['inner', 'gate', 'other']);
  expect(await listSshHosts(`${scratch()}/none`)).toEqual([]);
});

test.each(['with', 'without'])('a host resolves alike %s an ssh program', async (how) => {
  if (how === 'without') vi.stubEnv('PATH', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const configFile = config();
  expect(await resolveHost({ host: 'inner', configFile, identityFile: null })).toMatchObject({
    ...{ hostName: 'inner.example', port: 2200, user: 'ada', proxyJump: ['gate'] },
    ...{ identityFiles: ['/keys/ada'], hostKeyName: '[inner.example]:2200' },
  });
  expect(await resolveHost({ host: 'eve@gate:23', configFile, identityFile: null })).toMatchObject({
    user: 'eve',
    port: 23,
  });
});

test('addresses', () => {
  expect(parseAddress('a@b.org@host:22')).toEqual({ user: 'a@b.org', host: 'host', port: '22' });
  expect(parseAddress('[::1]:22')).toMatchObject({ host: '::1', port: '22' });
  for (const text of ['host:port', 'host:99999', 'me@-oProxyCommand=x'])
    expect(() => parseAddress(text)).toThrow(/is not a host/);
});

test.runIf(which('ssh-keygen'))('known hosts are found by hashed name, port and pattern', async () => {
  const key = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA';
  const file = writeIn(
    scratch(),
    'known_hosts',
    `# note\nalpha ${key}\n[alpha]:2222 ${key}\n*.site,!bad.site ${key}\n`,
  );
  execFileSync('ssh-keygen', ['-H', '-f', file], { stdio: 'ignore' });
  const linesFor = async (hostKeyName) =>
    (await readKnownKeys({ hostKeyName, knownHostsFiles: [file] })).map(({ line }) => line);
  expect(await Promise.all(['alpha', '[alpha]:2222', 'a.site', 'bad.site', 'beta'].map(linesFor))).toEqual([
    [2],
    // The entry without a port counts too, as for ssh.
    [2, 3],
    [4],
    [],
    [],
  ]);
});

test('on Windows, its own agent and Pageant are asked, unless the config names another', () => {
  vi.stubEnv('SSH_AUTH_SOCK', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(agentsFor(undefined, 'win32')).toEqual([String.raw`\\.\pipe\openssh-ssh-agent`, 'pageant']);
  expect([agentsFor(undefined, 'linux'), agentsFor('none', 'win32'), agentsFor('/agent', 'win32')]).toEqual([
    [],
    [],
    ['/agent'],
  ]);
});

test.each(['..\\up', 'C:evil', 'a/NUL.txt', 'dot.', 'two\nlines'])(
  'the remote name %j is fine here, and not on Windows',
  (path) => {
    expect([objectionTo(path, 'linux'), objectionTo(path, 'win32')]).toEqual([null, expect.any(String)]);
  },
);
