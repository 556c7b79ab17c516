import { stateSql } from './job-states';
import type { NamedTable } from './tables';
import { amountSql, gpusSql, listSql, TRES_IDS, type TresNames } from './tres';

/** Slurm's NO_VAL, and INFINITE above it. */
const NO_VALUE = 4294967294;
/** Set in `mem_req` when the amount is per CPU. */
const PER_CPU = `${2n ** 63n}::UBIGINT`;
/** In MiB, far above any node. */
const ABSURD_MEMORY = 2 ** 40;
/** The start of the year 10000. */
const END_OF_TIME = 253402300800;

/** Stands in for a missing log: a row for each id of the query, with no other column. */
export function logOfIds(rows: string): NamedTable {
  const cell = (column: string): string => (column === 'id_job' ? 'id' : 'NULL::VARCHAR');
  const number = (): string => 'NULL::DOUBLE';
  return {
    rows,
    has: () => false,
    cell,
    text: cell,
    digits: cell,
    rounded: () => cell(''),
    number,
    time: number,
    fits: 'true',
    cutRows: 0,
  };
}

/** SQL that decodes the scheduler log. A row that cannot be read has no id. */
export function decodedLogSql(log: NamedTable, tres: TresNames): string {
  const whole = (column: string): string => `try_cast(${log.number(column)} AS BIGINT)`;
  const instant = (column: string): string => `try_cast(${log.time(column)} AS BIGINT)`;
  const known = (time: string): string => `CASE WHEN ${time} > 0 AND ${time} < ${END_OF_TIME} THEN ${time} END`;
  const name = (column: string): string => `coalesce(${log.digits(column)}, ${log.text(column)})`;
  const list = (column: string): string => listSql(log.text(column));
  const memory = log.cell('mem_req');
  const cells = `SELECT ${log.digits('id_job')} AS digits, ${log.rounded('id_job')} AS roundedId,
    ${log.fits} AS fits,
    ${name('id_array_job')} AS arrayJob, ${whole('id_array_task')} AS arrayTask, ${name('id_user')} AS "user",
    ${whole('state')} AS stateCode, ${whole('exit_code')} AS waitStatus, ${whole('timelimit')} AS minutes,
    ${log.text('partition')} AS "partition", ${log.text('job_type')} AS type, ${log.text('constraints')} AS constraints,
    ${instant('time_submit')} AS submit, ${instant('time_start')} AS start, ${instant('time_end')} AS finish,
    ${whole('time_suspended')} AS suspended, ${log.text('nodelist')} AS nodelist, ${whole('nodes_alloc')} AS nodesGiven,
    ${whole('cpus_req')} AS cpusAsked, ${list('tres_req')} AS requested, ${list('tres_alloc')} AS allocated,
    ${memory} AS memoryCell,
    -- A program that takes the column as signed writes it below zero.
    CASE WHEN prefix(${memory}, '-') THEN try_cast(try_cast(${memory} AS HUGEINT) + ${2n ** 64n} AS UBIGINT)
      ELSE try_cast(${log.digits('mem_req')} AS UBIGINT) END AS memoryBits
    FROM ${log.rows}`;

  const either = (id: string): string => `coalesce(${amountSql('allocated', id)}, ${amountSql('requested', id)})`;
  const totalMiB = either(TRES_IDS.memory);
  // Slurm gives a job that is cancelled while it waits a start, equal to its end.
  const neverRan = `start = finish AND allocated IS NULL AND coalesce(nodesGiven, 0) = 0`;
  const amounts = `SELECT *, ${known('submit')} AS submittedAt, ${known('finish')} AS endedAt,
    CASE WHEN NOT coalesce(${neverRan}, false) THEN ${known('start')} END AS startedAt,
    coalesce(nullif(nodesGiven, 0), ${either(TRES_IDS.node)}) AS nodeCount,
    coalesce(${either(TRES_IDS.cpu)}, cpusAsked) AS cpus, 
    ${gpusSql('requested', tres)} AS gpusRequested, ${gpusSql('allocated', tres)} AS gpusAllocated,
    memoryBits >= ${PER_CPU} AS isPerCpu, (memoryBits % ${PER_CPU})::BIGINT AS askedMiB
    FROM (${cells})`;

  // A spreadsheet keeps 15 of its 19 digits, and writes an exponent or zeros for the rest.
  const judged = `SELECT *, CASE WHEN memoryBits IS NULL THEN contains(lower(memoryCell), 'e')
      WHEN askedMiB > ${ABSURD_MEMORY} THEN true
      WHEN isPerCpu AND memoryBits % 1000 = 0 THEN askedMiB::DOUBLE * cpus <> ${totalMiB} END AS isMemoryRounded,
    CASE WHEN isMemoryRounded IS NOT true THEN nullif(askedMiB, 0)::DOUBLE END AS trustedMiB
    FROM (${amounts})`;

  const isWhole = [
    'fits',
    ...(log.has('state') ? ['stateCode IS NOT NULL'] : []),
    ...(log.has('time_submit') ? ['submit IS NOT NULL'] : []),
  ];
  return `SELECT CASE WHEN ${isWhole.join(' AND ')} THEN digits END AS id,
    roundedId,
    CASE WHEN isMemoryRounded THEN memoryCell END AS roundedMemory,
    CASE WHEN arrayTask < ${NO_VALUE} THEN arrayJob END AS arrayId,
    CASE WHEN arrayTask < ${NO_VALUE} THEN arrayTask::VARCHAR END AS arrayIndex,
    ${stateSql('stateCode')} AS state, stateCode, waitStatus, "user", "partition", type, constraints,
    submittedAt, startedAt, endedAt,
    CASE WHEN startedAt >= submittedAt THEN startedAt - submittedAt END AS waitSeconds,
    CASE WHEN endedAt >= startedAt THEN endedAt - startedAt
      - CASE WHEN suspended BETWEEN 0 AND endedAt - startedAt THEN suspended ELSE 0 END END AS elapsedSeconds,
    CASE WHEN minutes > 0 AND minutes < ${NO_VALUE} THEN minutes * 60 END AS timeLimitSeconds,
    nodelist, nodeCount, cpus, requested, allocated, gpusRequested, gpusAllocated,
    CASE WHEN allocated IS NULL THEN gpusRequested ELSE gpusAllocated END AS gpus,
    CASE WHEN isPerCpu THEN trustedMiB * ${2 ** 20} END AS memoryBytesPerCpu,
    round(coalesce(CASE WHEN isPerCpu THEN trustedMiB * cpus / nullif(nodeCount, 0) ELSE trustedMiB END,
      ${totalMiB} / nullif(nodeCount, 0)) * ${2 ** 20}) AS memoryBytesPerNode
    FROM (${judged})`;
}

/** The names in the log's `nodelist`, which is written as a Python list. */
export const NODES_SQL = String.raw`coalesce(regexp_extract_all(nodelist, '[^\[\]''",\s]+'), [])`;
