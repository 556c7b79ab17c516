import { epochSeconds, toProblem, type Reading } from '$contract/common';

/** The window's copy of one of the core's readings. */
export class Remote<Value> {
  reading = $state.raw<Reading<Value>>({ value: null, updatedAt: null, problem: null });

  private takes = 0;

  constructor(private readonly read: (fresh: boolean) => Promise<Reading<Value>>) {}

  async load(fresh = false): Promise<void> {
    const { takes } = this;
    const reading = await this.read(fresh).catch((error: unknown) => ({ ...this.reading, problem: toProblem(error) }));
    if (takes === this.takes) this.reading = reading;
  }

  /** The answer to a change. It is newer than any reading that is under way. */
  take(value: Value): void {
    this.takes += 1;
    this.reading = { value, updatedAt: epochSeconds(), problem: null };
  }
}
