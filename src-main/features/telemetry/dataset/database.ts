import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { readStamp } from '../files/reader/stamps';
import { cancellable, type Loading } from '../loading';

const PROGRESS_MS = 200;
let instance: Promise<DuckDBInstance> | undefined;

/** DuckDB is large, so it is loaded on first use. It holds no data itself: that is in the cache's files. */
async function openDatabase(): Promise<DuckDBInstance> {
  const { DuckDBInstance, DuckDBScalarFunction, BOOLEAN, DOUBLE, VARCHAR } = await import('@duckdb/node-api');
  const database = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    memory_limit: '600MB',
    enable_external_file_cache: 'false',
    threads: String(Math.min(4, availableParallelism())),
    temp_directory: join(tmpdir(), `jobdeck-spill-${process.pid}`),
  });
  const connection = await database.connect();
  const stamps = DuckDBScalarFunction.create({
    name: 'read_stamp',
    parameterTypes: [VARCHAR, BOOLEAN],
    returnType: DOUBLE,
    mainFunction: (_, input, output) => {
      for (const [row, [cell, isDayFirst]] of input.getRows().entries())
        output.setItem(row, readStamp(String(cell), true, isDayFirst === true) ?? null);
      output.flush();
    },
  });
  connection.registerScalarFunction(stamps);
  connection.closeSync();
  return database;
}

/** A text as an SQL literal. */
export const sqlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** A path for DuckDB's readers, which would take it as a pattern. `COPY ... TO` wants `sqlText`. */
export const sqlPath = (path: string): string => sqlText(path.replace(/[*?[]/g, '[$&]'));

/** Runs queries on a connection of their own. With `watch`, they report their progress and can be cancelled. */
export async function withDatabase<T>(
  work: (connection: DuckDBConnection) => Promise<T>,
  watch?: { loading: Loading; step: string },
): Promise<T> {
  const connection = await (await (instance ??= openDatabase())).connect();
  const look = (): void => {
    const { percentage } = connection.progress;
    if (watch?.loading.signal.aborted) connection.interrupt();
    else watch?.loading.report(watch.step, percentage > 0 ? percentage / 100 : null);
  };
  const timer = watch && setInterval(look, PROGRESS_MS);
  try {
    if (watch) await connection.run('SET enable_progress_bar = true; SET enable_progress_bar_print = false');
    return await (watch ? cancellable(watch.loading, () => work(connection)) : work(connection));
  } finally {
    clearInterval(timer);
    connection.closeSync();
  }
}
