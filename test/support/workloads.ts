import { readFileSync } from 'node:fs';

/** Keeps one core busy for this many seconds. */
export const burn = (seconds: number | string) =>
  `awk 'BEGIN { while (1) x++ }' & sleep ${seconds}; kill $!; wait $! 2>/dev/null || :`;

/** Waits until a file named "go" appears in the run's folder. */
export const AWAIT_GO = 'until [ -e "$JOBDECK_RUN_DIR/go" ]; do sleep 0.4; done';

/** The sum of what a shell's `times` wrote into a file. */
export const cpuSecondsIn = (file: string) =>
  [...readFileSync(file, 'utf8').matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds),
    0,
  );

/** Burns for this long, and notes what the shell measured. */
export const timedBurn = (seconds: number) => `${burn(seconds)}; times >"$JOBDECK_RUN_DIR/times"`;

/** The share of a core that a run's `timedBurn` got, which is less than all on a busy machine. */
export function shareOfCore({ directory }: { directory: string }, seconds: number) {
  const share = Math.min(cpuSecondsIn(`${directory}/times`) / seconds, 1);
  if (!(share > 0.2)) throw new Error(`The run got ${share} of a core, which is too little to measure.`);
  return share;
}
