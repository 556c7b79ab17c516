import type { Run } from '../../../contract/sweeps';
import { isQueued } from '../store/sweep-record';
import { scaled } from '../track/pauses';

const GAP_MS = { first: scaled(2000), whileActive: scaled(10_000), longest: scaled(60_000) };

const countQueued = (runs: Run[]): number => runs.filter(isQueued).length;

/** Says when to try unsent runs again: soon after a run has left the queue, and ever more seldom while nothing helps. */
export class SendPacer {
  private triedAt = 0;
  private queued = 0;
  private gapMs = GAP_MS.first;

  isDue(runs: Run[]): boolean {
    const queued = countQueued(runs);
    if (queued < this.queued) this.gapMs = GAP_MS.first;
    this.queued = queued;
    return Date.now() - this.triedAt >= Math.max(this.gapMs, queued > 0 ? GAP_MS.whileActive : 0);
  }

  noteTry(runs: Run[], sentAny: boolean): void {
    this.triedAt = Date.now();
    this.queued = countQueued(runs);
    this.gapMs = sentAny ? GAP_MS.first : Math.min(this.gapMs * 1.5, GAP_MS.longest);
  }
}
