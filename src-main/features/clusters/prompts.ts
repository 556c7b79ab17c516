import { randomUUID } from 'node:crypto';
import type { Ask } from '../../platform/connection/sign-in';
import { CANCELLED, signInError } from '../../platform/connection/transport';
import type { Emit } from '../../contract/api/calls';
import type { Answer, Prompt } from '../../contract/clusters';

/** Carries the questions of a sign-in to whichever host shows them, and the answers back. */
export class Prompts {
  private readonly open = new Map<string, { prompt: Prompt; settle(answer: Answer | null): void }>();

  constructor(private readonly emit: Emit) {}

  list(): Prompt[] {
    return [...this.open.values()].map(({ prompt }) => prompt);
  }

  answer(id: string, answer: Answer | null): void {
    this.open.get(id)?.settle(answer);
  }

  askFor(clusterName: string): Ask {
    return (question, signal) =>
      new Promise((resolve, reject) => {
        const id = randomUUID();
        const withdraw = (): void => settle(null);
        const settle = (answer: Answer | null): void => {
          signal.removeEventListener('abort', withdraw);
          this.open.delete(id);
          this.emit({ type: 'prompts', prompts: this.list() });
          if (answer) resolve(answer);
          else reject(signInError(question.kind === 'host-key' ? 'The host key was not accepted.' : CANCELLED));
        };
        if (signal.aborted) return withdraw();
        signal.addEventListener('abort', withdraw);
        this.open.set(id, { prompt: { id, clusterName, question }, settle });
        this.emit({ type: 'prompts', prompts: this.list() });
      });
  }
}
