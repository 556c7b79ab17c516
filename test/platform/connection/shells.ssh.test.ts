import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { quote } from '../../../src-main/platform/connection/quote';
import { problemOf } from '../../support/fixtures';
import { newSshd, overBothTransports } from '../../support/ssh-harness';

/** Each prints a greeting in every session, and in a login session is slow and puts a scheduler on the PATH. */
const PROFILES = {
  bash: {
    '.bashrc': 'echo "Quota 91 of 100"',
    '.bash_profile': 'echo hi; read -r line; sleep 1; PATH=$HOME/opt:$PATH',
  },
  zsh: {
    '.zshenv': 'echo "Quota 91 of 100"; echo oops >&2',
    '.zprofile': 'read -r line; sleep 1; PATH=$HOME/opt:$PATH',
  },
  tcsh: { '.cshrc': 'echo -n "Quota 91 of 100"', '.login': 'sleep 1\nsetenv PATH ${HOME}/opt:${PATH}' },
  fish: {
    '.config/fish/config.fish': 'echo "Quota 91 of 100"\nif status is-login; sleep 1; set -x PATH $HOME/opt $PATH; end',
  },
};
const SETUP = {
  bash: 'export SITE=ready',
  zsh: 'export SITE=ready',
  tcsh: 'setenv SITE ready',
  fish: 'set -x SITE ready',
};

overBothTransports(({ openLink }) => {
  test.each(Object.keys(PROFILES))('a noisy, slow %s login with a set-up line, at MaxSessions=1', async (shell) => {
    const sshd = await newSshd().start(['MaxSessions 1']);
    for (const [name, text] of Object.entries(PROFILES[shell])) sshd.write(`${shell}/${name}`, `${text}\n`);
    sshd.write(`${shell}/opt/sitetool`, '#!/bin/sh\necho "$SITE" "$@"\n', 0o755);
    const text = 'a\nb! \\ $x \'é\' "😀"';
    const { run } = openLink(sshd.clientConfig([`User ${shell}`]), { setup: SETUP[shell] });
    expect(await run(`sitetool; printf %s ${quote(text)}`)).toEqual({
      stdout: `ready\n${text}`,
      stderr: '',
      exitCode: 0,
    });
  });

  test.each(Object.keys(PROFILES))('a set-up line that fails in %s is named', async (shell) => {
    const { run } = openLink((await newSshd().start()).clientConfig([`User ${shell}`]), { setup: 'ls /no/module' });
    expect(await problemOf(run(':'))).toMatchObject({
      field: 'ssh.setup',
      output: expect.stringContaining('No such file'),
    });
  });

  // Most clusters' sh is bash, where Debian's is dash.
  describe.each([
    [10, 'dash'],
    [1, 'dash'],
    [10, 'bash'],
    [1, 'bash'],
  ])('at MaxSessions=%i, with %s as sh', (sessions, sh) => {
    async function open() {
      const sshd = await newSshd().start([`MaxSessions ${sessions}`]);
      const profile = sshd.write('bash/.bashrc', `export TMPDIR=$HOME PATH=${sshd.folder}:$PATH`);
      symlinkSync(profile, sshd.path('bash/.bash_profile'));
      symlinkSync(`/usr/bin/${sh}`, sshd.path('sh'));
      return { sshd, ...openLink(sshd.clientConfig()) };
    }

    test('no script can break the shell, and no output the frame', async () => {
      const { run, link } = await open();
      expect((await run('basename "$(readlink /proc/$$/exe)"')).stdout).toBe(`${sh}\n`);
      expect(await run('echo out; echo err >&2; exit 3')).toEqual({ stdout: 'out\n', stderr: 'err', exitCode: 3 });
      expect((await run('if then ("')).exitCode).toBe(2);
      expect((await run('cat; cd /; LEAK=1; echo done')).stdout).toBe('done\n');
      expect((await run('echo "$LEAK"; basename "$PWD"')).stdout).toBe('\nbash\n');
      expect((await run('head -c 5000000 /dev/zero | tr "\\0" x >&2')).stderr).toHaveLength(5_000_000);
      expect((await run('yes é😀 | head -n 300000')).stdout).toBe('é😀\n'.repeat(300_000));

      const input = randomBytes(3_000_000);
      expect((await link.run({ label: 'Trying', script: 'cat', input })).stdout.equals(input)).toBe(true);
      expect((await run('sha256sum', { input })).stdout).toContain(createHash('sha256').update(input).digest('hex'));
      // Input that the script leaves unread must not be run as commands.
      await run('exit 1', { input: Buffer.from('\ntouch ran\n'.repeat(50_000)) });
      expect((await run('ls')).stdout).not.toContain('ran');
    });

    test('hung commands hold up nothing else, end at their limit, and leave nothing behind', async () => {
      const { sshd, run, link } = await open();
      const waiting = Array.from({ length: 5 }, (_, number) =>
        run(`until [ -e go ]; do sleep 0.1; done; echo ${number}; exit ${number}`),
      );
      // It can only run while the others hang, and they can only end once it has.
      await run(': >go');
      expect((await Promise.all(waiting)).map(({ stdout, exitCode }) => `${stdout.trim()}${exitCode}`)).toEqual([
        '00',
        '11',
        '22',
        '33',
        '44',
      ]);

      expect((await problemOf(run('sleep 777', { timeoutSeconds: 2 }))).message).toBe(
        'Trying got no answer within 2 s.',
      );
      expect(sshd.commands()).not.toContain('sleep 777');
      expect([link.status.state, sshd.count(/Connection from/)]).toEqual(['online', 1]);

      await Promise.race([
        Promise.all(Array.from({ length: 4 }, () => run('sleep 2').catch(() => {}))),
        run('sleep 1'),
      ]);
      link.disconnect();
      await expect.poll(() => readdirSync(sshd.path('bash')).filter((name) => name.startsWith('jobdeck.'))).toEqual([]);
    });
  });
});
