import { join } from 'node:path';
import type { Cluster } from '../../clusters/cluster';
import { inputError } from '../../../contract/common';
import { bareName } from '../../../platform/tabular/header';
import { sqlPath, sqlText, withDatabase } from './database';
import type { FileCache } from '../files/file-cache';
import { makeLocal, type FoundPath } from '../files/local-file';
import { findDecimalMark } from '../../../platform/tabular/numbers';
import { numberSql, secondsSql, trimmedSql } from './cells-sql';
import { readLayout } from '../../../platform/tabular/layout';
import { withTextTable } from './text-table';
import { findClock } from '../files/time-cells';
import type { Loading } from '../loading';

/** What it takes to read a dataset's files and keep what comes of them. */
export interface Reader {
  cluster: Cluster;
  cache: FileCache;
  loading: Loading;
}

/** A text table whose columns go by name. Each function gives SQL, which is NULL for a column that it lacks. */
export interface NamedTable {
  /** Its rows without empty ones and repeated headers. */
  rows: string;
  has(column: string): boolean;
  cell(column: string): string;
  text(column: string): string;
  number(column: string): string;
  /** Epoch seconds. */
  time(column: string): string;
  /** A whole number as exact text. */
  digits(column: string): string;
  /** The cell, if it is written with an exponent, which is how a spreadsheet drops digits. */
  rounded(column: string): string;
  /** Whether the row has as many cells as the header. */
  fits: string;
  cutRows: number;
}

const NO_TEXT = 'NULL::VARCHAR';

function digitsSql(cell: string): string {
  const whole = `regexp_extract(${trimmedSql(cell)}, ${sqlText(String.raw`^[="]*(\d+|\d{1,3}(?:\D\d{3})+)(?:[.,]00?)?$`)}, 1)`;
  return `CASE WHEN regexp_full_match(${cell}, '\\d+') THEN ${cell} ELSE nullif(regexp_replace(${whole}, '\\D', '', 'g'), '') END`;
}

/** `needs` are the columns that make it a table of its `kind`. */
export async function withNamedTable<T>(
  found: FoundPath,
  { kind, needs }: { kind: string; needs: [string, ...string[]] },
  { cluster, cache, loading }: Reader,
  work: (table: NamedTable) => Promise<T>,
): Promise<T> {
  const file = await makeLocal(cluster, found, cache, loading);
  const layout = await readLayout(file);
  const names = layout.header?.map(bareName) ?? [];
  const indexOf = (column: string): number => names.indexOf(bareName(column));
  const lacking = needs.filter((column) => indexOf(column) < 0);
  if (lacking.length > 0) {
    const cause = layout.header ? `it has no column ${lacking.join(' or ')}` : 'it has no header';
    throw inputError(`${file.name} is not ${kind}: ${cause}.`, {
      hint: `Its first line should name the columns, with ${needs.join(' and ')} among them.`,
    });
  }
  const { mark } = findDecimalMark(layout.rows.flat(), layout.delimiter);
  const cell = (column: string): string => (indexOf(column) < 0 ? NO_TEXT : `c${indexOf(column)}`);
  const number = (column: string): string =>
    `CASE WHEN ${cell(column)} <> '' THEN ${numberSql(cell(column), mark)} END`;
  const time = (column: string): string => {
    const cells = layout.rows.map((row) => row[indexOf(column)] ?? '').filter((text) => /[1-9]\d/.test(text));
    if (cells.every((text) => /^\d{1,10}$/.test(text))) return number(column);
    if (cells.every((text) => /^\d{13}$/.test(text))) return `${number(column)} / 1000`;
    return secondsSql(cell(column), mark, findClock(cells, mark, file.name));
  };
  const key = cell(needs[0]);
  const everything = Array.from({ length: layout.width }, (_, index) => `c${index}`).join();
  // Nearly every row passes the first test, which is far cheaper than the rest.
  const isRow = `CASE WHEN ascii(${key}) BETWEEN 48 AND 57 OR starts_with(${key}, 'r') THEN true
    WHEN regexp_replace(lower(${key}), '[^a-z\\d]', '', 'g') = ${sqlText(bareName(needs[0]))} THEN false
    ELSE trim(concat(${everything})) <> '' END`;
  return withTextTable(file, layout, cache, loading, ({ relation, cutRows }) =>
    work({
      rows: `(FROM ${relation} WHERE ${isRow})`,
      has: (column) => indexOf(column) >= 0,
      cell,
      text: (column) => {
        const text = cell(column);
        return `CASE WHEN ${text} = '' OR ${text} = '\\N' THEN NULL
          WHEN prefix(${text}, ' ') OR suffix(${text}, ' ') THEN nullif(nullif(trim(${text}), ''), '\\N') ELSE ${text} END`;
      },
      number,
      time,
      digits: (column) => digitsSql(cell(column)),
      rounded: (column) =>
        `CASE WHEN contains(${cell(column)}, '+') THEN nullif(regexp_extract(${cell(column)}, '\\d[.,]?\\d*[eE]\\+\\d+'), '') END`,
      fits: `(coalesce(overflow, '') = '' AND c${names.map(Boolean).lastIndexOf(true)} IS NOT NULL)`,
      cutRows,
    }),
  );
}

/** A query's rows, whose shape the caller vouches for. Whole numbers become numbers, so ids must be selected as text. */
export function select<Row>(sql: string, watch?: { loading: Loading; step: string }): Promise<Row[]> {
  return withDatabase(async (connection) => {
    const rows = (await connection.runAndReadAll(sql)).getRowObjectsJS();
    for (const row of rows)
      for (const [name, value] of Object.entries(row)) if (typeof value === 'bigint') row[name] = Number(value);
    return rows as Row[];
  }, watch);
}

/** For a query of aggregates, which always has one row. */
export async function selectOne<Row>(sql: string): Promise<Row> {
  return (await select<Row>(sql))[0] as Row;
}

export const parquetIn = (entry: string): string =>
  `read_parquet(${sqlPath(join(entry, 'rows.parquet'))}, hive_partitioning = false)`;

export async function saveParquet(entry: string, query: string, loading: Loading, step: string): Promise<void> {
  await select(`COPY (${query}) TO ${sqlText(join(entry, 'rows.parquet'))} (FORMAT parquet)`, { loading, step });
}
