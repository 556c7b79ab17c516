/**
 * Runs a task one at a time. A call made while it runs gets the next run, which all such calls share, so every caller
 * sees a result that is newer than its call.
 */
export function singleFlight(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  let next: Promise<void> | null = null;
  const start = (): Promise<void> => {
    next = null;
    running = task().finally(() => (running = null));
    return running;
  };
  return () => next ?? (running ? (next = running.then(start, start)) : start());
}
