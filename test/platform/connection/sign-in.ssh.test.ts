import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PASSWORD } from '../../lab/sshd';
import { problemOf } from '../../support/fixtures';
import { newAgent, newSshd, overBothTransports, PASSWORDS_ONLY } from '../../support/ssh-harness';

overBothTransports(({ openBox, openLink, transport }) => {
  describe('keys', () => {
    test.each([
      ['ed25519', []],
      ['ECDSA', ['-t', 'ecdsa']],
      ['RSA', ['-t', 'rsa']],
      ['RSA in PEM', ['-t', 'rsa', '-m', 'PEM']],
    ])('an encrypted %s key is unlocked once, after a wrong passphrase too', async (_, options) => {
      const sshd = await newSshd().start();
      const key = sshd.newKey('locked', [...options, '-N', 'open sesame']);
      sshd.authorize(key);
      const { connect, use, user, api } = await openBox(sshd.clientConfig([`IdentityFile ${key}`]));
      user.answer = () => [user.asked.length === 1 ? 'wrong' : 'open sesame'];
      await connect();
      await api.disconnect({ cluster: 'box' });
      await connect();
      await use();
      expect(user.asked).toMatchObject(
        Array(2).fill({ fields: [{ label: expect.stringContaining(key), echo: false }] }),
      );
    });

    test('the passphrase of a key that the server would refuse is not asked for', async () => {
      const sshd = await newSshd().start();
      const other = sshd.newKey('other', ['-N', 'open sesame']);
      const { connect, user } = await openBox(
        sshd.clientConfig([`IdentityFile ${other}`, `IdentityFile ${sshd.path('key')}`]),
      );
      await connect();
      expect(user.asked).toEqual([]);
    });

    test('an empty passphrase passes over the key, and the config can limit password tries', async () => {
      const sshd = await newSshd().start(['PasswordAuthentication yes']);
      const key = sshd.newKey('locked', ['-N', 'forgotten']);
      sshd.authorize(key);
      const { connect, user } = await openBox(sshd.clientConfig([`IdentityFile ${key}`, 'NumberOfPasswordPrompts 1']));
      user.answer = ({ title }) => [/Unlock/.test(title) ? '' : user.asked.length === 2 ? 'wrong' : PASSWORD];
      await problemOf(connect());
      await connect();
      expect(user.asked.map(({ fields }) => fields[0].label.split(/[ :]/)[0])).toEqual([
        'Passphrase',
        'Password',
        'Passphrase',
        'Password',
      ]);
    });

    test('an agent signs in', async () => {
      const sshd = await newSshd().start();
      const agent = await newAgent(sshd, [sshd.newKey('wrong'), sshd.path('key')]);
      await (await openBox(sshd.clientConfig([`IdentityAgent ${agent}`, 'IdentityFile /no/key']))).connect();
      expect(sshd.count(/Accepted publickey/)).toBe(1);
    });

    test('a wrong key is named', async () => {
      const sshd = await newSshd().start();
      const key = sshd.newKey('wrong');
      const { connect, link } = await openBox(sshd.clientConfig([`IdentityFile ${key}`]));
      expect(await problemOf(connect())).toMatchObject({
        kind: 'sign-in',
        message: expect.stringMatching(`Permission denied.*${key}`),
      });
      expect(await link()).toMatchObject({ state: 'needs-sign-in' });
    });
  });

  describe('passwords', () => {
    test('one prompt and one connection serve any number of commands', async () => {
      const sshd = await newSshd().start(PASSWORDS_ONLY);
      const { connect, use, user, api, home, events } = await openBox(sshd.clientConfig());
      user.answer = () => [PASSWORD];
      await connect();
      await Promise.all(Array.from({ length: 20 }, use));
      await api.submitSweep({ cluster: 'box', definition: { name: 'a', script: 'true' } });
      expect([user.asked.length, sshd.count(/Accepted password/)]).toEqual([1, 1]);
      expect(readFileSync(`${home}/profiles.json`, 'utf8') + JSON.stringify(events)).not.toContain(PASSWORD);
    });

    test('a wrong one is asked for again, up to three times, and never retried unasked', async () => {
      const sshd = await newSshd().start(PASSWORDS_ONLY);
      const { connect, use, user } = await openBox(sshd.clientConfig());
      user.answer = () => ['wrong'];
      expect((await problemOf(connect())).message).toMatch(/bash@127.0.0.1 did not accept the password/);
      expect(user.asked.map(({ instructions }) => /not accepted/.test(instructions))).toEqual([false, true, true]);
      await problemOf(use());
      await expect.poll(() => sshd.count(/Failed password/)).toBe(3);
      expect(sshd.count(/Connection from/)).toBe(1);
    });

    test('a check before saving is the only sign-in', async () => {
      const sshd = await newSshd().start(PASSWORDS_ONLY);
      const configFile = sshd.clientConfig();
      const { api, user } = await openBox(configFile);
      user.answer = () => [PASSWORD];
      const settings = { name: 'new', scheduler: 'pool', ssh: { host: 'box', configFile, transport } } as const;
      await api.checkCluster({ settings });
      await api.queryJobs({ cluster: (await api.saveCluster({ settings })).id });
      expect(user.asked).toHaveLength(1);
    });
  });

  describe('host keys', () => {
    test('a new one is shown, and saved only if trusted', async () => {
      const sshd = newSshd();
      const other = 'other.example ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA';
      // ssh itself needs the last line to be ended.
      const before = transport === 'ssh2' ? other : `${other}\n`;
      sshd.write('known_hosts', before);
      await sshd.start();
      const { connect, user } = await openBox(sshd.clientConfig(['HashKnownHosts yes']));
      expect((await problemOf(connect())).message).toMatch(/not accepted/);
      expect(user.asked).toMatchObject([{ kind: 'host-key', fingerprint: sshd.fingerprint() }]);
      expect(readFileSync(sshd.knownHosts, 'utf8')).toBe(before);

      user.answer = () => [];
      await connect();
      expect(readFileSync(sshd.knownHosts, 'utf8')).toMatch(/^other.example .*\n\|1\|/);
      expect(spawnSync('ssh', ['-F', sshd.clientConfig(['StrictHostKeyChecking yes']), 'box', 'true']).status).toBe(0);
    });

    test('another type of key on file is no alarm', async () => {
      const sshd = newSshd();
      const ecdsa = sshd.newKey('ecdsa_host_key', ['-t', 'ecdsa']);
      await sshd.start([`HostKey ${ecdsa}`]);
      sshd.trust('ecdsa_host_key');
      const { connect, user } = await openBox(sshd.clientConfig(['UpdateHostKeys no']));
      await connect();
      expect(user.asked).toEqual([]);
    });

    test('a server that offers only a type that is not on file has changed, though new keys are accepted', async () => {
      const sshd = await newSshd().start();
      sshd.newKey('former', ['-t', 'ecdsa']);
      sshd.trust('former');
      const before = readFileSync(sshd.knownHosts, 'utf8');
      const { connect } = await openBox(sshd.clientConfig(['StrictHostKeyChecking accept-new']));
      expect((await problemOf(connect())).message).toMatch(/has changed/);
      expect([readFileSync(sshd.knownHosts, 'utf8'), sshd.count(/Accepted/)]).toEqual([before, 0]);
    });

    test('an entry without the port vouches for its key, and says nothing against another', async () => {
      const sshd = await newSshd().start();
      const config = sshd.clientConfig(['StrictHostKeyChecking yes', 'UpdateHostKeys no']);
      sshd.write('known_hosts', `127.0.0.1 ${sshd.publicKey('key')}`);
      expect((await problemOf(openLink(config).run(':'))).message).toMatch(/not known|No ED25519 host key is known/);
      sshd.write('known_hosts', `127.0.0.1 ${sshd.publicKey('host_key')}`);
      expect((await openLink(config).run('id -un')).stdout).toBe('bash\n');
    });

    test('one in RevokedHostKeys is refused', async () => {
      const sshd = await newSshd().start();
      const config = sshd.clientConfig([`RevokedHostKeys ${sshd.path('host_key.pub')}`]);
      const link = transport === 'ssh2' ? openLink(config, { transport: null }) : openLink(config);
      expect((await problemOf(link.run(':'))).message).toMatch(/is revoked/);
      expect((await problemOf(openLink(config).run(':'))).message).toMatch(/revoked/i);
      expect(sshd.count(/Accepted/)).toBe(0);
    });

    test('a revoked one is refused, though it is also on file', async () => {
      const sshd = await newSshd().start();
      sshd.write('known_hosts', `${readFileSync(sshd.knownHosts, 'utf8')}@revoked * ${sshd.publicKey('host_key')}`);
      expect((await problemOf((await openBox(sshd.clientConfig())).connect())).message).toMatch(/revoked/);
      expect(sshd.count(/Accepted/)).toBe(0);
    });

    test('a changed one is refused without a question, even where the config does not mind', async () => {
      const sshd = await newSshd().start();
      sshd.newKey('former');
      sshd.trust('former');
      const { connect, user } = await openBox(sshd.clientConfig(['StrictHostKeyChecking no']));
      user.answer = () => [];
      const { message, hint } = await problemOf(connect());
      expect(message).toMatch(/has changed/);
      expect(message).toContain(sshd.fingerprint());
      expect(hint).toContain('ssh-keygen -R');
      expect([user.asked, sshd.count(/Accepted/)]).toEqual([[], 0]);
    });
  });
});
