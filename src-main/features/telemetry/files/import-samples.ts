import { inputError } from '../../../contract/common';
import type { MetricName } from '../../../contract/telemetry';
import { isCleanStamp, type CleanCell } from './clean-rows';
import { describeImplausible, unitsOf, type Columns } from './columns';
import { sqlText } from './database';
import { findDecimalMark } from '../../../platform/tabular/numbers';
import { isMissingSql, MISSING, numberSql } from './number-cells';
import { keySql, namingColumns, type StreamName } from './stream-names';
import { commonest, type Layout } from '../../../platform/tabular/layout';
import type { TextTable } from './text-table';
import { findClock, roundedBySpreadsheet, type Clock } from './time-cells';

/** What is known of a file's samples before they are read. */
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

/** The first cell of a column that has a value. */
const exampleAt = ({ rows }: Layout, index: number): string =>
  rows.map((row) => row[index] ?? '').find((cell) => !MISSING.test(cell)) ?? '';
const unitIn = (cell: string): string => /\d(\D*)$/.exec(cell)?.[1] ?? '';

/** What the columns of a clean file hold, if the start of this one gives hope. */
function cleanCells({ layout, columns }: SampleFile, clock: Clock | null): CleanCell[] | null {
  const { time = -1, date } = columns.keyColumns;
  if (date !== undefined || !(clock?.perSecond || isCleanStamp(exampleAt(layout, time)))) return null;
  const naming = namingColumns(columns).map(([, index]) => index);
  const width = commonest(layout.rows.map((row) => row.length));
  if (Math.max(time, ...naming, ...columns.metrics.map(({ position }) => position)) >= width) return null;
  const cells = Array.from({ length: width }, (_, index): CleanCell => ({
    kind: naming.includes(index) ? 'key' : 'unused',
    target: -1,
    scale: 1,
    unit: '',
  }));
  cells[time] = {
    kind: clock?.perSecond ? 'number' : 'stamp',
    target: 0,
    scale: 1 / (clock?.perSecond ?? 1),
    unit: '',
  };
  for (const [at, { metric, position, scale: bare }] of columns.metrics.entries()) {
    const unit = unitIn(exampleAt(layout, position));
    const scale = unit === '' ? bare : unitsOf(metric)[unit.trim().toLowerCase()];
    if (typeof scale !== 'number') return null;
    cells[position] = { kind: 'number', target: at + 1, scale, unit };
  }
  return cells;
}

function rowsSql({ layout, columns }: SampleFile, table: TextTable, clock: Clock | null, mark: '.' | ','): string {
  const { keyColumns, metrics } = columns;
  const values = metrics.map(({ metric, position, scale }) =>
    numberSql(`c${position}`, mark, {
      scale,
      units: unitsOf(metric),
      usualUnit: unitIn(exampleAt(layout, position)).trim(),
    }),
  );
  const { time = -1, date } = keyColumns;
  const timeCell = date === undefined ? `c${time}` : `trim(c${date}) || ' ' || trim(c${time})`;
  const seconds = clock?.sql(timeCell) ?? '0::DOUBLE';

  const naming = namingColumns(columns).map(([, index]) => index);
  const used = [...metrics.map(({ position }) => position), ...naming];
  const isEmpty = (index: number): string => `coalesce(c${index}, '') IN ('', ' ')`;
  const isGap = used.map(isEmpty).join(' AND ');
  const usualWidth = commonest(layout.rows.map((row) => row.length));
  const faults = [
    'NOT isfinite(seconds)',
    ...metrics.map(({ position }, at) => `CASE WHEN m${at} IS NULL THEN NOT ${isMissingSql(`c${position}`)} END`),
    ...naming.map((index) => `(${isEmpty(index)} AND NOT is_gap)`),
    `trim(overflow) <> ''`,
    `(c${usualWidth - 1} IS NULL AND NOT is_gap)`,
  ];
  // Empty rows, comments and repeated headers are not rows, so they do not count as skipped.
  const first = metrics[0]?.position ?? 0;
  const isNoRow = [
    `trim(concat(${[...used, ...(clock ? [time] : [])].map((index) => `c${index}`).join()})) = ''`,
    `starts_with(c0, '#') AND NOT starts_with(c0, '#N')`,
    ...[layout.header, layout.units].flatMap((names) =>
      names?.[first] ? `lower(trim(c${first})) = ${sqlText(names[first].toLowerCase())}` : [],
    ),
  ];
  const isRow = `CASE WHEN ${clock ? 'seconds' : 'm0'} IS NOT NULL THEN true WHEN ${isNoRow.join(' OR ')} THEN false ELSE true END`;
  return `SELECT CASE WHEN ${faults.join(' OR ')} THEN NULL ELSE seconds END AS t,
      CASE WHEN NOT is_gap THEN ${keySql(naming.map((index) => `c${index}`))} END AS stream,
      ${metrics.map((_, at) => `m${at}`).join(', ')}
    FROM (SELECT *, ${seconds} AS seconds, ${isGap} AS is_gap, ${values.map((value, at) => `${value} AS m${at}`).join(', ')}
      FROM ${table.relation})
    WHERE ${isRow}`;
}

/**
 * Says how to read a table's samples: fast if it is clean, and else through a relation that tolerates anything. Its
 * columns are `t` in seconds, `stream`, and `m0` on for the metrics. A row without `t` could not be read, and one without
 * `stream` marks a gap in all of them.
 */
export function planImport(
  file: SampleFile,
  table: TextTable,
): Imported & { cleanCells: CleanCell[] | null; tolerantRows: string } {
  const { name, layout, columns } = file;
  const { time, date } = columns.keyColumns;
  const rows = [...layout.rows, ...table.lastRows];
  const numeric = [...columns.metrics.map(({ position }) => position), time ?? -1];
  const { mark, doubtful } = findDecimalMark(
    rows.flatMap((row) => numeric.map((index) => row[index] ?? '')),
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
      [stamps[at], ...namingColumns(columns).map(([, index]) => row[index])].join(),
    );
    if (new Set(keys).size < keys.length) throw roundedBySpreadsheet(name, 'times to minutes', stamp);
  }
  const notes = [
    ...describeImplausible(columns),
    ...(clock?.note ? [clock.note] : []),
    ...(doubtful ? [`Numbers such as ${doubtful} were read with "${mark}" as the decimal mark.`] : []),
  ];
  if (layout.rows.length === 0) throw inputError(`${name} has a header and no samples.`);

  if (!clock) notes.push('The file has no times, so its samples are shown one second apart.');
  return {
    cleanCells: mark === '.' ? cleanCells(file, clock) : null,
    tolerantRows: `(${rowsSql(file, table, clock, mark)})`,
    metrics: columns.metrics.map(({ metric }) => metric),
    parts: namingColumns(columns).map(([part]) => part),
    clock: clock?.kind ?? null,
    cutRows: table.cutRows,
    notes,
  };
}
