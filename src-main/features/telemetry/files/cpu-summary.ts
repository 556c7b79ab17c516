import type { DuckDBConnection } from '@duckdb/node-api';
import { inputError } from '../../../contract/common';
import { isInRange, makeTelemetry, type Telemetry, type TelemetryStream } from '../../../contract/telemetry';
import { bareName } from '../../../platform/tabular/header';
import { findColumns, isGpuMetric, unitsOf, type Columns } from './columns';
import { findDecimalMark } from '../../../platform/tabular/numbers';
import { numberSql } from './number-cells';
import { byName, keySql, nameOf, namingColumns } from './stream-names';
import type { Layout } from '../../../platform/tabular/layout';
import type { TextTable } from './text-table';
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

/** A summary has a row per stream, with figures and no samples. */
export async function readCpuSummary(
  connection: DuckDBConnection,
  name: string,
  layout: Layout,
  table: TextTable,
): Promise<Telemetry> {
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
  const number = (index: number | undefined): string => (index === undefined ? 'NULL' : numberSql(`c${index}`, mark));
  const figures = avg.metrics.flatMap(({ metric }) =>
    [min, max, avg].map(({ metrics }) => {
      const column = metrics.find((each) => each.metric === metric);
      return column ? numberSql(`c${column.position}`, mark, { scale: column.scale, units: unitsOf(metric) }) : 'NULL';
    }),
  );
  // The count of samples is not given, but it is any sum over its mean.
  const counts = [
    [sum.keyColumns.time, avg.keyColumns.time],
    ...sum.metrics.map(({ metric, position }) => [
      position,
      avg.metrics.find((each) => each.metric === metric)?.position,
    ]),
  ];
  const result = await connection.runAndReadAll(`SELECT ${keySql(naming.map(([, index]) => `c${index}`))},
      c${layout.width - 1} IS NOT NULL AND coalesce(trim(overflow), '') = '', ${number(min.keyColumns.time)}, ${number(keyColumns.elapsed)},
      round(coalesce(${counts.map(([all, mean]) => `${number(all)} / nullif(${number(mean)}, 0)`).join(', ')})), ${figures.join(', ')}
    FROM ${table.relation} WHERE regexp_matches(concat(*COLUMNS(*)), '\\d')`);
  const rows = result.getRows();
  const streams = rows.flatMap(([key, isWhole, ...cells]): TelemetryStream[] => {
    const [startedAt = null, seconds, samples, ...values] = cells.map((cell) =>
      typeof cell === 'number' && Number.isFinite(cell) ? cell : null,
    );
    const metrics: TelemetryStream['metrics'] = {};
    avg.metrics.forEach(({ metric }, at) => {
      const [least = null, most = null, mean = null] = values.slice(3 * at);
      if (least !== null && most !== null && mean !== null && isInRange(metric, least) && isInRange(metric, most))
        metrics[metric] = { min: least, max: most, mean, p95: most };
    });
    if (!isWhole || Object.keys(metrics).length === 0) return [];
    const unavailable = avg.metrics.flatMap(({ metric }) => (metric in metrics ? [] : metric));
    const streamName = nameOf(
      String(key),
      naming.map(([part]) => part),
      name,
    );
    return [
      {
        kind: 'cpu',
        ...streamName,
        samples: samples ?? 0,
        startedAt,
        durationSeconds: seconds ?? 0,
        metrics,
        unavailable,
        energyJoules: null,
      },
    ];
  });
  if (streams.length === 0) throw inputError(`${name} is a summary with no row that could be read.`);
  return makeTelemetry({
    streams: streams.sort(byName),
    skippedRows: rows.length - streams.length + table.cutRows,
    notes: ['A summary has no samples to draw, and no 95th percentile: the maximum stands in for it.'],
  });
}
