import type { DatasetJob } from '../../../contract/telemetry';
import type { State } from '../../../contract/jobs';

/** By Slurm's number for the state, which is the low byte of the log's. */
const BASE_STATES: [word: string, State][] = [
  ['PENDING', 'pending'],
  ['RUNNING', 'running'],
  ['SUSPENDED', 'suspended'],
  ['COMPLETED', 'completed'],
  ['CANCELLED', 'cancelled'],
  ['FAILED', 'failed'],
  ['TIMEOUT', 'timeout'],
  ['NODE_FAIL', 'node-failed'],
  ['PREEMPTED', 'preempted'],
  ['BOOT_FAIL', 'node-failed'],
  ['DEADLINE', 'timeout'],
  ['OUT_OF_MEMORY', 'out-of-memory'],
];
/** From bit 8 up. */
// prettier-ignore
const FLAGS = [
  'LAUNCH_FAILED', 'UPDATE_DB', 'REQUEUED', 'REQUEUE_HOLD', 'SPECIAL_EXIT', 'RESIZING', 'CONFIGURING', 'COMPLETING',
  'STOPPED',
];

export const stateSql = (code: string): string =>
  `CASE ${code} & 255 ${BASE_STATES.map(([, state], base) => `WHEN ${base} THEN '${state}'`).join(' ')} ELSE 'unknown' END`;

export function stateWords(code: number): string {
  const flags = FLAGS.filter((_, bit) => code & (256 << bit));
  return [BASE_STATES[code & 255]?.[0] ?? `State ${code & 255}`, ...flags].join('+');
}

/** The log has a wait status. Slurm writes 0 for a job that it stopped, and a number that is no signal for lack of memory. */
export function decodeExit(state: State, status: number | null): Pick<DatasetJob, 'exitCode' | 'signal'> {
  if (status === null || status < 0 || status > 0xffff || state === 'out-of-memory')
    return { exitCode: null, signal: null };
  const [signal, code] = [status & 127, status >> 8];
  if (signal > 0) return { exitCode: null, signal };
  return { exitCode: code > 0 || state === 'completed' ? code : null, signal: null };
}
