import { runForText, type Shell } from '../../platform/connection/shell';

/** A reading is only good to a second, and a smaller correction would make a countdown stutter. */
const LEAST_CORRECTION_SECONDS = 2;

/** The time on a cluster, which this computer's clock may be far from. */
export class ClusterClock {
  private offset: number | null = null;

  constructor(private readonly shell: Shell) {}

  /** In epoch seconds; null until it has been read. */
  now(): number | null {
    return this.offset === null ? null : Math.floor(Date.now() / 1000 + this.offset);
  }

  async read(): Promise<number> {
    const askedAt = Date.now();
    const text = await runForText(this.shell, { label: 'Reading the clock', script: 'date +%s' });
    const offset = Number(text) + 0.5 - (askedAt + Date.now()) / 2000;
    if (Math.abs(offset - (this.offset ?? Infinity)) >= LEAST_CORRECTION_SECONDS) this.offset = offset;
    return this.now() ?? Number(text);
  }
}
