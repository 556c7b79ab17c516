import { words } from '../../connection/quote';
import type { Shell } from '../../connection/shell';
import { isActive, makeJob, type Job, type JobFields } from '../../contract/jobs';
import type { JobSelection } from '../scheduler';
import { rowReader, runSlurm, SEPARATOR, type Row } from './command';
import { exitOf, expandHostList, numberOf, readTres, secondsOf, stateOf, textOf, unfold } from './values';

/** All of these exist from Slurm 20.11 on. sacct has no end marker, so a plain field follows the name. */
const FIELDS = {
  id: 'JobID',
  state: 'State',
  user: 'User',
  partition: 'Partition',
  account: 'Account',
  nodes: 'NodeList',
  elapsed: 'ElapsedRaw',
  limit: 'Timelimit',
  submitted: 'Submit',
  started: 'Start',
  ended: 'End',
  exit: 'ExitCode',
  allocated: 'AllocTRES',
  requested: 'ReqTRES',
  name: 'JobName',
  rawId: 'JobIDRaw',
};
const readRow = rowReader(FIELDS, 'name');
export const NO_ACCOUNTING = /accounting storage is disabled|not found/i;
const OPTIONS = ['--allocations', '--parsable2', `--delimiter=${SEPARATOR}`];

function jobFrom(row: Row<typeof FIELDS>): Job {
  const state = stateOf(row.state, '');
  const nodes = expandHostList(row.nodes);
  const startedAt = nodes.length > 0 ? numberOf(row.started) : null;
  const [code = 0, signal = 0] = row.exit.split(':').map(Number);
  return makeJob({
    id: row.id,
    rawId: row.rawId,
    name: row.name,
    user: row.user,
    state,
    schedulerState: row.state,
    partition: textOf(row.partition),
    account: textOf(row.account),
    ...(isActive(state) ? {} : exitOf(state, code, signal)),
    attempts: Number(startedAt !== null),
    nodes,
    ...readTres(row.allocated || row.requested),
    submittedAt: numberOf(row.submitted),
    startedAt,
    endedAt: numberOf(row.ended),
    elapsedSeconds: numberOf(row.elapsed),
    timeLimitSeconds: secondsOf(row.limit),
  });
}

function* rowsIn(output: string): Generator<Row<typeof FIELDS>> {
  let record = '';
  for (const line of output.split('\n')) {
    if (record === '' && !line.includes(SEPARATOR)) continue;
    record += line;
    const row = readRow(record);
    record = row ? '' : `${record}\n`;
    if (row) yield row;
  }
}

/** One job per id: its latest attempt, counting the earlier ones. */
export function parseHistory(output: string): Job[] {
  const jobs = new Map<string, Job>();
  const rows = new Map([...rowsIn(output)].map((row) => [`${row.id} ${row.submitted} ${row.started}`, row]));
  const attempts = [...rows.values()].flatMap((row) => unfold(jobFrom(row)));
  for (const job of attempts.sort((a, b) => (a.submittedAt ?? 0) - (b.submittedAt ?? 0))) {
    const earlier = jobs.get(job.id);
    // A task can also be listed in the row of its array's waiting tasks, which is the older news.
    if (earlier && job.rawId === null) continue;
    const restarts = earlier?.attempts ?? 0;
    jobs.set(job.id, { ...job, restarts, attempts: restarts + job.attempts });
  }
  return [...jobs.values()];
}

function filterFor(selection: JobSelection | { name: string }): string[] {
  if ('name' in selection) return [`--name=${selection.name}`];
  if ('ids' in selection) return ['--allusers', `--jobs=${selection.ids.join(',')}`];
  if (selection.users === 'me') return [];
  return [selection.users === 'all' ? '--allusers' : `--user=${selection.users.join(',')}`];
}

export async function sacct(
  shell: Shell,
  selection: JobSelection | { name: string },
  sinceSeconds?: number,
): Promise<Job[] | null> {
  const since = sinceSeconds === undefined ? [] : [`--starttime=now-${sinceSeconds}seconds`];
  const format = `--format=${Object.values(FIELDS).join(',')}`;
  const line = `sacct ${words([...OPTIONS, '--noheader', '--duplicates', ...filterFor(selection), ...since, format])}`;
  // A time window leaves out jobs that never became eligible, unless it asks for them by state.
  const script = since.length > 0 ? `${line} && ${line} --endtime=now --state=CANCELLED` : line;
  const output = await runSlurm(shell, { label: 'Reading the accounting records', script }, NO_ACCOUNTING);
  return output === null ? null : parseHistory(output);
}

/** Every field that accounting has for a job, whatever the version calls them. */
export async function sacctFields(shell: Shell, id: string): Promise<JobFields> {
  const script = `sacct ${words([...OPTIONS, '--allusers', `--jobs=${id}`, '--format=ALL'])}`;
  const output = (await runSlurm(shell, { label: `Reading the record of job ${id}`, script }, NO_ACCOUNTING)) ?? '';
  const headerEnd = output.indexOf('\n');
  const values = output.slice(headerEnd + 1).split(SEPARATOR);
  const names = output.slice(0, headerEnd).split(SEPARATOR);
  // The last value runs into the next row, if there is one.
  values[names.length - 1] = values[names.length - 1]?.split('\n')[0] ?? '';
  return names.flatMap((name, index) => (values[index] ? [[name, values[index]] as [string, string]] : []));
}
