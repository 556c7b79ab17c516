import { rm } from 'node:fs/promises';
import type { DuckDBConnection } from '@duckdb/node-api';
import { inputError } from '../../../contract/common';
import type { Loading } from '../loading';
import { NotClean, scanCleanRows, type CleanCell } from './clean-rows';
import { isGpuMetric } from './columns';
import { sqlPath, sqlText, withDatabase } from './database';
import { planImport, type Imported, type SampleFile } from './import-samples';
import { makeOverview, OutOfOrder, type Overview } from './overview';
import { acrossMidnight, byPosition, byRound, findRounds } from './repairs';
import { scanRelation, type TakeRows } from './sample-rows';
import type { TextTable } from './text-table';

const ROWS_FOR_ROUNDS = 2000;

interface Work {
  file: SampleFile;
  imported: Imported;
  target: { path: string; name: string };
  loading: Loading;
}

const mayHideGpus = ({ parts, metrics }: Imported): boolean => !parts.includes('gpu') && metrics.every(isGpuMetric);

function inOnePass(
  { file, imported, target, loading }: Work,
  table: TextTable,
  cells: CleanCell[],
): Promise<Overview | null> {
  const lines = [...file.layout.rows, ...table.lastRows];
  const lineBytes = lines.reduce((sum, row) => sum + row.join().length + 1, 0) / lines.length;
  const keys: string[] = [];
  let seeksRounds = mayHideGpus(imported);
  const scan = (take: TakeRows) =>
    scanCleanRows(table, cells, file.layout.delimiter, keys, (columns, keyIndices) => {
      const ofFirstStream = (column: Float64Array): number[] => [...column].filter((_, row) => keyIndices[row] === 0);
      if (seeksRounds && findRounds(columns.map(ofFirstStream), imported.metrics, true)) throw new NotClean();
      seeksRounds = false;
      take(columns, keyIndices);
    });
  return makeOverview({ keys, rowCount: table.bytes / lineBytes, scan }, imported, target, loading).then(
    (overview) => (overview.streams.length > 0 ? overview : null),
    (error: unknown) => {
      if (error instanceof NotClean || error instanceof OutOfOrder) return null;
      throw error;
    },
  );
}

async function withRepairs(
  { imported, target, loading }: Work,
  connection: DuckDBConnection,
  tolerantRows: string,
): Promise<Overview> {
  const { clock, parts, metrics, notes } = imported;
  const { path, name } = target;
  const ask = async (query: string) => (await connection.runAndReadAll(query)).getRows().map(([cell]) => cell);
  const stages: string[] = [];
  const staged = (): string => `read_parquet(${sqlPath(stages.at(-1) ?? '')}, hive_partitioning = false)`;
  const stage = async (query: string): Promise<void> => {
    const next = `${path}.${stages.length}.parquet`;
    await connection.run(
      `COPY (${query}) TO ${sqlText(next)} (FORMAT parquet, COMPRESSION lz4, DICTIONARY_SIZE_LIMIT 2000, WRITE_BLOOM_FILTER false)`,
    );
    stages.push(next);
  };
  const samples = (): string => `${staged()} WHERE t IS NOT NULL AND stream IS NOT NULL`;
  try {
    await stage(`FROM ${tolerantRows}`);
    if (clock === 'daily') await stage(acrossMidnight(staged()));
    const firstColumns = async (): Promise<number[][]> => {
      const names = ['t', ...metrics.map((_, index) => `m${index}`)];
      const first = `${samples()} AND stream = (SELECT stream FROM ${samples()} LIMIT 1) LIMIT ${ROWS_FOR_ROUNDS}`;
      const found = await connection.runAndReadAll(`SELECT ${names.join()} FROM ${first}`);
      return found.getColumns().map((cells) => cells.map((cell) => Number(cell ?? NaN)));
    };
    const rounds = mayHideGpus(imported) && findRounds(await firstColumns(), metrics, clock !== null);
    if (rounds) {
      await stage(byRound(staged(), rounds, parts.length > 0));
      parts.push('gpu');
      notes.push(
        `No column names the GPU, but rows come in rounds of ${rounds.size}. They were read as ${rounds.size} GPUs, in that order.`,
      );
    }
    if (clock === null) await stage(byPosition(staged()));
    const keys = (await ask(`SELECT DISTINCT stream FROM ${samples()}`)).map(String);
    if (keys.length === 0)
      throw inputError(`No row of ${name} could be read as a sample.`, {
        hint: 'Check that its rows fit the names of its columns.',
      });
    const rowCount = Number((await ask(`SELECT count(*) FROM ${staged()}`))[0]);
    const scan = (take: TakeRows) => scanRelation(staged(), keys, metrics.length, take);
    const summarise = () => makeOverview({ keys, rowCount, scan }, imported, target, loading);
    return await summarise().catch(async (error: unknown) => {
      if (!(error instanceof OutOfOrder)) throw error;
      await stage(`FROM ${staged()} ORDER BY t`);
      notes.push('Some rows go back in time, so all were sorted by their time.');
      return summarise();
    });
  } finally {
    for (const each of stages) await rm(each, { force: true });
  }
}

/**
 * Writes a table's samples to `path`, and gives their overview. A clean file passes through once. Any other goes by way of
 * DuckDB and a Parquet file, where it can be repaired and sorted.
 */
export async function convertSamples(
  file: SampleFile,
  table: TextTable,
  path: string,
  loading: Loading,
): Promise<Overview> {
  const { cleanCells, tolerantRows, ...imported } = planImport(file, table);
  const work = { file, imported, target: { path, name: file.name }, loading };
  const watch = { loading, step: `Reading ${file.name}` };
  const overview = cleanCells && (await inOnePass(work, table, cleanCells));
  return overview ?? withDatabase((connection) => withRepairs(work, connection, tolerantRows), watch);
}
