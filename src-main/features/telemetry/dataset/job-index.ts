import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Dataset } from '../../../contract/telemetry';
import { inputError, plural, toProblem } from '../../../contract/common';
import type { FoundPath } from '../files/local-file';
import { fileIndexKey, indexFiles } from './file-index';
import type { DatasetFolder } from './folder';
import { countByState } from './job-queries';
import { decodedLogSql, logOfIds } from './log-rows';
import { parquetIn, saveParquet, select, selectOne, withNamedTable, type NamedTable, type Reader } from './tables';
import { readTresNames, USUAL_TRES, type TresNames } from './tres';

export interface JobIndex {
  dataset: Dataset;
  tres: TresNames;
  /** The decoded jobs, as an SQL relation. */
  jobs: string;
}

const NO_LABELS = '(SELECT NULL::VARCHAR AS id, NULL::VARCHAR AS label)';
const jobsIn = (entry: string): string => `(FROM ${parquetIn(entry)} WHERE id IS NOT NULL)`;

/**
 * DuckDB takes a text file for a few rows, and so would hold the whole log in memory to join it. This makes the other side
 * look like one row, so that the log streams past it.
 */
const asLookup = (rows: string): string => `(SELECT unnest(list(one), recursive := true) FROM ${rows} AS one)`;

const roundedIds = (name: string, cell: string) =>
  inputError(`A spreadsheet has rounded the job ids in ${name}, as in "${cell}", so they match no job's files.`, {
    hint: 'Use the file as it was downloaded. The lost digits cannot be restored.',
  });

/** Gives them as an SQL relation. */
function readLabels(file: FoundPath, scratch: string, reader: Reader, warnings: string[]): Promise<string> {
  return withNamedTable(file, { kind: 'a list of labels', needs: ['id_job', 'model'] }, reader, async (table) => {
    const cells = `SELECT ${table.digits('id_job')} AS id, ${table.text('model')} AS label,
      ${table.rounded('id_job')} AS rounded FROM ${table.rows}`;
    await saveParquet(scratch, cells, reader.loading, 'Reading the labels');
    const { rounded, faults } = await selectOne<{ rounded: string | null; faults: number }>(
      `SELECT min(rounded) AS rounded, count(*) - count(id) AS faults FROM ${parquetIn(scratch)}`,
    );
    if (rounded) throw roundedIds(file.name, rounded);
    const skipped = faults + table.cutRows;
    if (skipped > 0) warnings.push(`Skipped ${plural(skipped, 'row')} of ${file.name} that could not be read.`);
    return `(SELECT id, min(label) AS label FROM ${parquetIn(scratch)} GROUP BY id)`;
  });
}

/** The counts, and what the user should know of the log. */
async function describe(entry: string, { path, log, nodeData }: DatasetFolder, files: string, cutRows: number) {
  const jobs = jobsIn(entry);
  const faults = await selectOne<{ rows: number; id: string | null; memory: string | null; memories: number }>(
    `SELECT count(*) - count(id) AS "rows", min(roundedId) AS id, min(roundedMemory) AS memory,
    count(roundedMemory) AS memories FROM ${parquetIn(entry)}`,
  );
  if (log && faults.id) throw roundedIds(log.name, faults.id);
  const counts = await selectOne<
    Omit<Dataset, 'folder' | 'log' | 'states' | 'labels' | 'hasNodeData' | 'skippedRows' | 'warnings'>
  >(
    `SELECT count(*) AS jobs, count(*) FILTER (isGpuJob) AS gpuJobs, count(*) FILTER (gpusAllocated > 0) AS gpuAllocatedJobs,
    count(*) FILTER (hasCpuFiles) AS jobsWithCpuFiles, count(*) FILTER (gpuFiles > 0) AS jobsWithGpuFiles,
    count(DISTINCT "user") AS users, min(submittedAt) AS firstSubmittedAt, max(submittedAt) AS lastSubmittedAt FROM ${jobs}`,
  );
  const { strays } = await selectOne<{ strays: number }>(
    `SELECT count(DISTINCT id) AS strays FROM ${files} ANTI JOIN ${jobs} USING (id)`,
  );
  // A spreadsheet shows ids of 12 digits or more with 6 of them. Formatted as a number again, they end in zeros.
  const { hasZeroedIds } = await selectOne<{ hasZeroedIds: boolean }>(
    `SELECT count(*) >= 5 AND bool_and(suffix(id, '000000')) AS hasZeroedIds FROM ${jobs} WHERE strlen(id) >= 12`,
  );
  const skippedRows = faults.rows + cutRows;
  const warnings = [
    !log && 'This folder has no scheduler log, so only jobs that have files are listed, with no states or times.',
    log && skippedRows > 0 && `Skipped ${plural(skippedRows, 'row')} of ${log.name} that could not be read.`,
    faults.memory &&
      `A spreadsheet has rounded mem_req in ${plural(faults.memories, 'row')}, as in "${faults.memory}". Their memory is taken from their TRES.`,
    hasZeroedIds &&
      'Every long job id ends in zeros, as when a spreadsheet has rounded them. Use the log as downloaded.',
    strays > 0 && `The log lacks ${plural(strays, 'job')} whose files are in this folder.`,
  ];
  return {
    folder: path,
    log: log?.name ?? null,
    ...counts,
    states: await countByState(jobs),
    labels: await select<Dataset['labels'][number]>(
      `SELECT label, count(*) AS jobs FROM ${jobs} WHERE label IS NOT NULL GROUP BY label ORDER BY lower(label)`,
    ),
    hasNodeData: nodeData !== null,
    skippedRows,
    warnings: warnings.flatMap((warning) => warning || []),
  } satisfies Dataset;
}

