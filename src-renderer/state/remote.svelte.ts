import type { Reading } from '$contract/node-calls';
import { toProblem } from '$contract/problem';

/** The window's copy of one of the core's readings. */
export class Remote<Value> {
  reading = $state.raw<Reading<Value>>({ value: null, updatedAt: null, problem: null });

  constructor(private readonly read: (fresh: boolean) => Promise<Reading<Value>>) {}

  async load(fresh = false): Promise<void> {
    this.reading = await this.read(fresh).catch((error: unknown) => ({ ...this.reading, problem: toProblem(error) }));
  }
}
