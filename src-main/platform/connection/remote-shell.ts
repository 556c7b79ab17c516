import { setTimeout as delay } from 'node:timers/promises';
import { ShellChannel } from './shell-channel';
import type { Command, Outcome, Shell } from './shell';
import { connectionError, type Transport } from './transport';
import { collect } from './yielding';

/** With two shells, most commands find one to spare and need not yield. A third is opened under load. */
const CHANNELS = { usual: 2, most: 3 };
const WAIT_BEFORE_WIDENING_MS = 200;

interface Request {
  /** Does the work on a channel, and is told if no other is free. */
  use(channel: ShellChannel, isLastFree: boolean): Promise<void>;
  reject(error: unknown): void;
}

/** Runs scripts over one connection, on a few long-lived shells, so that a slow command never holds up the rest. */
export class RemoteShell implements Shell {
  /** The lines that give a shell the login's environment. */
  exports = '';
  private readonly channels = new Set<ShellChannel>();
  private readonly busy = new Set<ShellChannel>();
  private readonly waiting: Request[] = [];
  private channelLimit = CHANNELS.most;
  private widening = false;
  private loss: Error | null = null;

  private constructor(readonly transport: Transport) {
    void transport.closed.then((cause) => this.abandon(connectionError(`The connection was lost: ${cause}.`)));
  }

  /** `readEnvironment` gets the first shell, and gives the `export` lines for all. */
  static async start(
    transport: Transport,
    readEnvironment: (channel: ShellChannel) => Promise<string>,
  ): Promise<RemoteShell> {
    const shell = new RemoteShell(transport);
    const channel = await shell.openChannel();
    shell.exports = await readEnvironment(channel);
    channel.setEnvironment(shell.exports);
    shell.dispatch();
    return shell;
  }

  async run(command: Command): Promise<Outcome> {
    const mayYield = !command.bulk && command.input === undefined;
    const { outcome, yieldedAt } = await this.withChannel(async (channel, isLastFree) => {
      const yieldedAt = mayYield && isLastFree ? Date.now() : null;
      return { outcome: await (yieldedAt === null ? channel.run(command) : channel.start(command)), yieldedAt };
    });
    if (yieldedAt === null) return outcome;
    return collect(command, yieldedAt, outcome, (path) => this.withChannel((channel) => channel.look(command, path)));
  }

  private withChannel<T>(work: (channel: ShellChannel, isLastFree: boolean) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.loss) throw this.loss;
      this.waiting.push({ use: (channel, isLastFree) => work(channel, isLastFree).then(resolve), reject });
      this.dispatch();
    });
  }

  private dispatch(): void {
    for (const channel of this.channels) if (!channel.alive) this.channels.delete(channel);
    const idle = [...this.channels].filter((channel) => !this.busy.has(channel));
    idle.forEach((channel, index) => {
      const request = this.waiting.shift();
      if (request) void this.serve(channel, request, index === idle.length - 1);
    });
    const wanted = Math.min(this.waiting.length > 0 ? CHANNELS.most : CHANNELS.usual, this.channelLimit);
    if (this.channels.size < wanted && !this.widening && !this.loss) void this.widen();
  }

  private async serve(channel: ShellChannel, request: Request, isLastFree: boolean): Promise<void> {
    this.busy.add(channel);
    try {
      await request.use(channel, isLastFree);
    } catch (error) {
      request.reject(error);
    }
    this.busy.delete(channel);
    this.dispatch();
  }

  private async widen(): Promise<void> {
    this.widening = true;
    try {
      if (this.channels.size >= CHANNELS.usual) await delay(WAIT_BEFORE_WIDENING_MS, null, { ref: false });
      if (this.channels.size < CHANNELS.usual || this.waiting.length > 0) await this.openChannel();
    } catch {
      // MaxSessions: make do with the channels there are. With none left, only a new connection helps.
      this.channelLimit = Math.max(1, this.channels.size);
      if (this.channels.size === 0) return this.transport.close();
    }
    this.widening = false;
    this.dispatch();
  }

  private async openChannel(): Promise<ShellChannel> {
    const session = await this.transport.open().catch(async (error: unknown) => {
      if (this.channels.size > 0 || this.loss) throw error;
      // A server frees the slot of a closed session a moment late, so the only channel is worth one more try.
      await delay(500);
      return this.transport.open();
    });
    const channel = new ShellChannel(session);
    channel.setEnvironment(this.exports);
    this.channels.add(channel);
    if (this.loss) channel.close();
    return channel;
  }

  private abandon(loss: Error): void {
    this.loss = loss;
    for (const request of this.waiting.splice(0)) request.reject(loss);
    for (const channel of this.channels) channel.close(loss);
  }
}
