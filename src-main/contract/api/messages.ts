import type { AppEvent } from './calls';
import type { Bridge, Reply } from './bridge';

/** A bridge spread over two processes exchanges these. */
export interface CallMessage {
  id: number;
  name: string;
  input: unknown;
}
export type CoreMessage = { id: number; reply: Reply } | { event: AppEvent };

/** The near end of a bridge whose core is elsewhere. The transport calls `receive` with what arrives. */
export class RemoteBridge implements Bridge {
  private readonly pending = new Map<number, (reply: Reply) => void>();
  private readonly listeners = new Set<(event: AppEvent) => void>();
  private nextId = 0;
  private loss: Reply | null = null;

  constructor(private readonly send: (message: CallMessage) => void) {}

  call(name: string, input: unknown): Promise<Reply> {
    return new Promise((resolve) => {
      if (this.loss) return resolve(this.loss);
      const id = this.nextId++;
      this.pending.set(id, resolve);
      this.send({ id, name, input });
    });
  }

  subscribe(listener: (event: AppEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  receive(message: CoreMessage): void {
    if ('event' in message) {
      for (const listener of this.listeners) listener(message.event);
    } else {
      this.pending.get(message.id)?.(message.reply);
      this.pending.delete(message.id);
    }
  }

  /** The core is gone: fails every call, now and later. */
  lose(message: string, hint: string): void {
    const problem = { kind: 'failed', message, hint } as const;
    const loss: Reply = { ok: false, problem };
    this.loss = loss;
    for (const id of [...this.pending.keys()]) this.receive({ id, reply: loss });
    this.receive({ event: { type: 'core-lost', problem } });
  }
}

/** The far end: answers a call that has arrived. */
export async function answerCall(core: Bridge, { id, name, input }: CallMessage): Promise<CoreMessage> {
  return { id, reply: await core.call(name, input) };
}
