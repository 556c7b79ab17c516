import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { which } from '../../../scripts/tools.js';
import { PASSWORD } from '../../lab/sshd';
import { expect, test } from '../fixtures';

/** A real GNOME keyring, unlocked, on a bus of its own. */
async function startKeyring() {
  const folder = mkdtempSync('/tmp/jobdeck-keyring-');
  const address = `unix:path=${folder}/bus`;
  const env = { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, DBUS_SESSION_BUS_ADDRESS: address };
  const bus = spawn('dbus-daemon', ['--session', '--nofork', '--print-address', `--address=${address}`], { env });
  await once(bus.stdout, 'data');
  const keyring = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], { env });
  keyring.stdin.end('a password for the keyring');
  await expect.poll(() => existsSync(`${folder}/.local/share/keyrings/login.keyring`)).toBe(true);
  const stop = () => {
    for (const child of [keyring, bus]) child.kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  return { address, stop };
}

test('"Remember" uses a real keychain where there is one, and memory where there is none', async ({
  deck,
  cli,
  sshd,
}) => {
  test.skip(!which('gnome-keyring-daemon') || !which('dbus-daemon'), 'no keyring is installed');
  await sshd.start(['PubkeyAuthentication no', 'PasswordAuthentication yes']);
  await cli.json('cluster', 'add', 'box', '--ssh', 'box', '--ssh-config', sshd.clientConfig(), '--scheduler', 'pool');
  const signIn = async (remember: string) => {
    await deck.go('box', 'Jobs');
    await deck.button('Sign in').click();
    await deck.field('Password:').fill(PASSWORD);
    await deck.page.getByLabel(remember).check();
    await deck.button('Continue').click();
    await expect(deck.page.getByText('No jobs')).toBeVisible();
  };
  deck.host.flags = ['--password-store=basic'];
  await deck.restart();
  await signIn('Remember it until Jobdeck is closed');
  expect(existsSync(`${cli.home}/secrets.json`)).toBe(false);

  const keyring = await startKeyring();
  try {
    Object.assign(deck.host, {
      flags: ['--password-store=gnome-libsecret'],
      env: { DBUS_SESSION_BUS_ADDRESS: keyring.address },
    });
    await deck.restart();
    await signIn("Remember it in this computer's keychain");
    const [{ cipher }] = JSON.parse(readFileSync(`${cli.home}/secrets.json`, 'utf8')).secrets;
    // Chromium marks with v11 what the keyring's key protects, and with v10 what its built-in one does.
    expect(Buffer.from(cipher, 'base64').toString('latin1')).toMatch(/^v11/);

    await deck.restart();
    await expect.poll(() => sshd.count(/Accepted password/)).toBe(3);
    await deck.button('Cluster settings').click();
    await deck.button('Forget it').click();
    await expect.poll(() => JSON.parse(readFileSync(`${cli.home}/secrets.json`, 'utf8')).secrets).toEqual([]);
  } finally {
    // A desktop program ends when its bus does, so the app leaves it first.
    Object.assign(deck.host, { flags: [], env: {} });
    await deck.restart().finally(keyring.stop);
  }
});
