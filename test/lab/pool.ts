import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { Cable } from './cable';
import { freePort, Sshd } from './sshd';

export interface PoolSetup {
  /** Whether the workers see the head's files, for all or for each. */
  shared?: boolean | boolean[];
  /** The account on each worker, which is named after its login shell. Only `bash` can write to the head's folders. */
  accounts?: string[];
}

/** A head and its workers w1, w2 and w3, each a real sshd with a home of its own. Each worker has its own network. It needs root. */
export class PoolLab {
  readonly head = new Sshd();
  readonly workers = [new Sshd(), new Sshd(), new Sshd()];
  readonly cables: Cable[] = [];
  readonly names = ['w1', 'w2', 'w3'];
  readonly queue = this.head.path('bash/.jobdeck/queue');
  readonly key = this.head.path('bash/.ssh/id_ed25519');
  readonly root = this.head.path("bash/it's 100%");
  /** A folder that all machines see, for what a test and its runs tell each other. */
  readonly board = this.head.path('board');

  async start({ shared = true, accounts = [] }: PoolSetup = {}) {
    mkdirSync(this.board);
    chmodSync(this.board, 0o777);
    chmodSync(this.head.write('board/events', ''), 0o666);
    for (const [index, worker] of this.workers.entries()) {
      worker.port = await freePort();
      const cable = new Cable(worker.port);
      this.cables.push(cable);
      [worker.address, worker.launcher] = [cable.address, cable.launcher];
      worker.hidden = (Array.isArray(shared) ? shared[index] : shared) ? [] : [this.head.path('bash')];
      worker.authorize(this.head.path('key'));
    }
    await Promise.all([this.head, ...this.workers].map((server) => server.start()));
    this.head.write('bash/.ssh/id_ed25519', readFileSync(this.head.path('key')), 0o600);
    const blocks = this.workers.map((worker, index) =>
      worker.hostBlock(this.names[index], [`User ${accounts[index] ?? 'bash'}`, `IdentityFile ${this.key}`]),
    );
    this.head.write('bash/.ssh/config', blocks.join(''));
    execFileSync('chown', ['-R', `--reference=${this.head.path('bash')}`, this.head.path('bash/.ssh')]);
    return this;
  }

  /** The options of `jobdeck cluster add` for a pool with these slots on its first workers. */
  options(slots: number[]) {
    const workers = slots.flatMap((count, index) => ['--worker', `${this.names[index]}:${count}`]);
    const ssh = ['--ssh', 'box', '--ssh-config', this.head.clientConfig()];
    return [...ssh, '--scheduler', 'pool', '--root', this.root, ...workers];
  }

  /** The queue's files and what each machine runs, for a test that has failed. */
  describe() {
    const script =
      "ls waiting offered; grep -r '' running stop busy workers logins parallel* scratch/*.errors arrays/*/journal";
    const files = spawnSync('sh', ['-c', script], { cwd: this.queue, encoding: 'utf8' }).stdout;
    return [files, ...[this.head, ...this.workers].map((server) => server.commands())]
      .join('\n\n')
      .replace(/(.{200}).+/g, '$1');
  }

  async remove() {
    await this.head.switchOff();
    if (existsSync(`${this.queue}/scratch`)) rmSync(readlinkSync(`${this.queue}/scratch`), { recursive: true });
    await Promise.all([this.head, ...this.workers].map((server) => server.remove()));
    for (const cable of this.cables) cable.remove();
  }
}
