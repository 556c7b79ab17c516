/** Lets arrow keys pass over rows without a request for each. */
const SETTLE_MS = 120;

/**
 * Runs `step`, and again after the milliseconds that it gives, until it gives null. Nothing runs while the window is
 * hidden. Returns the way to stop; a step under way can tell from its signal.
 */
export function repeat(step: (signal: AbortSignal) => Promise<number | null>): () => void {
  const stop = new AbortController();
  let timer: number;
  const tick = async (): Promise<void> => {
    const pause = document.hidden ? 1000 : await step(stop.signal);
    if (pause !== null && !stop.signal.aborted) timer = window.setTimeout(() => void tick(), pause);
  };
  timer = window.setTimeout(() => void tick(), SETTLE_MS);
  return () => {
    stop.abort();
    clearTimeout(timer);
  };
}
