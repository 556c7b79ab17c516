import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { quote } from '../../platform/connection/quote';
import type { Tunnel, TunnelTarget } from '../../platform/connection/ssh/tunnel';
import { LOCAL_CLUSTER } from '../../contract/clusters';
import type { Access } from './access';
import jobSshd from './job-sshd.sh?raw';
import { jobKeys } from './ssh-keys';

/** A tunnel holds a session on the login node and a step in the job. */
const IDLE_MS = 120_000;

export interface JobAddress {
  cluster: string;
  job: string;
  signsInAgain?: boolean;
}

/** What job-sshd.sh takes for a request to start a second sshd, for the system's ssh. */
export const SSH_SERVER: TunnelTarget = { command: 'jobdeck-sshd' };

interface Shared {
  opening: Promise<Tunnel | 'here'>;
  users: number;
  timer?: NodeJS.Timeout;
}

/** One SSH connection into each job, which carries all of its forwarded ports and SSH sessions. */
export class Tunnels {
  private readonly shared = new Map<string, Shared>();
  private readonly closing = new AbortController();

  constructor(
    private readonly home: string,
    private readonly access: Access,
  ) {}

  /** Fails if the job cannot be reached. */
  async prepare(address: JobAddress, target: TunnelTarget): Promise<void> {
    (await this.borrow(address, target)).giveBack();
  }

  async connect(address: JobAddress, target: TunnelTarget): Promise<Duplex> {
    const { tunnel, giveBack } = await this.borrow(address, target);
    try {
      return (await (tunnel === 'here' ? connectHere(target) : tunnel.connect(target))).once('close', giveBack);
    } catch (error) {
      giveBack();
      throw error;
    }
  }

  close(): void {
    this.closing.abort();
  }

  private async borrow(address: JobAddress, target: TunnelTarget) {
    // A job on this computer needs an sshd only to serve SSH.
    const needsSshd = 'command' in target && address.cluster === LOCAL_CLUSTER;
    const key = `${address.cluster} ${address.job} ${String(needsSshd)}`;
    const forget = (): boolean => this.shared.get(key) === shared && this.shared.delete(key);
    const shared: Shared = this.shared.get(key) ?? { opening: this.open(address, needsSshd, forget), users: 0 };
    this.shared.set(key, shared);
    clearTimeout(shared.timer);
    shared.users += 1;
    const tunnel = await shared.opening.catch((error: unknown) => {
      forget();
      throw error;
    });
    const giveBack = (): void => {
      // Opening one that had a sign-in of its own again would mean another.
      if ((shared.users -= 1) > 0 || address.signsInAgain) return;
      shared.timer = setTimeout(() => forget() && tunnel !== 'here' && tunnel.close(), IDLE_MS).unref();
    };
    return { tunnel, giveBack };
  }

  private async open(
    { cluster, job, signsInAgain }: JobAddress,
    needsSshd: boolean,
    onClose: () => void,
  ): Promise<Tunnel | 'here'> {
    const { user, isHere } = await this.access.entryTo(cluster, job);
    if (isHere && !needsSshd) return 'here';
    const { own, host } = await jobKeys(this.home);
    const prepare = `host_key=${quote(host.private)} public_key=${quote(own.public)}\n${jobSshd}`;
    const request = {
      label: `Connecting to job ${job}`,
      script: { prepare, run: 'serve' },
      signsInAgain,
      signal: this.closing.signal,
    };
    const server = await this.access.start({ cluster, job }, request);
    void server.ended.then(onClose);
    const { openTunnel } = await import('../../platform/connection/ssh/tunnel');
    return openTunnel(server, user, own.private);
  }
}

async function connectHere(target: TunnelTarget): Promise<Duplex> {
  const socket =
    'port' in target
      ? connect({ host: 'localhost', port: target.port, autoSelectFamily: true })
      : connect('socket' in target ? target.socket : '');
  await once(socket, 'connect');
  return socket;
}
