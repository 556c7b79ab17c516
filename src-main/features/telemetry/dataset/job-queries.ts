import { SPREAD_EDGES } from '../../../contract/telemetry';
import type { DatasetFigures, DatasetJob, DatasetSort, Spread } from '../../../contract/telemetry';
import type { DatasetFilter, DatasetPage } from '../../../contract/api/telemetry';
import { STATES, type State } from '../../../contract/jobs';
import { sqlText } from './database';
import { decodeExit, stateWords } from './job-states';
import { NODES_SQL } from './log-rows';
import { select, selectOne } from './tables';
import { decodeTres, type TresNames } from './tres';

type Encoded = 'schedulerState' | 'exitCode' | 'signal' | 'requested' | 'allocated';
type StoredJob = Omit<DatasetJob, Encoded> &
  Record<'stateCode' | 'waitStatus', number | null> &
  Record<'requested' | 'allocated', string | null>;

const JOB_COLUMNS = `id, arrayId, arrayIndex, "user", state, stateCode, waitStatus, "partition", type, constraints, label,
  submittedAt, startedAt, endedAt, waitSeconds, elapsedSeconds, timeLimitSeconds, ${NODES_SQL} AS nodes, nodeCount, cpus,
  gpus, gpusRequested, memoryBytesPerNode, memoryBytesPerCpu, requested, allocated, hasCpuFiles, gpuFiles`;

/** Ids are text, and sort as the numbers that they spell. */
const ORDERS: Partial<Record<DatasetSort, string[]>> = {
  id: ['length(id)', 'id'],
  user: ['length("user")', '"user"'],
  files: ['(gpuFiles = 0)', '(NOT hasCpuFiles)'],
};

function matching(jobs: string, { gpu, withFiles, state, label, search }: DatasetFilter): string {
  const text = sqlText(search ?? '');
  const tests = [
    gpu && 'isGpuJob',
    withFiles && '(hasCpuFiles OR gpuFiles > 0)',
    state && `state = ${sqlText(state)}`,
    label && `label = ${sqlText(label)}`,
    search &&
      `(prefix(id, ${text}) OR arrayId = ${text} OR "user" = ${text} OR contains(nodelist, ${sqlText(`'${search}'`)}))`,
  ];
  return `(FROM ${jobs} WHERE ${tests.filter(Boolean).join(' AND ') || 'true'})`;
}

async function decoded(rows: string, order: string, tres: TresNames): Promise<DatasetJob[]> {
  const stored = await select<StoredJob>(`SELECT ${JOB_COLUMNS} FROM ${rows} ORDER BY ${order}`);
  return stored.map(({ stateCode, waitStatus, ...job }) => ({
    ...job,
    schedulerState: stateCode === null ? null : stateWords(stateCode),
    ...decodeExit(job.state, waitStatus),
    requested: decodeTres(job.requested, tres),
    allocated: decodeTres(job.allocated, tres),
  }));
}

export function listJobs(jobs: string, tres: TresNames, { filter, sort, offset, limit }: DatasetPage) {
  const keys = (ORDERS[sort.key] ?? [`"${sort.key}"`]).map(
    (key) => `${key} ${sort.descending ? 'DESC' : 'ASC'} NULLS LAST`,
  );
  // Ties are broken, so that no job is on two pages.
  const order = [...keys, 'id', 'startedAt', 'endedAt'].join();
  return decoded(`(FROM ${matching(jobs, filter)} ORDER BY ${order} LIMIT ${limit} OFFSET ${offset})`, order, tres);
}

/** The rows of one id, latest first. A job that was requeued has several. */
export function findJob(jobs: string, tres: TresNames, id: string): Promise<DatasetJob[]> {
  return decoded(`(FROM ${jobs} WHERE id = ${sqlText(id)})`, 'startedAt DESC NULLS LAST', tres);
}

export async function countByState(jobs: string): Promise<Record<State, number>> {
  const rows = await select<{ state: State; jobs: number }>(
    `SELECT state, count(*) AS jobs FROM ${jobs} GROUP BY state`,
  );
  const count = (state: State): number => rows.find((row) => row.state === state)?.jobs ?? 0;
  return Object.fromEntries(STATES.map((state) => [state, count(state)])) as Record<State, number>;
}

async function spreadOf(jobs: string, column: string): Promise<Spread> {
  const atLeast = SPREAD_EDGES.map((edge) => `count_if(${column} >= ${edge})::DOUBLE`);
  const { above, quantiles } = await selectOne<{ above: (number | null)[]; quantiles: number[] | null }>(
    `SELECT [${atLeast.join()}] AS above, quantile_cont(${column}::DOUBLE, [0.5, 0.95]) AS quantiles FROM ${jobs}`,
  );
  const counts = above.map((count, index) => (count ?? 0) - (above[index + 1] ?? 0));
  return { counts, median: quantiles?.[0] ?? null, p95: quantiles?.[1] ?? null };
}

export async function measureJobs(jobs: string, filter: DatasetFilter): Promise<DatasetFigures> {
  const [states, wait, run] = await Promise.all([
    countByState(matching(jobs, { ...filter, state: undefined })),
    spreadOf(matching(jobs, filter), 'waitSeconds'),
    spreadOf(matching(jobs, filter), 'elapsedSeconds'),
  ]);
  const total = Object.values(states).reduce((sum, count) => sum + count, 0);
  return { jobs: filter.state ? states[filter.state] : total, states, wait, run };
}
