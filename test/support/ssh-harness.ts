import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, onTestFinished } from 'vitest';
import { LINK_WAITS, SshLink, type LinkWaits } from '../../src-main/platform/connection/ssh-link';
import { sshSettingsSchema, type TransportName } from '../../src-main/contract/clusters';
import { SecretStore } from '../../src-main/platform/storage/secret-store';
import { Sshd } from '../lab/sshd';
import { openApp, scratch } from './fixtures';

export function newSshd() {
  const sshd = new Sshd();
  onTestFinished(() => sshd.remove());
  return sshd;
}

/** An agent of the test's own that holds these keys. Gives its socket. */
export async function newAgent(sshd: Sshd, keys: string[]) {
  const socket = sshd.path('agent');
  const agent = spawn('ssh-agent', ['-D', '-a', socket], { stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => void agent.kill());
  // Its socket exists a moment before it listens, and it prints only afterwards.
  await once(agent.stdout, 'data');
  execFileSync('ssh-add', keys, { env: { ...process.env, SSH_AUTH_SOCK: socket }, stdio: 'ignore' });
  return socket;
}

/** The core, with the host "box" of an SSH config saved as a cluster that runs jobs itself. */
export async function openBoxOver(transport: TransportName | null, configFile: string, ssh = {}, options = {}) {
  const opened = await openApp(options);
  const { api } = opened;
  const cluster = 'box';
  const settings = { name: cluster, scheduler: 'pool', ssh: { host: 'box', configFile, transport, ...ssh } } as const;
  await api.saveCluster({ settings, cluster: (await api.listClusters({})).clusters[1]?.id });
  return {
    ...opened,
    connect: () => api.connect({ cluster }),
    /** Runs a command on the other side. */
    use: () => api.queryJobs({ cluster }),
    link: async () => (await api.listClusters({})).clusters[1].link,
  };
}

/** Declares the tests once for each transport. */
export function overBothTransports(
  declare: (tools: { transport: TransportName; openBox: BoxOpener; openLink: LinkOpener }) => void,
) {
  describe.each(['ssh2', 'openssh'] as const)('over %s', (transport) => {
    declare({
      transport,
      openBox: (...args) => openBoxOver(transport, ...args),
      openLink: (...args) => openLinkOver(transport, ...args),
    });
  });
}
type BoxOpener = (configFile: string, ssh?: object, options?: object) => ReturnType<typeof openBoxOver>;
type LinkOpener = (configFile: string, ssh?: object, waits?: Partial<LinkWaits>) => ReturnType<typeof openLinkOver>;

/** A bare link to "box", for running scripts of the test's own. */
export function openLinkOver(
  transport: TransportName | null,
  configFile: string,
  ssh = {},
  waits: Partial<LinkWaits> = {},
) {
  const link = new SshLink(
    sshSettingsSchema.parse({ host: 'box', configFile, transport, ...ssh }),
    new SecretStore(scratch(), null).vault('box'),
    { ...LINK_WAITS, ...waits },
  );
  onTestFinished(() => link.disconnect());
  const run = async (script: string, more = {}) => {
    const outcome = await link.run({ label: 'Trying', script, ...more });
    return { ...outcome, stdout: outcome.stdout.toString() };
  };
  return { link, run };
}

export const PASSWORDS_ONLY = ['PubkeyAuthentication no', 'PasswordAuthentication yes'];
export const KEY_AND_CODE = [
  'KbdInteractiveAuthentication yes',
  'AuthenticationMethods publickey,keyboard-interactive',
];
