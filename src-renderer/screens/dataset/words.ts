import type { DatasetJob } from '$contract/telemetry';
import { formatBytes, signalName } from '$contract/common';
import { formatSpan } from '../../ui/format';

const LENGTHS = { day: 10, minute: 16, second: 19 };

/** In UTC, as the log has it: the reader's own zone has nothing to do with the cluster's. */
export function formatUtc(seconds: number | null, down: keyof typeof LENGTHS = 'minute'): string {
  return seconds === null ? '' : new Date(seconds * 1000).toISOString().slice(0, LENGTHS[down]).replace('T', ' ');
}

export const formatCount = (count: number): string => count.toLocaleString('en');

export const formatFigure = (value: number): string =>
  value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 });

export function formatShare(part: number, whole: number): string {
  const percent = (100 * part) / (whole || 1);
  return percent > 0 && percent < 0.1 ? '< 0.1 %' : `${percent.toFixed(1)} %`;
}

export function endingOf({ exitCode, signal }: DatasetJob): string {
  if (signal !== null) return signalName(signal);
  return exitCode === null ? '' : `Exit code ${exitCode}`;
}

const tresWords = (tres: Record<string, number>): string =>
  Object.entries(tres)
    .map(([name, amount]) => `${name} ${name === 'mem' ? formatBytes(amount * 2 ** 20) : amount}`)
    .join(', ');

export function factsOf(job: DatasetJob): [name: string, value: string][] {
  const per = (bytes: number | null, what: string): string =>
    bytes === null ? '' : `${formatBytes(bytes)} per ${what}`;
  const facts: [string, string | null][] = [
    ['Slurm state', job.schedulerState],
    ['Ending', endingOf(job)],
    ['User', job.user],
    ['Label', job.label],
    ['Partition', job.partition],
    ['Type', job.type],
    ['Array', job.arrayIndex && `Task ${job.arrayIndex} of ${job.arrayId ?? 'an array'}`],
    ['Constraints', job.constraints],
    ['Submitted, UTC', formatUtc(job.submittedAt, 'second')],
    ['Started, UTC', formatUtc(job.startedAt, 'second')],
    ['Ended, UTC', formatUtc(job.endedAt, 'second')],
    ['Wait time', formatSpan(job.waitSeconds)],
    ['Run time', formatSpan(job.elapsedSeconds)],
    ['Time limit', job.schedulerState && (formatSpan(job.timeLimitSeconds) || 'None')],
    ['Memory', [per(job.memoryBytesPerCpu, 'CPU'), per(job.memoryBytesPerNode, 'node')].filter(Boolean).join(', ')],
    ['Requested', tresWords(job.requested)],
    ['Allocated', tresWords(job.allocated)],
    ['Nodes', job.nodes.join(', ')],
  ];
  return facts.flatMap(([name, value]): [string, string][] => (value ? [[name, value]] : []));
}
