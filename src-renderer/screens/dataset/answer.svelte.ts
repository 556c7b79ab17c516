import { onDestroy, untrack } from 'svelte';
import { toProblem, type Problem } from '$contract/common';
import { Load } from '../metrics/load.svelte';

/**
 * The core's answer to a question that changes as the user types. One is asked at a time and only the newest waits,
 * and the last answer stays in view meanwhile. Make it while a component is set up.
 */
export class Answer<Question, Value> {
  value = $state.raw<Value | null>(null);
  /** What `value` answers. */
  question = $state.raw<Question | null>(null);
  problem = $state.raw<Problem | null>(null);
  isAsking = $state(false);
  /** For questions that can take long. */
  readonly load = new Load();
  private attempt = $state(0);
  private waiting: Question | null = null;

  constructor(
    wanted: () => Question,
    private readonly ask: (question: Question, token: string) => Promise<Value>,
  ) {
    $effect(() => {
      void this.attempt;
      this.waiting = wanted();
      untrack(() => this.isAsking || void this.catchUp());
      return () => (this.waiting = null);
    });
    onDestroy(() => this.load.cancel());
  }

  askAgain(): void {
    this.attempt += 1;
  }

  private async catchUp(): Promise<void> {
    this.isAsking = true;
    for (let question = this.waiting; question !== null; question = this.waiting) {
      this.waiting = null;
      const asked = question;
      try {
        const value = await this.load.run((token) => this.ask(asked, token));
        [this.value, this.question, this.problem] = [value, asked, null];
      } catch (error) {
        this.problem = toProblem(error);
      }
    }
    this.isAsking = false;
  }
}
