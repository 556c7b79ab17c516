import { setTimeout as delay } from 'node:timers/promises';
import { Lane } from './shell-channel';
import type { Command, Outcome, Shell } from './shell';
import { connectionError, type Transport } from './transport';
import { collect } from './yielding';

/** With two shells, most commands find one to spare and need not yield. A third is opened under load. */
const LANES = { usual: 2, most: 3 };
const WAIT_BEFORE_WIDENING_MS = 200;

interface Request {
  /** Does the work on a lane, and is told if no other is free. */
  use(lane: Lane, isLastFree: boolean): Promise<void>;
  reject(error: unknown): void;
}

/** Runs scripts over one connection, on a few long-lived shells, so that a slow command never holds up the rest. */
export class RemoteShell implements Shell {
  private readonly lanes = new Set<Lane>();
  private readonly busy = new Set<Lane>();
  private readonly waiting: Request[] = [];
  private laneLimit = LANES.most;
  private widening = false;
  private loss: Error | null = null;
  private exports = '';

  private constructor(private readonly transport: Transport) {
    void transport.closed.then((cause) => this.abandon(connectionError(`The connection was lost: ${cause}.`)));
  }

  /** `readEnvironment` gets the first shell, and gives the `export` lines for all. */
  static async start(transport: Transport, readEnvironment: (lane: Lane) => Promise<string>): Promise<RemoteShell> {
    const shell = new RemoteShell(transport);
    const lane = await shell.openLane();
    shell.exports = await readEnvironment(lane);
    lane.setEnvironment(shell.exports);
    shell.dispatch();
    return shell;
  }

  async run(command: Command): Promise<Outcome> {
    const mayYield = !command.bulk && command.input === undefined;
    const { outcome, yieldedAt } = await this.withLane(async (lane, isLastFree) => {
      const yieldedAt = mayYield && isLastFree ? Date.now() : null;
      return { outcome: await (yieldedAt === null ? lane.run(command) : lane.start(command)), yieldedAt };
    });
    if (yieldedAt === null) return outcome;
    return collect(command, yieldedAt, outcome, (path) => this.withLane((lane) => lane.look(command, path)));
  }

  private withLane<T>(work: (lane: Lane, isLastFree: boolean) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.loss) throw this.loss;
      this.waiting.push({ use: (lane, isLastFree) => work(lane, isLastFree).then(resolve), reject });
      this.dispatch();
    });
  }

  private dispatch(): void {
    for (const lane of this.lanes) if (!lane.alive) this.lanes.delete(lane);
    const idle = [...this.lanes].filter((lane) => !this.busy.has(lane));
    idle.forEach((lane, place) => {
      const request = this.waiting.shift();
      if (request) void this.serve(lane, request, place === idle.length - 1);
    });
    const wanted = Math.min(this.waiting.length > 0 ? LANES.most : LANES.usual, this.laneLimit);
    if (this.lanes.size < wanted && !this.widening && !this.loss) void this.widen();
  }

  private async serve(lane: Lane, request: Request, isLastFree: boolean): Promise<void> {
    this.busy.add(lane);
    try {
      await request.use(lane, isLastFree);
    } catch (error) {
      request.reject(error);
    }
    this.busy.delete(lane);
    this.dispatch();
  }

  private async widen(): Promise<void> {
    this.widening = true;
    try {
      if (this.lanes.size >= LANES.usual) await delay(WAIT_BEFORE_WIDENING_MS, null, { ref: false });
      if (this.lanes.size < LANES.usual || this.waiting.length > 0) await this.openLane();
    } catch {
      // MaxSessions: make do with the lanes there are. With none left, only a new connection helps.
      this.laneLimit = Math.max(1, this.lanes.size);
      if (this.lanes.size === 0) return this.transport.close();
    }
    this.widening = false;
    this.dispatch();
  }

  private async openLane(): Promise<Lane> {
    const channel = await this.transport.open().catch(async (error: unknown) => {
      if (this.lanes.size > 0 || this.loss) throw error;
      // A server frees the slot of a closed session a moment late, so the only lane is worth one more try.
      await delay(500);
      return this.transport.open();
    });
    const lane = new Lane(channel);
    lane.setEnvironment(this.exports);
    this.lanes.add(lane);
    if (this.loss) lane.close();
    return lane;
  }

  private abandon(loss: Error): void {
    this.loss = loss;
    for (const request of this.waiting.splice(0)) request.reject(loss);
    for (const lane of this.lanes) lane.close(loss);
  }
}
