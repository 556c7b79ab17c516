import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import type { TelemetryStream } from '../../src-main/contract/telemetry';
import { cpuSecondsIn } from './workloads';

const MIB = 2 ** 20;

/**
 * Writes `load.sh NAME MIB SECONDS` into a folder. It holds that much memory, uses that much CPU time, and leaves
 * what the shell measured in `NAME.times`. It lingers, so that its end is sampled.
 */
export function placeLoad(folder: string) {
  const script = `cd "$(dirname "$0")" || exit
dd if=/dev/zero bs=$(($2 * ${MIB})) count=1 2>/dev/null | { head -c 1; (ulimit -t $3; exec awk 'BEGIN { while (1) x++ }'); :; } >/dev/null 2>&1
times >"$1.times"
sleep 2.5`;
  writeFileSync(`${folder}/load.sh`, script);
  return `bash ${folder}/load.sh`;
}

const totalOf = ({ metrics }: TelemetryStream, name: 'cpuSeconds' | 'readBytes' | 'writeBytes') =>
  (metrics[name]?.points ?? []).reduce((sum, [, value]) => sum + (value ?? 0), 0);

/** A busy machine gives less than a core, so the samples are held to what the job itself measured. */
export function expectLoad(stream: TelemetryStream, timesFile: string, heldMib: number) {
  const seconds = cpuSecondsIn(timesFile);
  expect(seconds).toBeGreaterThan(1);
  expect(Math.abs(totalOf(stream, 'cpuSeconds') / seconds - 1)).toBeLessThan(0.1);
  expect(Math.abs((stream.metrics.rssBytes?.max ?? 0) / (heldMib * MIB) - 1)).toBeLessThan(0.1);
  expect(Math.abs(totalOf(stream, 'readBytes') / (heldMib * MIB) - 1)).toBeLessThan(0.1);
}
