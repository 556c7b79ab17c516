import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { signalAll } from '../../lab/sshd';
import { Cli } from '../../support/cli';
import { newSshd, overBothTransports } from '../../support/ssh-harness';
import { openTerminal } from '../../support/terminals';

const cluster = 'box';

overBothTransports(({ openBox }) => {
  test('a terminal has a size, colours and a folder in every login shell, and ends with its status', async () => {
    const sshd = await newSshd().start();
    for (const shell of ['bash', 'tcsh', 'zsh', 'fish']) {
      sshd.write(`${shell}/.zshrc`, '');
      const folder = sshd.write(`${shell}/it's $here!/file`, '').replace(/\/file$/, '');
      const opened = await openBox(sshd.clientConfig([`User ${shell}`]));
      const terminal = await openTerminal(opened, { cluster, folder });
      await opened.api.resizeTerminal({ id: terminal.id, size: { columns: 133, rows: 12 } });
      await terminal.type(`sh -c 'until stty size | grep 133; do sleep 0.1; done; tput colors; pwd; echo é'\r`);
      await terminal.shows(`12 133\n256\n${folder}\né\n`);
      await terminal.type('exit 5\r');
      await expect.poll(terminal.status).toMatchObject({ state: 'ended', exitCode: 5, problem: null });
    }
    expect(sshd.count(/Accepted publickey/)).toBe(4);
  });

  test('a shell starts in the size of its window, and follows a change that came while it was opening', async () => {
    const sshd = await newSshd().start();
    sshd.write('bash/.bash_profile', '[ ! -t 0 ] || echo "at first $(stty size)"');
    const { api } = await openBox(sshd.clientConfig());
    const { id } = await api.openTerminal({ place: { cluster } });
    await Promise.all([140, 150].map((columns) => api.resizeTerminal({ id, size: { columns, rows: 12 } })));
    const screen = async () => (await api.readTerminal({ id })).text;
    await expect.poll(screen).toContain('at first 12 140');
    await api.writeTerminal({ id, text: 'until stty size | grep 150; do sleep 0.1; done\r' });
    await expect.poll(screen).toContain('12 150');
  });

  test('"yes" waits for the window and holds up no poll, and a lost link or a closed app ends a terminal', async () => {
    const sshd = await newSshd().start();
    const opened = await openBox(sshd.clientConfig());
    const terminal = await openTerminal(opened, { cluster });
    terminal.seen.confirms = false;
    await terminal.type('yes\r');
    await expect.poll(() => terminal.seen.end).toBeGreaterThan(100_000);
    // Long enough for every buffer on the way to fill.
    for (let poll = 0; poll < 8; poll++) await delay(250).then(() => opened.use());
    expect(terminal.seen.end).toBeLessThan(400_000);
    terminal.seen.confirms = true;
    await opened.api.confirmTerminal({ id: terminal.id, end: terminal.seen.end });
    await expect.poll(() => terminal.seen.end).toBeGreaterThan(3_000_000);
    await terminal.type('\x03');
    await expect.poll(() => sshd.commands()).not.toMatch(/^yes/m);

    signalAll(sshd.connectionServers(), 'SIGKILL');
    await expect.poll(terminal.status).toMatchObject({ state: 'ended', problem: { kind: 'connection' } });
    const again = await openTerminal(opened, { cluster }, { replaces: terminal.id });
    await again.type('sleep 654\r');
    await expect.poll(() => sshd.commands()).toContain('sleep 654');
    expect(await opened.api.listTerminals({})).toHaveLength(1);
    await opened.app.close();
    await expect.poll(() => sshd.commands()).toBe('');
  });

  test('with MaxSessions 1 a second sign-in is offered, and made only when asked for', async () => {
    const sshd = await newSshd().start(['MaxSessions 1']);
    const opened = await openBox(sshd.clientConfig());
    const refused = await openTerminal(opened, { cluster });
    expect([await refused.status(), sshd.count(/Accepted publickey/)]).toMatchObject([
      { state: 'ended', problem: { field: 'signsInAgain' } },
      1,
    ]);
    const terminal = await openTerminal(opened, { cluster }, { signsInAgain: true });
    await terminal.type('echo $((6 * 7))\r');
    await terminal.shows('42');
    await opened.use();
    expect(sshd.count(/Accepted publickey/)).toBe(2);
    await opened.api.closeTerminal({ id: terminal.id });
    await expect.poll(() => sshd.commands()).not.toContain('bash -l');

    const command = await new Cli(opened.home).run('shell', '-c', 'box', '--', 'printf', '%s|', "it's", '$HOME');
    expect(command).toEqual({ status: 0, stdout: "it's|$HOME|", stderr: expect.stringContaining('a second time') });
  });
});
