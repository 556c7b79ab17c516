import { isDeepStrictEqual } from 'node:util';
import type { TunnelTarget } from '../../platform/connection/ssh/tunnel';
import type { Emit } from '../../contract/api/calls';
import { LOCAL_CLUSTER } from '../../contract/clusters';
import type { Forward } from '../../contract/interactive';
import { listenOnLoopback, type Listener } from './loopback';
import type { JobAddress, Tunnels } from './tunnels';

interface Entry {
  address: JobAddress;
  target: TunnelTarget;
  listener: Listener;
}

const forwardOf = ({ address: { cluster, job }, target, listener }: Entry): Forward => ({
  cluster,
  job,
  port: 'port' in target ? target.port : null,
  localPort: listener.port,
});

/** The ports of this computer that lead into jobs. Each outlasts a lost link, since its tunnel opens on demand. */
export class Forwards {
  private entries: Entry[] = [];

  constructor(
    private readonly tunnels: Tunnels,
    private readonly emit: Emit,
  ) {}

  /** Those for pages, and not for SSH. */
  list(): Forward[] {
    return this.entries.filter(({ target }) => !('command' in target)).map(forwardOf);
  }

  async open(address: JobAddress, target: TunnelTarget, localPort?: number): Promise<Forward> {
    await this.tunnels.prepare(address, target);
    const known = this.entries.find(
      (entry) =>
        entry.address.cluster === address.cluster &&
        entry.address.job === address.job &&
        isDeepStrictEqual(entry.target, target) &&
        (localPort ?? entry.listener.port) === entry.listener.port,
    );
    if (known) return forwardOf(known);
    const listen = (port: number): Promise<Listener> =>
      listenOnLoopback(port, () => this.tunnels.connect(address, target));
    // On this computer, the job may be about to take its port.
    const alike = 'port' in target && address.cluster !== LOCAL_CLUSTER ? target.port : 0;
    const entry = {
      address,
      target,
      listener: await (localPort ? listen(localPort) : listen(alike).catch(() => listen(0))),
    };
    this.entries.push(entry);
    this.emit({ type: 'forwards', forwards: this.list() });
    return forwardOf(entry);
  }

  close(isDone: (forward: Forward) => boolean): void {
    const done = this.entries.filter((entry) => isDone(forwardOf(entry)));
    for (const { listener } of done) listener.close();
    this.entries = this.entries.filter((entry) => !done.includes(entry));
    if (done.length > 0) this.emit({ type: 'forwards', forwards: this.list() });
  }
}
