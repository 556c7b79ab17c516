import { appendFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { chunks } from '../../../contract/common';
import { cancellable } from '../loading';
import { sqlPath, sqlText } from './database';
import { namesIn, pathIn, type DatasetFolder } from './folder';
import { parquetIn, saveParquet, select, type Reader } from './tables';

export interface JobFile {
  kind: 'timeseries' | 'summary' | 'gpu';
  /** Of a GPU file. */
  node: string;
  path: string;
}

const FOLDERS_AT_ONCE = 10;
/** An id is all that comes before the first dash, so that one id is never found inside another. */
const JOB_FILE = /^(?:cpu\/(?:[^/]+\/)?(\d+)-(timeseries|summary)|gpu\/(?:[^/]+\/)?(\d+)-([^/]+))\.csv(?:\.gz)?$/;

export function fileIndexKey({ cluster, path, subfolders }: DatasetFolder): unknown[] {
  // Without the folders' times a change cannot be seen, so such an index lasts ten minutes.
  const age = subfolders.some(({ modifiedAt }) => modifiedAt === null) && Math.floor(Date.now() / 600_000);
  return ['dataset files 1', cluster.id, cluster.profile.ssh?.host, path, subfolders, age];
}

/** Which job has which files, as an SQL relation. No rule leads from an id to its subfolder, so all are listed. */
export async function indexFiles(folder: DatasetFolder, { cache, loading }: Reader): Promise<string> {
  const step = 'Listing the files of the jobs';
  const entry = await cache.obtain(fileIndexKey(folder), async (entry) => {
    const listing = join(entry, 'listing');
    await appendFile(listing, 'id\tkind\tnode\tpath\n');
    const groups = chunks(
      folder.subfolders.map(({ name }) => name),
      FOLDERS_AT_ONCE,
    );
    for (const [index, group] of groups.entries()) {
      loading.report(step, index / groups.length);
      let lines = '';
      for (const name of await cancellable(loading, () => namesIn(folder, group))) {
        const found = JOB_FILE.exec(name);
        if (found && !/[\t\r\n]/.test(name))
          lines += `${found[1] ?? found[3] ?? ''}\t${found[2] ?? 'gpu'}\t${found[4] ?? ''}\t${name}\n`;
      }
      await appendFile(listing, lines);
    }
    const rows = `FROM read_csv(${sqlPath(listing)}, auto_detect = false, header = true, delim = '\t', quote = '',
      hive_partitioning = false, columns = {id: 'VARCHAR', kind: 'VARCHAR', node: 'VARCHAR', path: 'VARCHAR'})`;
    await saveParquet(entry, rows, loading, step);
    await rm(listing);
  });
  return parquetIn(entry);
}

/** A file that is there twice, as when it is both packed and unpacked, comes once. */
export async function filesOfJob(folder: DatasetFolder, index: string, id: string): Promise<JobFile[]> {
  const files = await select<JobFile>(
    `SELECT kind, node, min(path) AS path FROM ${index} WHERE id = ${sqlText(id)} GROUP BY ALL ORDER BY ALL`,
  );
  return files.map((file) => ({ ...file, path: pathIn(folder, file.path) }));
}
