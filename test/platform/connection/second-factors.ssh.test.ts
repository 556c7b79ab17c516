import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { PASSWORD } from '../../lab/sshd';
import { problemOf } from '../../support/fixtures';
import { KEY_AND_CODE, newAgent, newSshd, overBothTransports, PASSWORDS_ONLY } from '../../support/ssh-harness';

const labelsOf = (user) => user.asked.map(({ fields }) => fields[0].label.trim());
const CODE = "One-time password (OATH) for `bash':";

/** Stands in for the system's keychain, which only Electron can reach. The Electron tier uses a real one. */
const keychain = (isReal = true) => ({
  isReal: async () => isReal,
  encrypt: async (text) => Buffer.from(text).reverse().toString('hex'),
  decrypt: async (cipher) => Buffer.from(cipher, 'hex').reverse().toString(),
});

overBothTransports(({ openBox }) => {
  test("a key and a code: one prompt in the server's words, with its banner and menu, for any amount of work", async () => {
    const sshd = newSshd();
    const menu = `auth optional pam_echo.so file=${sshd.write('menu', '1. Push to your phone\n2. Type a code\n')}`;
    await sshd.start(
      [...KEY_AND_CODE, `Banner ${sshd.write('banner', 'Maintenance on Friday\n')}`],
      [menu, ...sshd.codeRules()],
    );
    const { connect, use, user, api } = await openBox(sshd.clientConfig());
    user.answer = () => [sshd.code()];
    await connect();
    for (let poll = 0; poll < 20; poll += 1) await use();
    await api.submitSweep({ cluster: 'box', definition: { name: 'a', script: 'true' } });
    expect(user.asked).toMatchObject([{ remember: null }]);
    const [{ instructions, fields }] = user.asked;
    expect(`${instructions}\n${fields[0].label}`).toMatch(
      /Maintenance on Friday[^]*1\. Push to your phone\s+2\. Type a code[^]*One-time password/,
    );
    expect(sshd.count(/Connection from/)).toBe(1);
  });

  test('a password and a code, with a wrong code on the way', async () => {
    const sshd = newSshd();
    await sshd.start(
      ['PubkeyAuthentication no', 'KbdInteractiveAuthentication yes'],
      ['auth requisite pam_unix.so nodelay', ...sshd.codeRules()],
    );
    const { connect, user } = await openBox(sshd.clientConfig());
    user.answer = () => [[PASSWORD, '000000', PASSWORD][user.asked.length - 1] ?? sshd.code()];
    await connect();
    expect(labelsOf(user)).toEqual(['Password:', CODE, 'Password:', CODE]);
    expect(user.asked.map(({ instructions }) => /not accepted/.test(instructions))).toEqual([
      false,
      false,
      true,
      false,
    ]);
  });

  test.each([
    ['first', 0],
    ['sixth', 5],
    ['last', 7],
  ])('eight keys in the agent, the right one %s, and then a code', async (_, index) => {
    const sshd = newSshd();
    await sshd.start(KEY_AND_CODE, sshd.codeRules());
    const keys = Array.from({ length: 7 }, (_, number) => sshd.newKey(`other${number}`));
    keys.splice(index, 0, sshd.path('key'));
    // The server gives up after six, so the last one can only be reached because the config names it.
    const identity = index < 6 ? '/no/key' : sshd.path('key.pub');
    const { connect, user } = await openBox(
      sshd.clientConfig([`IdentityAgent ${await newAgent(sshd, keys)}`, `IdentityFile ${identity}`]),
    );
    user.answer = () => [sshd.code()];
    await connect();
    expect(labelsOf(user)).toEqual([CODE]);
  });

  test('no time limit runs while the user types, and cancelling costs no failed attempt', async () => {
    const sshd = newSshd();
    await sshd.start(KEY_AND_CODE, sshd.codeRules());
    const { connect, user } = await openBox(sshd.clientConfig(['ConnectTimeout 5']));
    expect((await problemOf(connect())).message).toMatch(/cancelled/);
    await expect.poll(() => sshd.count(/Connection (closed|reset) by/)).toBe(1);
    expect(sshd.count(/Failed keyboard-interactive|Authentication failure/)).toBe(0);
    user.answer = () => delay(6500, [sshd.code()]);
    await connect();
  });

  test('unasked, it never starts the step that would send a push', async () => {
    const sshd = newSshd();
    const push = sshd.write('push', `#!/bin/sh\necho push >>${sshd.path('pushes')}\n`, 0o755);
    await sshd.start(KEY_AND_CODE, [`auth required pam_exec.so ${push}`, 'auth required pam_permit.so']);
    const { connect, use, link } = await openBox(sshd.clientConfig());
    expect(await problemOf(use())).toMatchObject({ kind: 'sign-in' });
    expect(existsSync(sshd.path('pushes'))).toBe(false);
    await connect();
    sshd.signalConnections('SIGKILL');
    await expect.poll(link).toMatchObject({ state: 'needs-sign-in' });
    expect(readFileSync(sshd.path('pushes'), 'utf8')).toBe('push\n');
  });

  describe('remembering', () => {
    // A password is used unasked only if it signed in quickly, which must not depend on how busy this machine is.
    beforeEach(() => {
      vi.setSystemTime(Date.now());
      return () => void vi.useRealTimers();
    });

    test('a password goes to the keychain, signs in by itself, and can be forgotten', async () => {
      const sshd = await newSshd().start(PASSWORDS_ONLY);
      const first = await openBox(sshd.clientConfig(), {}, { keychain: keychain() });
      Object.assign(first.user, { answer: () => [PASSWORD], remembers: true });
      await first.connect();
      expect(first.user.asked).toMatchObject([{ remember: 'keychain' }]);
      expect(readFileSync(`${first.home}/secrets.json`, 'utf8') + (await first.api.exportProfiles({}))).not.toContain(
        PASSWORD,
      );
      expect(JSON.stringify(await first.api.listActivity({ cluster: 'box' }))).not.toContain(PASSWORD);

      const next = await openBox(sshd.clientConfig(), {}, { keychain: keychain(), home: first.home });
      await next.use();
      await next.api.forgetSecrets({ cluster: 'box' });
      expect(JSON.parse(readFileSync(`${first.home}/secrets.json`, 'utf8')).secrets).toEqual([]);
    });

    test.each([
      ['this computer', 'online'],
      ['the server', 'needs-sign-in'],
    ])('after a sign-in that %s drew out, a cut link is %s: only a server waits for a push', async (slow, state) => {
      const sshd = newSshd();
      const [held, go] = [sshd.path('held'), sshd.path('go')];
      const hold = sshd.write('hold', `#!/bin/sh\n: >${held}; until [ -e ${go} ]; do sleep 0.1; done\n`, 0o755);
      const push = slow === 'the server' ? [`auth required pam_exec.so ${hold}`] : [];
      await sshd.start(PASSWORDS_ONLY, ['auth requisite pam_unix.so nodelay', ...push]);
      const match = slow === 'the server' ? '' : `Match exec ${hold}\n`;
      const { connect, user, link } = await openBox(sshd.write('ssh_config', match + sshd.hostBlock('box')));
      Object.assign(user, { answer: () => [PASSWORD], remembers: true });
      const connected = connect();
      await expect.poll(() => existsSync(held)).toBe(true);
      vi.setSystemTime(Date.now() + 5000);
      sshd.write('go', '');
      await connected;
      sshd.signalConnections('SIGKILL');
      await expect
        .poll(async () => [(await link()).state, sshd.count(/Accepted password/)])
        .toEqual([state, state === 'online' ? 2 : 1]);
    });

    test('without a real keychain it stays in memory, and once it is wrong it is tried just once', async () => {
      const sshd = await newSshd().start(PASSWORDS_ONLY);
      const { connect, user, home, link, api } = await openBox(sshd.clientConfig(), {}, { keychain: keychain(false) });
      Object.assign(user, { answer: () => [PASSWORD], remembers: true });
      await connect();
      expect([user.asked[0].remember, existsSync(`${home}/secrets.json`)]).toEqual(['memory', false]);

      sshd.write('pam.d/sshd', 'auth required pam_deny.so\n');
      sshd.signalConnections('SIGKILL');
      await expect.poll(link).toMatchObject({ state: 'needs-sign-in' });
      await expect.poll(() => sshd.count(/Failed password/)).toBe(1);
      expect(await api.countSecrets({ cluster: 'box' })).toBe(0);
    });

    test('a remembered password is not used unasked where a code follows, and the code is never kept', async () => {
      const sshd = newSshd();
      await sshd.start(
        ['PubkeyAuthentication no', 'KbdInteractiveAuthentication yes'],
        ['auth requisite pam_unix.so nodelay', ...sshd.codeRules()],
      );
      const { connect, user, link, api } = await openBox(sshd.clientConfig());
      Object.assign(user, {
        answer: ({ fields }) => [/OATH/.test(fields[0].label) ? sshd.code() : PASSWORD],
        remembers: true,
      });
      await connect();
      sshd.signalConnections('SIGKILL');
      await expect.poll(link).toMatchObject({ state: 'needs-sign-in' });
      await connect();
      expect([labelsOf(user), sshd.count(/Connection from/)]).toEqual([['Password:', CODE, CODE], 2]);

      // A mistyped code does not cost the password, but pointing the profile elsewhere does.
      await api.disconnect({ cluster: 'box' });
      user.answer = ({ fields }) => (/OATH/.test(fields[0].label) ? ['000000'] : null);
      await problemOf(connect());
      expect(await api.countSecrets({ cluster: 'box' })).toBe(1);
      const [, profile] = (await api.listClusters({})).clusters;
      const twin = await api.saveCluster({ settings: { ...profile, name: 'twin' } });
      await api.removeCluster({ cluster: twin.id });
      expect(await api.countSecrets({ cluster: 'box' })).toBe(1);
      for (const host of ['zsh@box', 'box'])
        await api.saveCluster({ cluster: 'box', settings: { ...profile, ssh: { ...profile.ssh, host } } });
      expect(await api.countSecrets({ cluster: 'box' })).toBe(0);
    });
  });
});
