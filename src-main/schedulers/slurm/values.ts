import { LAUNCH_FAILED, type Job, type JobAction, type State } from '../../contract/jobs';
import { describeIndices } from '../../contract/sweeps';
import { parseDuration, parseMemory } from '../../contract/common';

const NO_VALUE = new Set(['', 'N/A', 'n/a', '(null)', 'None', 'NONE', 'Unknown', 'None assigned']);

export const textOf = (value: string): string | null => (NO_VALUE.has(value) ? null : value);
export const numberOf = (value: string): number | null => (/^\d+$/.test(value) ? Number(value) : null);
/** Null for `UNLIMITED`, `Partition_Limit` and the other words. */
export const secondsOf = (value: string): number | null => parseDuration(value.replace(/\.\d+$/, ''));

const STATE_WORDS: Record<string, State> = {
  PENDING: 'pending',
  REQUEUED: 'pending',
  REQUEUE_FED: 'pending',
  EXPEDITING: 'pending',
  REQUEUE_HOLD: 'held',
  RESV_DEL_HOLD: 'held',
  SPECIAL_EXIT: 'held',
  CONFIGURING: 'running',
  RUNNING: 'running',
  RESIZING: 'running',
  SIGNALING: 'running',
  STOPPED: 'suspended',
  SUSPENDED: 'suspended',
  COMPLETING: 'completing',
  STAGE_OUT: 'completing',
  COMPLETED: 'completed',
  FAILED: 'failed',
  CANCELLED: 'cancelled',
  TIMEOUT: 'timeout',
  DEADLINE: 'timeout',
  OUT_OF_MEMORY: 'out-of-memory',
  PREEMPTED: 'preempted',
  NODE_FAIL: 'node-failed',
  BOOT_FAIL: 'node-failed',
};

/** A federation's copy of a job that another of its clusters has started. How that goes is not known here. */
export const REVOKED_REASON = 'Taken over by another cluster of the federation';

/** Slurm requeues only what its controller still has. */
export const REFUSED_ONCE_GONE: JobAction[] = ['requeue'];

/** What is left of the error 4021, that slurmd could not open a job's streams, once it is read as a wait status. */
const LAUNCH_SIGNAL = 53;

export const launchFailureOf = (signal: number | null | undefined, reason = ''): string | null =>
  signal === LAUNCH_SIGNAL || reason === 'JobLaunchFailure' ? LAUNCH_FAILED : null;

export function stateOf(word: string, reason: string): State {
  const state = STATE_WORDS[word] ?? STATE_WORDS[word.replace(/[ +].*/, '')] ?? 'unknown';
  return state === 'pending' && /held/i.test(reason) && reason.split(',').every((part) => /held/i.test(part))
    ? 'held'
    : state;
}

/**
 * Reads `code:signal`, or the wait status that squeue prints before 23.02. Slurm gives `0:0` for a job that it stopped
 * itself, which would read as success.
 */
export function exitOf(state: State, text: string): Pick<Job, 'exitCode' | 'signal'> {
  const [first = 0, second] = text.split(':').map(Number);
  const [code, signal] = second === undefined ? [(first >> 8) & 255, first & 127] : [first, second];
  if (state === 'out-of-memory') return { exitCode: null, signal: null };
  if (signal > 0) return { exitCode: null, signal };
  return { exitCode: code > 0 || state === 'completed' ? code : null, signal: null };
}

/** The numbers in `1-5,9` or `0-20:4`, with the zero padding of each range. */
export function expandRanges(list: string): string[] {
  return list.split(',').flatMap((range) => {
    const [, first, last, stride = '1'] = /^(\d+)-(\d+)(?::([1-9]\d*))?$/.exec(range) ?? [];
    if (first === undefined) return [range];
    const length = Math.floor((Number(last) - Number(first)) / Number(stride)) + 1;
    return Array.from({ length }, (_, step) =>
      String(Number(first) + step * Number(stride)).padStart(first.length, '0'),
    );
  });
}

/** `r[1-2]n[08-09],big` is five hosts. */
export function expandHostList(list: string): string[] {
  const expand = (name: string): string[] => {
    const [, before, ranges = '', after = ''] = /^([^[]*)\[([^\]]*)\](.*)$/.exec(name) ?? [];
    if (before === undefined) return [name];
    const tails = expand(after);
    return expandRanges(ranges).flatMap((number) => tails.map((tail) => before + number + tail));
  };
  return (textOf(list)?.match(/(?:[^,[]|\[[^\]]*\])+/g) ?? []).flatMap(expand);
}

/** A job for each task of a row such as `6_[1-5,9%2]`, and else the job itself. */
export function unfold(job: Job): Job[] {
  if (!job.id.includes('_')) return [job];
  const [, arrayId, single, ranges] = /^(\d+)_(?:(\d+)|\[([^%\]]*).*\])$/.exec(job.id) ?? [];
  if (arrayId === undefined) return [job];
  if (single !== undefined) return [{ ...job, arrayId, arrayIndex: single }];
  return expandRanges(ranges ?? '').map((arrayIndex) => ({
    ...job,
    id: `${arrayId}_${arrayIndex}`,
    rawId: null,
    arrayId,
    arrayIndex,
  }));
}

/** Reads `gpu:t4:2(S:0),gpu:l40:3`, with any of the prefixes that requests have had. */
export function gpusInGres(gres: string): { count: number; models: string[] } {
  let count = 0;
  const models = new Set<string>();
  for (const item of gres.replace(/\([^)]*\)/g, '').split(',')) {
    const [kind, ...parts] = item.replace(/^gres[:/]/, '').split(/[:=]/);
    if (kind !== 'gpu') continue;
    count += /^\d+$/.test(parts.at(-1) ?? '') ? Number(parts.pop()) : 1;
    if (parts[0]) models.add(parts[0]);
  }
  return { count, models: [...models] };
}

/** Reads `cpu=2,mem=4G,gres/gpu=2,gres/gpu:a100=2`, where the typed entries describe the same GPUs again. */
export function readTres(tres: string): Pick<Job, 'cpus' | 'memoryBytes' | 'gpus' | 'gpuModels'> {
  const amounts = new Map(tres.split(',').map((item) => item.split('=') as [string, string]));
  const typed = [...amounts].filter(([name]) => name.startsWith('gres/gpu:'));
  return {
    cpus: numberOf(amounts.get('cpu') ?? ''),
    memoryBytes: parseMemory(amounts.get('mem') ?? ''),
    gpus: numberOf(amounts.get('gres/gpu') ?? '') ?? typed.reduce((sum, [, count]) => sum + Number(count), 0),
    gpuModels: typed.map(([name]) => name.slice('gres/gpu:'.length)),
  };
}

/** `1-3,7` for ascending numbers. */
export const compactRanges = (numbers: (string | number)[]): string =>
  describeIndices(numbers.map(Number)).replaceAll(' ', '');
