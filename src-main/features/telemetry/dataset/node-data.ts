import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { NODE_METRIC_NAMES } from '../../../contract/telemetry';
import type { DatasetNode, NodeData, NodeMetricName, Point, TelemetryQuery } from '../../../contract/telemetry';
import { sqlText } from './database';
import type { FoundPath } from '../files/local-file';
import { thin } from '../series';
import { NODES_SQL } from './log-rows';
import { parquetIn, saveParquet, select, withNamedTable, type Reader } from './tables';

type NodeFigures = Omit<DatasetNode, 'jobs' | 'gpuJobs'>;
export interface NodeIndex {
  nodes: NodeFigures[];
  skippedRows: number;
  /** An SQL relation. */
  samples: string;
}

/** Samples come every five minutes, so two in a row are missing. */
const GAP_SECONDS = 750;

export const nodeIndexKey = (file: FoundPath): unknown[] => ['dataset nodes 1', file.identity];

async function build(entry: string, file: FoundPath, reader: Reader): Promise<void> {
  const { loading } = reader;
  const step = 'Indexing the node data';
  const cutRows = await withNamedTable(file, { kind: 'node data', needs: ['Node', 'Time'] }, reader, async (table) => {
    const query = `SELECT CASE WHEN fits AND isfinite(time) THEN name END AS node, * EXCLUDE (name, fits)
      FROM (SELECT ${table.text('Node')} AS name, ${table.fits} AS fits, ${table.time('Time')} AS time,
      ${table.has('UserPIDCount') ? `coalesce(${table.cell('UserPIDCount')}, '')` : 'NULL::VARCHAR'} AS pids,
      ${table.number('LoadAvg')} AS "load", ${table.number('MemoryFreeInactiveKB')} AS freeMemory,
      ${table.number('FSlatency')} AS fileSystemLatency, ${table.number('LustreRPCTotals')} AS lustreCalls FROM ${table.rows})`;
    await saveParquet(entry, query, loading, step);
    return table.cutRows;
  });
  const groups = await select<Omit<NodeFigures, 'name'> & { name: string | null }>(
    `SELECT node AS name, count(*) AS samples, avg("load") FILTER (isfinite("load")) AS meanLoad,
    max("load") FILTER (isfinite("load")) AS peakLoad FROM ${parquetIn(entry)} GROUP BY node`,
    { loading, step: 'Summing up the nodes' },
  );
  const skippedRows = cutRows + (groups.find(({ name }) => name === null)?.samples ?? 0);
  await writeFile(join(entry, 'about.json'), JSON.stringify({ nodes: groups.filter(({ name }) => name), skippedRows }));
}

async function indexIn(entry: string): Promise<NodeIndex> {
  const about = JSON.parse(await readFile(join(entry, 'about.json'), 'utf8')) as Omit<NodeIndex, 'samples'>;
  return { ...about, samples: parquetIn(entry) };
}

export async function indexNodeData(file: FoundPath, reader: Reader): Promise<NodeIndex> {
  return indexIn(await reader.cache.obtain(nodeIndexKey(file), (entry) => build(entry, file, reader)));
}

/** The index, if it has been made before. */
export function earlierNodeIndex(file: FoundPath, { cache }: Reader): Promise<NodeIndex | null> {
  return cache
    .obtain(nodeIndexKey(file), () => Promise.reject(new Error('It is not indexed.')))
    .then(indexIn, () => null);
}

/** The nodes that the log or the node data names. */
export async function listNodes(jobs: string, index: NodeIndex | null): Promise<DatasetNode[]> {
  const used = await select<Pick<DatasetNode, 'name' | 'jobs' | 'gpuJobs'>>(
    `SELECT name, sum(jobs)::BIGINT AS jobs, sum(gpuJobs)::BIGINT AS gpuJobs FROM (SELECT unnest(${NODES_SQL}) AS name, jobs, gpuJobs
    FROM (SELECT nodelist, count(*) AS jobs, count(*) FILTER (isGpuJob) AS gpuJobs FROM ${jobs} GROUP BY nodelist)) GROUP BY name`,
  );
  const blank = { jobs: 0, gpuJobs: 0, samples: index && 0, meanLoad: null, peakLoad: null };
  const nodes = new Map<string, DatasetNode>();
  for (const node of [...used, ...(index?.nodes ?? [])])
    nodes.set(node.name, { ...blank, ...nodes.get(node.name), ...node });
  return [...nodes.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export async function readNode(index: NodeIndex, node: string, { points, range }: TelemetryQuery): Promise<NodeData> {
  // `pids` is `uid:count|uid:count|`.
  const rows = await select<{ time: number } & Record<NodeMetricName, number | null>>(
    `SELECT * EXCLUDE (node, pids, counts), len(counts) AS users,
    CASE WHEN len(counts) = 0 THEN 0 ELSE list_sum(counts::DOUBLE[]) END AS processes
    FROM (SELECT *, regexp_extract_all(pids, ':\\s*(\\d+)', 1) AS counts FROM ${index.samples}
    WHERE node = ${sqlText(node)} ${range ? `AND time BETWEEN ${range.from} AND ${range.to}` : ''}) ORDER BY time`,
  );
  const startedAt = rows[0]?.time ?? null;
  const metrics: NodeData['metrics'] = {};
  for (const name of NODE_METRIC_NAMES) {
    const curve: Point[] = [];
    let [min, max, sum, count] = [Infinity, -Infinity, 0, 0];
    for (const { time, [name]: value } of rows) {
      if (value === null || !Number.isFinite(value)) continue;
      const [seconds, before] = [time - (startedAt ?? 0), curve.at(-1)?.[0] ?? Infinity];
      if (seconds - before > GAP_SECONDS) curve.push([(before + seconds) / 2, null]);
      curve.push([seconds, value]);
      [min, max, sum, count] = [Math.min(min, value), Math.max(max, value), sum + value, count + 1];
    }
    if (count > 0) metrics[name] = { min, max, mean: sum / count, ...(points && { points: thin(curve, points) }) };
  }
  const durationSeconds = (rows.at(-1)?.time ?? 0) - (startedAt ?? 0);
  return { node, samples: rows.length, startedAt, durationSeconds, metrics, skippedRows: index.skippedRows };
}
