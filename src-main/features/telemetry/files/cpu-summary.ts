import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { inputError } from '../../../contract/common';
import { isInRange, makeTelemetry, type Telemetry, type TelemetryStream } from '../../../contract/telemetry';
import { bareName } from '../../../platform/tabular/header';
import type { Layout } from '../../../platform/tabular/layout';
import { findDecimalMark } from '../../../platform/tabular/numbers';
import { splitLine } from '../../../platform/tabular/records';
import { findColumns, isGpuMetric, unitsOf, type Columns } from './columns';
import type { PlainText } from './plain-text';
import { keyCell } from './reader/line-parser';
import { readNumber } from './reader/number-cells';
import { KEY_SEPARATOR, MOST_STREAMS } from './reader/plan';
import { byName, nameOf, namingColumns, tooManyStreams } from './stream-names';
import { roundedBySpreadsheet } from './time-cells';

/** The columns `Min_RSS` and so on, as if they were `RSS`. */
function columnsOf(figure: string, { header, rows }: Layout): Columns {
  const names = (header ?? []).map((name) =>
    bareName(name).startsWith(figure) ? bareName(name).slice(figure.length) : '',
  );
  const { keyColumns, metrics } = findColumns(names, [], rows);
  return { keyColumns, metrics: metrics.filter(({ metric }) => !isGpuMetric(metric)) };
}

export const isCpuSummary = (layout: Layout): boolean =>
  ['min', 'max', 'avg'].every((figure) => columnsOf(figure, layout).metrics.length > 0);

async function rowsOf(name: string, { path, start, end }: PlainText, delimiter: string): Promise<string[][]> {
  const rows: string[][] = [];
  if (start === end) return rows;
  const input = createReadStream(path, { start, end: end - 1 });
  try {
    for await (const line of createInterface({ input }))
      if (/\d/.test(line) && rows.push(splitLine(line, delimiter)) > MOST_STREAMS) throw tooManyStreams(name);
  } finally {
    input.destroy();
  }
  return rows;
}

/** A summary has a row per stream, with figures and no samples. */
export async function readCpuSummary(name: string, layout: Layout, text: PlainText): Promise<Telemetry> {
  const [min, max, avg, sum] = [
    columnsOf('min', layout),
    columnsOf('max', layout),
    columnsOf('avg', layout),
    columnsOf('sum', layout),
  ];
  const { keyColumns } = findColumns(layout.header ?? [], [], layout.rows);
  const naming = namingColumns({ keyColumns, metrics: avg.metrics });
  const stamp = layout.rows[0]?.[min.keyColumns.time ?? -1] ?? '';
  if (/^\d([.,]\d{1,8})?E/i.test(stamp)) throw roundedBySpreadsheet(name, 'times', stamp);
  const { mark } = findDecimalMark(layout.rows.flat(), layout.delimiter);
  // The count of samples is not given, but it is any sum over its mean.
  const counts = [
    [sum.keyColumns.time, avg.keyColumns.time],
    ...sum.metrics.map(({ metric, position }) => [
      position,
      avg.metrics.find((each) => each.metric === metric)?.position,
    ]),
  ];
  const rows = await rowsOf(name, text, layout.delimiter);
  const streams = rows.flatMap((row): TelemetryStream[] => {
    const number = (position: number | undefined, scale = 1, units = {}): number | null => {
      const value = readNumber(row[position ?? -1] ?? '', { mark, scale, units });
      return value !== undefined && Number.isFinite(value) ? value : null;
    };
    const metrics: TelemetryStream['metrics'] = {};
    for (const { metric } of avg.metrics) {
      const [least = null, most = null, mean = null] = [min, max, avg].map((figure) => {
        const column = figure.metrics.find((each) => each.metric === metric);
        return number(column?.position, column?.scale, unitsOf(metric));
      });
      if (least !== null && most !== null && mean !== null && isInRange(metric, least) && isInRange(metric, most))
        metrics[metric] = { min: least, max: most, mean, p95: most };
    }
    const samples = counts.map(([all, mean]) => (number(all) ?? NaN) / (number(mean) ?? NaN)).find(Number.isFinite);
    const isWhole = row.length >= layout.width && !row[layout.width];
    if (!isWhole || Object.keys(metrics).length === 0) return [];
    const unavailable = avg.metrics.flatMap(({ metric }) => (metric in metrics ? [] : metric));
    const streamName = nameOf(
      naming.map(([, index]) => keyCell(row[index] ?? '')).join(KEY_SEPARATOR),
      naming.map(([part]) => part),
      name,
    );
    return [
      {
        kind: 'cpu',
        ...streamName,
        samples: Math.round(samples ?? 0),
        startedAt: number(min.keyColumns.time),
        durationSeconds: number(keyColumns.elapsed) ?? 0,
        metrics,
        unavailable,
        energyJoules: null,
      },
    ];
  });
  if (streams.length === 0) throw inputError(`${name} is a summary with no row that could be read.`);
  return makeTelemetry({
    streams: streams.sort(byName),
    skippedRows: rows.length - streams.length + text.cutRows,
    notes: ['A summary has no samples to draw, and no 95th percentile: the maximum stands in for it.'],
  });
}
