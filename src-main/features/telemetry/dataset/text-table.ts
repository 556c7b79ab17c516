import { stat } from 'node:fs/promises';
import { JobdeckError } from '../../../contract/common';
import type { Layout } from '../../../platform/tabular/layout';
import type { FileCache } from '../files/file-cache';
import type { LocalFile } from '../files/local-file';
import { textInPlace, withTidyCopy, type PlainText } from '../files/plain-text';
import { LONGEST_LINE } from '../files/reader/part-reader';
import { cancellable, type Loading } from '../loading';
import { sqlPath, sqlText } from './database';

/** The rows of a text file, for the FROM of a query. Columns are named `c0`, `c1` and on. */
interface TextTable {
  /**
   * Every line as text, untrimmed: repeated headers too. An empty cell is '', one that a short row lacks is NULL, and
   * `overflow` is the first cell beyond the layout's width.
   */
  relation: string;
  cutRows: number;
}

function tableOf({ path, cutRows }: PlainText, layout: Layout, skip: number, isParallel = true): TextTable {
  const columns = Array.from({ length: layout.width }, (_, index) => `c${index}: 'VARCHAR'`);
  const quote = layout.hasQuotes ? `'"'` : `''`;
  const relation = `read_csv(${sqlPath(path)}, columns = {${[...columns, `overflow: 'VARCHAR'`].join(', ')}},
    auto_detect = false, header = false, skip = ${skip}, delim = ${sqlText(layout.delimiter)}, quote = ${quote},
    escape = ${quote}, compression = 'none', hive_partitioning = false, buffer_size = ${4 * LONGEST_LINE},
    nullstr = chr(1), null_padding = true, strict_mode = false, parallel = ${isParallel})`;
  return { relation, cutRows };
}

/**
 * Lets DuckDB read a table: in place if it can, and else from a tidied copy that lasts as long as the work. If the work
 * fails in DuckDB or the file grows meanwhile, it is run again on such a copy.
 */
export function withTextTable<T>(
  file: LocalFile,
  layout: Layout,
  cache: FileCache,
  loading: Loading,
  work: (table: TextTable) => Promise<T>,
): Promise<T> {
  const unlessFinal = (error: unknown): null => {
    if (error instanceof JobdeckError || loading.signal.aborted) throw error;
    return null;
  };
  const attempt = (table: TextTable) => work(table).then((result) => ({ result }), unlessFinal);
  return cancellable(loading, async () => {
    const text = layout.isUntidy ? null : await textInPlace(file, layout);
    const done = text?.cutRows === 0 && (await attempt(tableOf(text, layout, layout.linesBefore)));
    if (done && (await stat(file.path)).size === file.size) return done.result;
    return withTidyCopy(file, layout, cache, loading, async (copy) => {
      const done = await attempt(tableOf(copy, layout, 0));
      // Only one thread can follow a line break inside quotes.
      return done ? done.result : work(tableOf(copy, layout, 0, false));
    });
  });
}
