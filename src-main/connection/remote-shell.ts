import { setTimeout as delay } from 'node:timers/promises';
import { Lane } from './lane';
import { readLoginEnvironment } from './login-environment';
import type { Command, Outcome, Shell } from './shell';
import { connectionError, type Transport } from './transport';

const MAX_LANES = 4;
/** A command that has waited this long behind others gets a lane of its own, if the server grants one. */
const WAIT_BEFORE_WIDENING_MS = 200;

interface Request {
  command: Command;
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
}

/** Runs scripts over one connection, on as few long-lived shells as keep a slow command from holding up the rest. */
export class RemoteShell implements Shell {
  private readonly lanes = new Set<Lane>();
  private readonly busy = new Set<Lane>();
  private readonly waiting: Request[] = [];
  private laneLimit = MAX_LANES;
  private widening = false;
  private loss: Error | null = null;
  private exports = '';

  private constructor(private readonly transport: Transport) {
    void transport.closed.then((cause) => this.abandon(connectionError(`The connection was lost: ${cause}.`)));
  }

  static async start(transport: Transport, setup: string | null): Promise<RemoteShell> {
    const shell = new RemoteShell(transport);
    const lane = await shell.openLane();
    shell.exports = await readLoginEnvironment(lane, setup);
    lane.setEnvironment(shell.exports);
    return shell;
  }

  run(command: Command): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      if (this.loss) throw this.loss;
      this.waiting.push({ command, resolve, reject });
      this.dispatch();
    });
  }

  private dispatch(): void {
    for (const lane of this.lanes) {
      if (!lane.alive) this.lanes.delete(lane);
      const request = lane.alive && !this.busy.has(lane) ? this.waiting.shift() : undefined;
      if (request) void this.serve(lane, request);
    }
    if (this.waiting.length > 0 && this.lanes.size < this.laneLimit && !this.widening) void this.widen();
  }

  private async serve(lane: Lane, request: Request): Promise<void> {
    this.busy.add(lane);
    try {
      request.resolve(await lane.run(request.command));
    } catch (error) {
      request.reject(error);
    }
    this.busy.delete(lane);
    this.dispatch();
  }

  private async widen(): Promise<void> {
    this.widening = true;
    const [first] = this.waiting;
    await delay(WAIT_BEFORE_WIDENING_MS);
    try {
      if (this.waiting[0] === first) await this.openLane();
    } catch {
      // MaxSessions: make do with the lanes there are. With none left, only a new connection helps.
      this.laneLimit = Math.max(1, this.lanes.size);
      if (this.lanes.size === 0) this.transport.close();
    }
    this.widening = false;
    this.dispatch();
  }

  private async openLane(): Promise<Lane> {
    // A server frees the slot of a closed session a moment late, so a refusal is worth one more try.
    const channel = await this.transport.open().catch(() => delay(300).then(() => this.transport.open()));
    const lane = new Lane(channel);
    lane.setEnvironment(this.exports);
    this.lanes.add(lane);
    return lane;
  }

  private abandon(loss: Error): void {
    this.loss = loss;
    for (const request of this.waiting.splice(0)) request.reject(loss);
    for (const lane of this.lanes) lane.close(loss);
  }
}
