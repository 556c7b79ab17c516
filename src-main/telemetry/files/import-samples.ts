import { rename } from 'node:fs/promises';
import type { DuckDBConnection } from '@duckdb/node-api';
import { inputError } from '../../contract/problem';
import type { MetricName } from '../../contract/telemetry';
import { isGpuMetric, unitsOf, type Columns } from './columns';
import { sqlPath, sqlText } from './database';
import { findDecimalMark, isMissingSql, MISSING, numberSql } from './number-cells';
import { keySql, namingColumns, type StreamName } from './stream-names';
import { commonest, type Layout } from './text-layout';
import type { TextTable } from './text-table';
import { findClock, roundedBySpreadsheet, type Clock } from './time-cells';

const PLAIN_NUMBER = /^(-?\d+(\.\d+)?(e[-+]?\d+)?)?$/i;
const ROWS_STUDIED = 2000;
const IN_FILE_ORDER = 'OVER (ROWS UNBOUNDED PRECEDING)';

/**
 * What was written to the Parquet file. Its columns are `t` in seconds, `stream`, and `m0` on for the metrics. A row
 * without `t` could not be read, and one without `stream` marks a gap in all of them.
 */
export interface Imported {
  metrics: MetricName[];
  parts: (keyof StreamName)[];
  clock: Clock['kind'] | null;
  cutRows: number;
  notes: string[];
}

export interface SampleFile {
  name: string;
  layout: Layout;
  columns: Columns;
}

async function write(connection: DuckDBConnection, query: string, path: string): Promise<void> {
  await connection.run(
    `COPY (${query}) TO ${sqlText(path)} (FORMAT parquet, COMPRESSION lz4, WRITE_BLOOM_FILTER false)`,
  );
}

/** Replaces the Parquet file by a query over it. */
export async function rewrite(connection: DuckDBConnection, path: string, query: (source: string) => string) {
  await write(connection, query(`read_parquet(${sqlPath(path)})`), `${path}.next`);
  await rename(`${path}.next`, path);
}

/** With `isTyped`, columns that look clean are left to the CSV reader, which is faster and fails if they are not. */
function rowsSql(
  { layout, columns }: SampleFile,
  table: TextTable,
  clock: Clock | null,
  mark: '.' | ',',
  isTyped: boolean,
) {
  const { places, metrics } = columns;
  const types: string[] = [];
  const cellsAt = (place: number): string[] => layout.rows.map((row) => row[place] ?? '');
  const takesAsNumber = (place: number): boolean => {
    if (isTyped && mark === '.' && cellsAt(place).every((cell) => PLAIN_NUMBER.test(cell))) types[place] = 'DOUBLE';
    return place in types;
  };
  const values = metrics.map(({ metric, place, scale }) => {
    if (takesAsNumber(place)) return scale === 1 ? `c${place}` : `c${place} * ${scale}`;
    const usualUnit = /\d\s*(\D*)$/.exec(cellsAt(place).find((cell) => !MISSING.test(cell)) ?? '')?.[1] ?? '';
    return numberSql(`c${place}`, mark, { scale, units: unitsOf(metric), usualUnit });
  });
  const { time = -1, date } = places;
  const timeCell = date === undefined ? `c${time}` : `trim(c${date}) || ' ' || trim(c${time})`;
  const seconds =
    clock?.perSecond && takesAsNumber(time) ? `c${time} / ${clock.perSecond}` : (clock?.sql(timeCell) ?? '0::DOUBLE');

  const naming = namingColumns(columns).map(([, place]) => place);
  const used = [...metrics.map(({ place }) => place), ...naming];
  const isEmpty = (place: number): string =>
    place in types ? `c${place} IS NULL` : `coalesce(c${place}, '') IN ('', ' ')`;
  const isGap = used.map(isEmpty).join(' AND ');
  const usualWidth = commonest(layout.rows.map((row) => row.length));
  const faults = [
    'NOT isfinite(seconds)',
    ...metrics.flatMap(({ place }, at) =>
      place in types ? [] : `CASE WHEN m${at} IS NULL THEN NOT ${isMissingSql(`c${place}`)} END`,
    ),
    ...naming.map((place) => `(${isEmpty(place)} AND NOT is_gap)`),
    ...(isTyped ? [] : [`trim(overflow) <> ''`, `(c${usualWidth - 1} IS NULL AND NOT is_gap)`]),
  ];
  // Empty rows, comments and repeated headers have no digit to lose.
  const texts = [...metrics.map(({ place }) => place), ...(clock ? [time] : [])].map((place) => `c${place}`);
  const isMissing = metrics.map(({ place }) => isMissingSql(`c${place}::VARCHAR`)).join(' AND ');
  const isRow = `CASE WHEN ${clock ? 'seconds' : `coalesce(${metrics.map((_, at) => `m${at}`).join()})`} IS NOT NULL THEN true
    ELSE regexp_matches(concat(${texts.join()}), '\\d') ${clock ? `OR concat(${texts.join()}) <> '' AND NOT ${isHeader(layout, metrics[0]?.place ?? 0)}` : `OR (NOT is_gap AND ${isMissing})`} END`;
  return `SELECT CASE WHEN ${faults.join(' OR ')} THEN NULL ELSE seconds END AS t,
      CASE WHEN NOT is_gap THEN ${keySql(naming.map((place) => `c${place}`))} END AS stream,
      ${metrics.map((_, at) => `m${at}`).join(', ')}
    FROM (SELECT *, ${seconds} AS seconds, ${isGap} AS is_gap, ${values.map((value, at) => `${value} AS m${at}`).join(', ')}
      FROM ${isTyped ? table.typed(types) : table.relation})
    ${isTyped && time in types ? '' : `WHERE ${isRow}`}`;
}

