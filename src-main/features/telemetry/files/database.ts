import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { failure } from '../../../contract/common';
import type { Loading } from '../loading';

const PROGRESS_MS = 200;
let instance: Promise<DuckDBInstance> | undefined;

/** DuckDB is large, so it is loaded on first use. It holds no data itself: that is in the cache's files. */
function openDatabase(): Promise<DuckDBInstance> {
  return (instance ??= import('@duckdb/node-api').then(({ DuckDBInstance }) =>
    DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      memory_limit: '600MB',
      enable_external_file_cache: 'false',
      threads: String(Math.min(4, availableParallelism())),
      temp_directory: join(tmpdir(), `jobdeck-spill-${process.pid}`),
    }),
  ));
}

/** A text as an SQL literal. */
export const sqlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** A path for DuckDB's readers, which would take it as a pattern. `COPY ... TO` wants `sqlText`. */
export const sqlPath = (path: string): string => sqlText(path.replace(/[*?[]/g, '[$&]'));

/** However a cancelled piece of work ends, it fails with the same words. */
export async function cancellable<T>(loading: Loading, work: () => Promise<T>): Promise<T> {
  try {
    loading.signal.throwIfAborted();
    const result = await work();
    loading.signal.throwIfAborted();
    return result;
  } catch (error) {
    throw loading.signal.aborted ? failure('Loading was cancelled.') : error;
  }
}

/** Runs queries on a connection of their own. With `watch`, they report their progress and can be cancelled. */
export async function withDatabase<T>(
  work: (connection: DuckDBConnection) => Promise<T>,
  watch?: { loading: Loading; step: string },
): Promise<T> {
  const connection = await (await openDatabase()).connect();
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
