import { inputError } from '../../../contract/common';
import { compareNaturally } from '../../../contract/jobs';
import type { TelemetryStream } from '../../../contract/telemetry';
import { isGpuMetric, type Columns } from './columns';
import { KEY_SEPARATOR, MOST_STREAMS } from './reader/plan';

export type StreamName = Pick<TelemetryStream, 'node' | 'step' | 'task' | 'gpu'>;

const PARTS = ['step', 'node', 'task', 'gpu'] as const;

/** The columns that tell a file's streams apart. A script's `step` beside GPU figures alone counts its own progress. */
export function namingColumns({ keyColumns, metrics }: Columns): (readonly [keyof StreamName, number])[] {
  const hasSteps = keyColumns.task !== undefined && metrics.some(({ metric }) => !isGpuMetric(metric));
  return PARTS.flatMap((part) => {
    const index = keyColumns[part];
    return index === undefined || (part === 'step' && !hasSteps) ? [] : [[part, index] as const];
  }).sort((a, b) => a[1] - b[1]);
}

export const tooManyStreams = (fileName: string) =>
  inputError(`${fileName} has more than ${MOST_STREAMS} GPUs, nodes, steps or tasks, which is the limit.`);

/** A GPU file of the Supercloud Dataset has its node in its own name. */
export function nameOf(key: string, parts: (keyof StreamName)[], fileName: string): StreamName {
  const cells = key.split(KEY_SEPARATOR);
  const cell = (part: keyof StreamName): string | null => cells[parts.indexOf(part)] || null;
  return {
    node: cell('node') ?? /^\d+-(r\d+-n\d+)\b/.exec(fileName)?.[1] ?? null,
    step: cell('step'),
    task: cell('task'),
    gpu: cell('gpu')?.replace(/^(card|gpu) ?(?=\d+$)/i, '') ?? null,
  };
}

const compare = (a: string | null, b: string | null): number => compareNaturally(a ?? '', b ?? '');
/** The script's own step comes first, and the near-idle extern step last. */
const rank = ({ step }: StreamName): number => (step === 'batch' ? 0 : /^(-|extern)/i.test(step ?? '') ? 2 : 1);

export function byName(a: TelemetryStream, b: TelemetryStream): number {
  return (
    compare(a.kind, b.kind) || rank(a) - rank(b) || PARTS.reduce((order, part) => order || compare(a[part], b[part]), 0)
  );
}
