import { execFileSync, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { Sshd } from '../lab/sshd';
import { openApp } from '../support/fixtures';

export function newSshd() {
  const sshd = new Sshd();
  onTestFinished(() => sshd.remove());
  return sshd;
}

/** An agent of the test's own that holds these keys. Gives its socket. */
export async function newAgent(sshd: Sshd, keys: string[]) {
  const socket = sshd.path('agent');
  const agent = spawn('ssh-agent', ['-D', '-a', socket], { stdio: 'ignore' });
  onTestFinished(() => void agent.kill());
  await expect.poll(() => existsSync(socket)).toBe(true);
  execFileSync('ssh-add', keys, { env: { ...process.env, SSH_AUTH_SOCK: socket }, stdio: 'ignore' });
  return socket;
}

/** The core, with the host "box" of an SSH config saved as a cluster that runs jobs itself. */
export async function openBox(configFile: string, ssh = {}, options = {}) {
  const opened = await openApp(options);
  const { api } = opened;
  const cluster = 'box';
  await api.saveCluster({ settings: { name: cluster, scheduler: 'pool', ssh: { host: 'box', configFile, ...ssh } } });
  return {
    ...opened,
    connect: () => api.connect({ cluster }),
    /** Runs a command on the other side. */
    use: () => api.queryJobs({ cluster }),
    link: async () => (await api.listClusters({})).clusters[1].link,
  };
}
