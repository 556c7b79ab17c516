import { METRICS, type MetricName, type TelemetryStream } from './telemetry';
import { formatBytes } from '../common';

const figure = (value: number): string =>
  value.toLocaleString(
    'en',
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3, maximumFractionDigits: 2 } : { maximumFractionDigits: 0 },
  );

export function formatMetric(name: MetricName, value: number): string {
  const { unit } = METRICS[name];
  if (unit === 'bytes') return formatBytes(value);
  return unit === 'percent'
    ? `${value < 10 ? Number(value.toFixed(1)) : Math.round(value)} %`
    : `${figure(value)} ${unit}`.trim();
}

export const formatEnergy = (joules: number): string =>
  joules < 3.6e6 ? `${figure(joules / 3600)} Wh` : `${figure(joules / 3.6e6)} kWh`;

/** A name for each stream, from what tells it apart from the others of its kind. */
export function streamNames(streams: readonly TelemetryStream[]): string[] {
  const varies = (kind: string, part: 'node' | 'step' | 'task'): boolean =>
    new Set(streams.filter((stream) => stream.kind === kind).map((stream) => stream[part])).size > 1;
  const [gpuNodes, nodes, steps, tasks] = [
    varies('gpu', 'node'),
    varies('cpu', 'node'),
    varies('cpu', 'step'),
    varies('cpu', 'task'),
  ];
  return streams.map(({ kind, node, step, task, gpu }) => {
    const parts =
      kind === 'gpu'
        ? [gpuNodes && node, `GPU ${gpu ?? ''}`.trim()]
        : [
            (nodes || !(steps || tasks)) && node,
            steps && step && (/^\d/.test(step) ? `step ${step}` : /^-[14]$/.test(step) ? 'extern' : step),
            tasks && task && `task ${task}`,
          ];
    return parts.filter(Boolean).join(' · ') || 'CPU';
  });
}
