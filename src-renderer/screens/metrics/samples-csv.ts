import { resultCsv, type ResultCell } from '$contract/sweeps';
import { METRIC_NAMES, type Telemetry } from '$contract/telemetry';
import { linesOf, originOf, type Span } from './lines';

/** A row per time and line that is on, with a column per metric. An empty cell is a missing sample. */
export function samplesCsv(
  sources: { label: string; telemetry: Telemetry }[],
  span: Span | null,
  isOn: (key: string) => boolean,
): string {
  const lines = linesOf(sources.map(({ label, telemetry }) => ({ label, whole: telemetry, inView: null })));
  const shown = lines.filter(({ key }) => isOn(key));
  const names = METRIC_NAMES.filter((name) => shown.some(({ stream }) => stream.metrics[name]));
  const rounded = (seconds: number): number => Math.round(seconds * 1000) / 1000;
  const rows = sources.flatMap(({ label, telemetry }, index) => {
    const origin = originOf(telemetry);
    const streams = shown.flatMap(({ source, stream }) => (source === index ? stream : []));
    return streams.flatMap(({ kind, node, step, task, gpu, startedAt, metrics }) => {
      const byTime = new Map<number, ResultCell[]>();
      names.forEach((name, column) => {
        for (const [seconds, value] of metrics[name]?.points ?? []) {
          if (value === null) continue;
          const values = byTime.get(seconds) ?? Array<ResultCell>(names.length).fill(null);
          values[column] = value;
          byTime.set(seconds, values);
        }
      });
      return [...byTime]
        .sort(([a], [b]) => a - b)
        .flatMap(([seconds, values]) => {
          const elapsed = rounded((startedAt ?? origin) - origin + seconds);
          const time = startedAt === null ? null : rounded(startedAt + seconds);
          return span && (elapsed < span.from || elapsed > span.to)
            ? []
            : [[label, kind, node, step, task, gpu, time, elapsed, ...values]];
        });
    });
  });
  const header = ['source', 'kind', 'node', 'step', 'task', 'gpu', 'time', 'elapsedSeconds', ...names];
  return resultCsv({ columns: header.map((name) => ({ name })), rows });
}