function isHeader({ header }: Layout, place: number): string {
  return `(lower(trim(coalesce(c${place}::VARCHAR, ''))) = ${sqlText(header?.[place]?.toLowerCase() ?? '')} OR starts_with(c0::VARCHAR, '#'))`;
}

/** How many GPUs take turns in a log with no column for them: rows come in bursts, all of one size. */
function findRounds(times: number[]): { size: number; pause: number } | null {
  const steps = times.slice(1).map((time, place) => time - (times[place] ?? 0));
  const sorted = steps.map(Math.abs).sort((a, b) => a - b);
  const pause = (sorted[Math.floor(sorted.length * 0.97)] ?? 0) / 3;
  const starts = steps.flatMap((step, place) => (Math.abs(step) > pause ? place + 1 : []));
  const sizes = starts.map((start, place) => start - (starts[place - 1] ?? 0));
  const size = commonest(sizes);
  const isRegular = sizes.filter((each) => each === size).length >= Math.max(2, 0.9 * sizes.length);
  return size > 1 && size <= 16 && isRegular ? { size, pause } : null;
}

async function tellGpusApart(connection: DuckDBConnection, path: string): Promise<number | null> {
  const isSample = 't IS NOT NULL AND stream IS NOT NULL';
  const head = await connection.runAndReadAll(
    `SELECT t FROM read_parquet(${sqlPath(path)}) WHERE ${isSample} LIMIT ${ROWS_STUDIED}`,
  );
  const rounds = findRounds(head.getRows().map(([time]) => Number(time)));
  if (!rounds) return null;
  await rewrite(
    connection,
    path,
    (source) => `SELECT * EXCLUDE (place, starts) REPLACE (CASE WHEN stream IS NOT NULL THEN
        ((place - max(CASE WHEN starts THEN place ELSE 1 END) ${IN_FILE_ORDER}) % ${rounds.size})::VARCHAR END AS stream)
      FROM (SELECT *, row_number() OVER () AS place, abs(t - lag(t) OVER ()) > ${rounds.pause} AS starts FROM ${source})`,
  );
  return rounds.size;
}

/** Writes a table's samples to a Parquet file. */
export async function importSamples(
  connection: DuckDBConnection,
  file: SampleFile,
  table: TextTable,
  path: string,
): Promise<Imported> {
  const { name, layout, columns } = file;
  const { time, date } = columns.places;
  const rows = [...layout.rows, ...table.lastRows];
  const numeric = [...columns.metrics.map(({ place }) => place), time ?? -1];
  const { mark, doubtful } = findDecimalMark(
    rows.flatMap((row) => numeric.map((place) => row[place] ?? '')),
    layout.delimiter,
  );
  const stamps = rows.map((row) => `${row[date ?? -1] ?? ''} ${row[time ?? -1] ?? ''}`.trim());
  const clock = time === undefined ? null : findClock(stamps, mark, name);
  const [stamp = ''] = stamps;
  if (
    /(^|[ T])\d\d?:\d\d( [AP]M)?$/.test(stamp) &&
    stamps.slice(0, 17).filter((other) => other === stamp).length > 1 &&
    time !== undefined
  ) {
    const keys = layout.rows.map((row, at) =>
      [stamps[at], ...namingColumns(columns).map(([, place]) => row[place])].join(),
    );
    if (new Set(keys).size < keys.length) throw roundedBySpreadsheet(name, 'times to minutes', stamp);
  }
  const notes = [
    ...(clock?.note ? [clock.note] : []),
    ...(doubtful ? [`Numbers such as ${doubtful} were read with "${mark}" as the decimal mark.`] : []),
  ];
  if (layout.rows.length === 0) throw inputError(`${name} has a header and no samples.`);

  await write(connection, rowsSql(file, table, clock, mark, true), path).catch((error: unknown) => {
    if (/interrupt/i.test(String(error))) throw error;
    return write(connection, rowsSql(file, table, clock, mark, false), path);
  });

  const parts = namingColumns(columns).map(([part]) => part);
  if (!clock) {
    notes.push('The file has no times, so its samples are shown one second apart.');
    await rewrite(
      connection,
      path,
      (
        source,
      ) => `SELECT * EXCLUDE (file_row_number) REPLACE (t + count(t) OVER (PARTITION BY stream ORDER BY file_row_number) - 1 AS t)
      FROM (SELECT *, file_row_number FROM ${source}) ORDER BY file_row_number`,
    );
  } else if (clock.kind === 'daily') {
    await rewrite(
      connection,
      path,
      (
        source,
      ) => `SELECT * EXCLUDE (is_midnight) REPLACE (t + 86400 * count(CASE WHEN is_midnight THEN 1 END) ${IN_FILE_ORDER} AS t)
      FROM (SELECT *, t < lag(t) OVER () - 43200 AS is_midnight FROM ${source})`,
    );
  }
  const metrics = columns.metrics.map(({ metric }) => metric);
  const gpus = clock && parts.length === 0 && metrics.every(isGpuMetric) ? await tellGpusApart(connection, path) : null;
  if (gpus) {
    parts.push('gpu');
    notes.push(
      `No column names the GPU, but rows come in rounds of ${gpus}. They were read as ${gpus} GPUs, in that order.`,
    );
  }
  return { metrics, parts, clock: clock?.kind ?? null, cutRows: table.cutRows, notes };
}
