import { DAY_SECONDS } from './clock';
import type { RowSink } from './line-parser';
import type { Plan } from './plan';

/** Whether a row's time or stream depends on all rows before it, so that one thread has to read them. */
export const needsRepairs = ({ clock, rounds }: Plan): boolean => !clock || clock.kind === 'daily' || rounds !== null;

/**
 * Gives rows what their file leaves out: the day, the GPU, or a time one second after the last of their stream. With
 * rounds, stream `key` becomes those from `key * size` on.
 */
export class Repairs implements RowSink {
  private days = 0;
  private lastTime = -Infinity;
  private readonly turns: { position: number; time: number }[] = [];
  private readonly counts: number[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly sink: RowSink,
  ) {}

  add(row: Float64Array, key: number): void {
    const time = this.withDay(row[0] as number);
    const stream = this.takeTurn(key, time);
    row[0] = this.plan.clock ? time : (this.counts[stream] = (this.counts[stream] ?? -1) + 1);
    this.sink.add(row, stream);
  }

  pause(seconds: number): void {
    this.sink.pause(this.withDay(seconds));
  }

  /** A damaged row keeps its place in the round. */
  skip(key: number): void {
    this.sink.skip(key < 0 ? key : this.takeTurn(key, this.turns[key]?.time ?? NaN));
  }

  private withDay(seconds: number): number {
    if (this.plan.clock?.kind === 'daily' && seconds < this.lastTime - DAY_SECONDS / 2) this.days += 1;
    this.lastTime = seconds;
    return seconds + this.days * DAY_SECONDS;
  }

  private takeTurn(key: number, time: number): number {
    const { rounds } = this.plan;
    if (!rounds) return key;
    const turn = (this.turns[key] ??= { position: -1, time });
    const startsRound = Math.abs(time - turn.time) > (rounds.pause ?? Infinity);
    turn.position = startsRound ? 0 : (turn.position + 1) % rounds.size;
    turn.time = time;
    return key * rounds.size + turn.position;
  }
}
