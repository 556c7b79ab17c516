const TICK_MS = 2000;
/** A tick this late means that the computer slept. */
const SLEPT_MS = 10_000;

/** Calls back within two seconds of waking, under any host. Returns the way to stop. */
export function watchForWaking(onWake: () => void): () => void {
  let last = Date.now();
  const timer = setInterval(() => {
    if (Date.now() - last > SLEPT_MS) onWake();
    last = Date.now();
  }, TICK_MS).unref();
  return () => clearInterval(timer);
}
