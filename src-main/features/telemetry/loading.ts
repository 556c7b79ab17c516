import type { Emit } from '../../contract/api/calls';
import { failure } from '../../contract/common';
import type { Telemetry } from '../../contract/telemetry';

const REPORT_GAP_MS = 150;
/** Drawing takes the processor from reading, so a new picture waits for this long, and for half of the time so far. */
const PICTURE_GAP_MS = 600;

/** A long piece of work as its doer sees it. */
export interface Loading {
  signal: AbortSignal;
  /** `share` is null where it cannot be told. `soFar` is called only if someone watches. */
  report(step: string, share: number | null, soFar?: () => Telemetry): void;
}

/** However a cancelled piece of work ends, it fails with the same words. */
export async function cancellable<T>(loading: Loading, work: () => Promise<T>): Promise<T> {
  try {
    loading.signal.throwIfAborted();
    const result = await work();
    loading.signal.throwIfAborted();
    return result;
  } catch (error) {
    throw loading.signal.aborted ? failure('Loading was cancelled.') : error;
  }
}

/** The loads under way, by the token that their callers chose. */
export class Loadings {
  private readonly running = new Map<string, AbortController>();

  constructor(private readonly emit: Emit) {}

  async run<T>(token: string | undefined, work: (loading: Loading) => Promise<T>): Promise<T> {
    const stop = new AbortController();
    const startedAt = Date.now();
    let [reportedAt, nextPictureAt] = [0, 0];
    const report = (step: string, share: number | null, soFar?: () => Telemetry): void => {
      if (token === undefined || Date.now() - reportedAt < REPORT_GAP_MS) return;
      reportedAt = Date.now();
      const picture = reportedAt >= nextPictureAt ? soFar?.() : undefined;
      if (picture?.streams.length) nextPictureAt = reportedAt + Math.max(PICTURE_GAP_MS, (reportedAt - startedAt) / 2);
      this.emit({ type: 'loading', token, step, share, soFar: picture });
    };
    if (token !== undefined) this.running.set(token, stop);
    try {
      return await work({ signal: stop.signal, report });
    } finally {
      if (token !== undefined) this.running.delete(token);
    }
  }

  cancel(token: string): void {
    this.running.get(token)?.abort();
  }

  cancelAll(): void {
    for (const stop of this.running.values()) stop.abort();
  }
}
