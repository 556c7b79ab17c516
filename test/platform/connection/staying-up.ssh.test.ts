import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LINK_WAITS } from '../../../src-main/platform/connection/ssh-link';
import { watchForWaking } from '../../../src-main/platform/connection/wake-watch';
import { PASSWORD } from '../../lab/sshd';
import { openApp, problemOf, scratch } from '../../support/fixtures';
import { newSshd, openBoxOver, openLinkOver, overBothTransports, PASSWORDS_ONLY } from '../../support/ssh-harness';

const QUICK_RETRIES = { retrySeconds: [0.5] };

overBothTransports(({ openBox, openLink }) => {
  test('a link that is cut in mid-command fails that command, does not repeat it, and comes back by itself', async () => {
    const sshd = await newSshd().start();
    const { run, link } = openLink(sshd.clientConfig(), {}, QUICK_RETRIES);
    const cut = problemOf(run('echo ran >>log; sleep 777'));
    await expect.poll(() => sshd.commands()).toMatch(/^sleep 777/m);
    await sshd.stop();
    expect(await cut).toMatchObject({ kind: 'connection' });
    await expect
      .poll(() => link.status)
      .toMatchObject({ state: 'failed', problem: { message: expect.stringMatching(/refused/) } });
    await sshd.start();
    await expect.poll(() => link.status.state).toBe('online');
    expect((await run('cat log')).stdout).toBe('ran\n');
  });

  test('a link that needed a password waits for the user', async () => {
    const sshd = await newSshd().start(PASSWORDS_ONLY);
    const { connect, use, user, link, api } = await openBox(sshd.clientConfig());
    user.answer = () => [PASSWORD];
    await connect();
    sshd.signalConnections('SIGKILL');
    await expect.poll(link).toMatchObject({ state: 'needs-sign-in' });
    await api.wake({});
    await problemOf(use());
    expect([user.asked.length, sshd.count(/Connection from/)]).toEqual([1, 1]);
  });
});

test('a frozen server is noticed: at once after waking, and else by itself', async () => {
  const sshd = await newSshd().start();
  const config = sshd.clientConfig();
  // The keepalive also runs while all is well, so it allows for a busy machine. The patience only ever meets the freeze.
  const links = [{ keepalive: { seconds: 1, count: 6 } }, { wakePatienceMs: 100 }].flatMap((waits) =>
    (['ssh2', 'openssh'] as const).map((transport) =>
      openLinkOver(transport, config, {}, { ...QUICK_RETRIES, ...waits }),
    ),
  );
  const lost: number[] = [];
  for (const [index, { run, link }] of links.entries()) {
    await run(':');
    link.onChange = () => link.status.state === 'failed' && lost.push(index);
  }
  sshd.signalConnections('SIGSTOP');
  const inFlight = links.map(({ run }) => problemOf(run('sleep 1', { timeoutSeconds: 600 })));
  for (const { link } of links.slice(2)) link.wake();
  expect(await Promise.all(inFlight)).toMatchObject(Array(4).fill({ kind: 'connection' }));
  await expect.poll(() => lost).toHaveLength(4);
  expect(lost.slice(0, 2).sort()).toEqual([2, 3]);
  await expect.poll(() => links.map(({ link }) => link.status)).toEqual(Array(4).fill({ state: 'online' }));
});

test('a frozen server is noticed through a ControlMaster too, which has no keepalive of ours', async () => {
  const sshd = await newSshd().start();
  const config = sshd.clientConfig([`ControlPath ${sshd.path('master')}`]);
  const master = spawn('ssh', ['-F', config, '-M', '-N', 'box'], { stdio: 'ignore' });
  onTestFinished(() => void master.kill());
  await expect.poll(() => existsSync(sshd.path('master'))).toBe(true);
  const { run, link } = openLinkOver(
    null,
    config,
    {},
    { heartbeat: { everyMs: 1000, patienceMs: 1000 }, retrySeconds: [600] },
  );
  await run(':');
  sshd.signalConnections('SIGSTOP');
  await expect
    .poll(() => link.status)
    .toMatchObject({ state: 'failed', problem: { message: expect.stringContaining('stopped answering') } });
});

test('by default, a dead link is noticed within a minute, and within 10 s of waking', () => {
  const { keepalive, heartbeat, wakePatienceMs } = LINK_WAITS;
  expect(keepalive.seconds * (keepalive.count + 1)).toBeLessThan(60);
  expect(heartbeat.everyMs + heartbeat.patienceMs).toBeLessThan(60_000);
  expect(wakePatienceMs).toBeLessThan(10_000);
});