async function build(entry: string, scratch: string, folder: DatasetFolder, reader: Reader): Promise<void> {
  const files = await indexFiles(folder, reader);
  const warnings: string[] = [];
  /** A fault in a lesser file must not keep the log from opening. */
  const without = (what: string) => (error: unknown) => {
    const { kind, message } = toProblem(error);
    if (kind !== 'input') throw error;
    warnings.push(`${message} ${what}`);
    return null;
  };
  const tres =
    (folder.tres && (await readTresNames(folder.tres, reader).catch(without('The usual TRES ids are assumed.')))) ??
    USUAL_TRES;
  const labels =
    (folder.labels &&
      (await readLabels(folder.labels, scratch, reader, warnings).catch(without('No labels are shown.')))) ??
    NO_LABELS;
  const owned = `(SELECT id, bool_or(kind <> 'gpu') AS hasCpu, count(node) AS gpuCount FROM ${files} GROUP BY id)`;
  const save = async (log: NamedTable): Promise<number> => {
    const query = `SELECT job.*, label, coalesce(hasCpu, false) AS hasCpuFiles, coalesce(gpuCount, 0) AS gpuFiles,
      ${folder.log ? 'gpusRequested' : 'gpuFiles'} > 0 AS isGpuJob
      FROM (${decodedLogSql(log, tres)}) AS job
      LEFT JOIN ${asLookup(owned)} AS own ON own.id = job.id
      LEFT JOIN ${asLookup(labels)} AS labelled ON labelled.id = job.id`;
    await saveParquet(entry, query, reader.loading, 'Indexing the jobs');
    return log.cutRows;
  };
  const cutRows = await (folder.log
    ? withNamedTable(folder.log, { kind: 'a scheduler log', needs: ['id_job', 'state'] }, reader, save)
    : save(logOfIds(`(SELECT DISTINCT id FROM ${files})`)));
  const dataset = await describe(entry, folder, files, cutRows);
  dataset.warnings.push(...warnings);
  await writeFile(join(entry, 'about.json'), JSON.stringify({ dataset, tres }));
}

export function jobIndexKey(folder: DatasetFolder): unknown[] {
  const { log, tres, labels, nodeData } = folder;
  return ['dataset jobs 1', fileIndexKey(folder), log?.identity, tres?.identity, labels?.identity, nodeData !== null];
}

/** Joins the log, the labels and the list of files, once for each state of the folder. */
export async function indexJobs(folder: DatasetFolder, reader: Reader): Promise<JobIndex> {
  const entry = await reader.cache.obtain(jobIndexKey(folder), (entry) =>
    reader.cache.withScratch((scratch) => build(entry, scratch, folder, reader)),
  );
  const about = JSON.parse(await readFile(join(entry, 'about.json'), 'utf8')) as Omit<JobIndex, 'jobs'>;
  return { ...about, jobs: jobsIn(entry) };
}
