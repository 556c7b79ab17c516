/** Keeps one core busy for this many seconds. */
export const burn = (seconds: number | string) =>
  `awk 'BEGIN { while (1) x++ }' & sleep ${seconds}; kill $!; wait $! 2>/dev/null || :`;

/** Waits until a file named "go" appears in the run's folder. */
export const AWAIT_GO = 'until [ -e "$JOBDECK_RUN_DIR/go" ]; do sleep 0.4; done';
