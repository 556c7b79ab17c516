import type { Duplex } from 'node:stream';
import type { Prompts } from '../clusters/prompts';
import type { ClusterRegistry } from '../clusters/registry';
import type { Emit } from '../../contract/api/calls';
import type { SshEntry } from '../../contract/interactive';
import type { JobBoardUpdate } from '../../contract/jobs';
import type { Inspector } from '../details/inspector';
import type { Monitors } from '../jobs/monitors';
import { Access } from './access';
import { serveSshToJobs } from './app-socket';
import { Forwards } from './forwards';
import { InteractiveJobs } from './interactive-jobs';
import { sshEntry, SshEntryFile } from './ssh-entries';
import { Terminals } from './terminals';
import { SSH_SERVER, Tunnels, type JobAddress } from './tunnels';

export interface Surroundings {
  home: string;
  clusters: ClusterRegistry;
  monitors: Monitors;
  inspector: Inspector;
  prompts: Prompts;
  emit: Emit;
}

/** Every way into a machine or a job. The command line uses it directly, since streams cannot be part of the API. */
export class Interactive {
  readonly access: Access;
  readonly terminals: Terminals;
  readonly tunnels: Tunnels;
  readonly forwards: Forwards;
  readonly jobs: InteractiveJobs;
  readonly entryFile: SshEntryFile;
  private serving: Promise<(() => void) | null> | null = null;

  /** One that is `resident` lets SSH entries use its connections. */
  constructor(
    readonly around: Surroundings,
    resident: boolean,
  ) {
    const { home, clusters, monitors, inspector, prompts, emit } = around;
    this.access = new Access(clusters, inspector.sweeps, prompts);
    this.terminals = new Terminals(emit);
    this.tunnels = new Tunnels(home, this.access);
    this.forwards = new Forwards(this.tunnels, emit);
    this.jobs = new InteractiveJobs(inspector.sweeps, monitors, inspector);
    this.entryFile = new SshEntryFile(home);
    if (resident) this.serving = serveSshToJobs(home, (address) => this.sshServerOf(address)).catch(() => null);
  }

  sshServerOf(address: JobAddress): Promise<Duplex> {
    return this.tunnels.connect(address, SSH_SERVER);
  }

  async sshEntryOf({ cluster, job }: JobAddress, way: string[]): Promise<SshEntry> {
    const { home, clusters } = this.around;
    const { user } = await this.access.entryTo(cluster, job);
    return sshEntry(home, clusters.get(cluster).profile.name, job, user, way);
  }

  /** A forward ends with its job. */
  onPoll({ cluster, changed }: JobBoardUpdate): void {
    this.forwards.close(
      (forward) => forward.cluster === cluster && changed.some(({ id, ended }) => ended && id === forward.job),
    );
  }

  async close(): Promise<void> {
    this.terminals.closeAll();
    this.forwards.close(() => true);
    this.tunnels.close();
    (await this.serving)?.();
    await this.entryFile.clear().catch(() => undefined);
  }
}