test('waking is told from a jump of the clock', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onWake = vi.fn();
  watchForWaking(onWake);
  vi.advanceTimersByTime(60_000);
  expect(onWake).not.toHaveBeenCalled();
  vi.setSystemTime(Date.now() + 3600_000);
  vi.advanceTimersByTime(2000);
  expect(onWake).toHaveBeenCalledOnce();
});

test('a frozen cluster delays no other', async () => {
  const [frozen, healthy] = [await newSshd().start(), await newSshd().start()];
  const { api, use } = await openBoxOver(null, frozen.clientConfig());
  await api.saveCluster({
    settings: { name: 'other', scheduler: 'pool', ssh: { host: 'box', configFile: healthy.clientConfig() } },
  });
  await use();
  frozen.signalConnections('SIGSTOP');
  const stuck = api.refresh({ cluster: 'box' }).catch(() => {});
  const others = Promise.all(['other', 'local'].map((cluster) => api.refresh({ cluster })));
  expect(await Promise.race([stuck.then(() => 'frozen'), others.then(() => 'others')])).toBe('others');
});

test('offline, and after a restart, the last jobs, sweeps and charts are there with their age', async () => {
  const sshd = await newSshd().start();
  const { api, app, home } = await openBoxOver(null, sshd.clientConfig());
  const script = `until grep -qs '^[0-9]' {run_dir}/telemetry/cpu-*.csv; do sleep 0.2; done; sleep 1`;
  const { id: sweep } = await api.submitSweep({ cluster: 'box', definition: { name: 'a', script } });
  await expect.poll(async () => (await api.refreshSweep({ sweep })).counts.completed).toBe(1);
  const chart = await api.readTelemetry({ source: { sweep, run: 0 }, points: 100 });
  await app.close();
  await sshd.stop();

  const { api: offline } = await openApp({ home });
  await problemOf(offline.refresh({ cluster: 'box' }));
  expect(await offline.watchJobs({ cluster: 'box' })).toMatchObject({
    jobs: expect.stringContaining(sweep),
    updatedAt: expect.any(Number),
    problem: { kind: 'connection' },
  });
  expect(await offline.getSweep({ sweep })).toMatchObject({ runs: [{ state: 'completed' }] });
  expect(chart.streams).toHaveLength(1);
  expect(await offline.readTelemetry({ source: { sweep, run: 0 }, points: 100 })).toEqual({
    ...chart,
    problem: expect.objectContaining({ kind: 'connection' }),
  });
});

test('the activity log has every command with its outcome, and not the environment', async () => {
  const sshd = await newSshd().start();
  sshd.write('bash/.bash_profile', 'export API_TOKEN=hunter2');
  const { run, link } = openLinkOver(null, sshd.clientConfig());
  await run('echo out; echo err >&2; exit 4');
  const entries = link.activity.since(0);
  expect(entries).toMatchObject([
    { label: 'Signing in', exitCode: 0 },
    { label: 'Reading the login environment' },
    {
      command: 'echo out; echo err >&2; exit 4',
      status: 'exited',
      exitCode: 4,
      output: 'out\nerr',
      milliseconds: expect.any(Number),
    },
  ]);
  expect(JSON.stringify(entries)).not.toContain('hunter2');
  expect(link.activity.since(entries[2].revision)).toEqual([]);
});

test("a link comes back to the lab's server after the machine has added a user", async () => {
  const sshd = newSshd();
  // The machine is a mount namespace with a copy of /etc, so that the real one stays as it is.
  const copy = `mount -t tmpfs none etc && cp -a /etc/. etc; mount --bind etc /etc && echo ready && read -r _`;
  const folder = scratch();
  mkdirSync(`${folder}/etc`);
  const machine = spawn('unshare', ['--mount', 'sh', '-c', copy], { cwd: folder });
  onTestFinished(() => void machine.kill());
  await once(machine.stdout, 'data');
  const enter = [`--mount=/proc/${machine.pid}/ns/mnt`, 'env', `--chdir=${sshd.folder}`];
  sshd.launcher = ['nsenter', ...enter];
  const { run, link } = openLinkOver(null, (await sshd.start()).clientConfig(), {}, QUICK_RETRIES);
  await run(':');

  // As useradd does, it replaces the file.
  execFileSync('nsenter', [...enter, 'sh', '-c', 'cp -p /etc/passwd /etc/passwd+ && mv /etc/passwd+ /etc/passwd']);
  sshd.signalConnections('SIGKILL');
  await expect.poll(() => [link.status, sshd.count(/Accepted publickey/)]).toEqual([{ state: 'online' }, 2]);
});
