import { toProblem, type Problem } from '$contract/common';

const SHOWN_MS = 4000;

interface Toast {
  id: number;
  content: string | Problem;
}

/** Short news about an action. A problem stays until it is dismissed. */
class Toasts {
  items = $state.raw<Toast[]>([]);
  private nextId = 0;

  say(text: string): void {
    const id = this.add(text);
    setTimeout(() => this.dismiss(id), SHOWN_MS);
  }

  report = (error: unknown): void => {
    const problem = toProblem(error);
    const isShown = this.items.some(
      ({ content }) => typeof content !== 'string' && content.message === problem.message,
    );
    if (!isShown) this.add(problem);
  };

  /** Gives the way to dismiss the problems that are reported from now on, for a page to call when it is left. */
  scope(): () => void {
    const first = this.nextId;
    return () => (this.items = this.items.filter(({ id, content }) => id < first || typeof content === 'string'));
  }

  dismiss(id: number): void {
    this.items = this.items.filter((toast) => toast.id !== id);
  }

  private add(content: Toast['content']): number {
    this.items = [...this.items.slice(-3), { id: this.nextId, content }];
    return this.nextId++;
  }
}

export const toasts = new Toasts();
