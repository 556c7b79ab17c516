import { words } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import { attemptIn, isSameJob, startsOf } from '../../contract/history';
import { isActive, makeJob, type Job, type JobFields } from '../../contract/jobs';
import type { JobSelection } from '../scheduler';
import { rowReader, runSlurm, SEPARATOR, type Row } from './command';
import { DAY, readInWindows } from './sacct-windows';
import {
  exitOf,
  expandHostList,
  launchFailureOf,
  numberOf,
  readTres,
  REFUSED_ONCE_GONE,
  REVOKED_REASON,
  secondsOf,
  stateOf,
  textOf,
  unfold,
} from './values';

/** All of these exist from Slurm 20.11 on. sacct has no end marker, so a plain field follows the name. */
const FIELDS = {
  id: 'JobID',
  state: 'State',
  user: 'User',
  partition: 'Partition',
  account: 'Account',
  qos: 'QOS',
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
const NAMES = Object.values(FIELDS);
type AccountingRow = Row<typeof FIELDS> & { command?: string };
/** sacct fails on a field that it does not know. */
const hasSubmitLine = (version: string | null): boolean => parseFloat(version ?? '0') >= 21.08;
const readRow = rowReader(FIELDS, 'name');
export const NO_ACCOUNTING = /accounting storage is disabled|not found/i;
const OPTIONS = ['--allocations', '--parsable2', `--delimiter=${SEPARATOR}`];

function jobFrom(row: AccountingRow): Job {
  const state = stateOf(row.state, '');
  const nodes = expandHostList(row.nodes);
  const startedAt = nodes.length > 0 ? numberOf(row.started) : null;
  const exit = isActive(state) ? null : exitOf(state, row.exit);
  return makeJob({
    id: row.id,
    rawId: row.rawId,
    name: row.name,
    user: row.user,
    state,
    schedulerState: row.state,
    partition: textOf(row.partition),
    account: textOf(row.account),
    qos: textOf(row.qos),
    ...exit,
    reason: launchFailureOf(exit?.signal),
    refusedActions: REFUSED_ONCE_GONE,
    ...(row.state === 'REVOKED' && { ended: true, reason: REVOKED_REASON }),
    attempts: Number(startedAt !== null),
    command: textOf(row.command ?? ''),
    nodes,
    ...readTres(row.allocated || row.requested),
    submittedAt: numberOf(row.submitted),
    startedAt,
    endedAt: numberOf(row.ended),
    elapsedSeconds: numberOf(row.elapsed),
    timeLimitSeconds: secondsOf(row.limit),
  });
}

/** With the command line, two free texts stand in a row: the raw id parts them, and the user's name ends the record. */
function readRowWithCommand(record: string): AccountingRow | null {
  const values = record.split(SEPARATOR);
  const parting = values.findIndex((value, index) => index >= NAMES.length - 1 && /^\d+$/.test(value));
  if (parting < 0 || values.length < parting + 3) return null;
  const row = readRow(values.slice(0, parting + 1).join(SEPARATOR));
  if (!row || row.user !== values.at(-1)) return null;
  return Object.assign(row, { command: values.slice(parting + 1, -1).join(SEPARATOR) });
}

function* rowsIn(output: string, version: string | null): Generator<AccountingRow> {
  const read = hasSubmitLine(version) ? readRowWithCommand : readRow;
  let record = '';
  for (const line of output.split('\n')) {
    if (record === '' && !line.includes(SEPARATOR)) continue;
    record += line;
    const row = read(record);
    record = row ? '' : `${record}\n`;
    if (row) yield row;
  }
}

/** One job per id: its latest attempt, with the earlier ones. One that was requeued has the state `pending`. */
export function parseHistory(output: string, version: string | null = null): Job[] {
  const jobs = new Map<string, Job>();
  const rows = new Map([...rowsIn(output, version)].map((row) => [`${row.id} ${row.submitted} ${row.started}`, row]));
  const attempts = [...rows.values()].flatMap((row) => unfold(jobFrom(row)));
  const startOf = (job: Job): number => job.startedAt ?? Number.MAX_SAFE_INTEGER;
  for (const job of attempts.sort((a, b) => (a.submittedAt ?? 0) - (b.submittedAt ?? 0) || startOf(a) - startOf(b))) {
    const known = jobs.get(job.id);
    // A task can also be listed in the row of its array's waiting tasks, which is the older news.
    if (known?.name === job.name && job.rawId === null) continue;
    const earlierAttempts = known?.user === job.user && isSameJob(known, job) ? startsOf(known).map(attemptIn) : [];
    const restarts = earlierAttempts.length;
    jobs.set(job.id, restarts > 0 ? { ...job, earlierAttempts, restarts, attempts: restarts + job.attempts } : job);
  }
  return [...jobs.values()];
}

function filterFor(selection: JobSelection | { name: string }): string[] {
  if ('name' in selection) return [`--name=${selection.name}`];
  if ('ids' in selection) return ['--allusers', `--jobs=${selection.ids.join(',')}`];
  if (selection.users === 'me') return [];
  const where = selection.nodes ? [`--nodelist=${selection.nodes.join(',')}`] : [];
  return [selection.users === 'all' ? '--allusers' : `--user=${selection.users.join(',')}`, ...where];
}

/** The jobs of a time that reaches from `sinceSeconds` to `untilSeconds` ago, or else of any time. */
export async function sacct(
  shell: Shell,
  selection: JobSelection | { name: string },
  sinceSeconds?: number,
  { untilSeconds = 0, version = null }: { untilSeconds?: number | undefined; version?: string | null } = {},
): Promise<Job[] | null> {
  const format = `--format=${[...NAMES, ...(hasSubmitLine(version) ? ['SubmitLine', 'User'] : [])].join(',')}`;
  const line = `sacct ${words([...OPTIONS, '--noheader', '--duplicates', ...filterFor(selection), format])}`;
  const label = 'Reading the accounting records';
  const readWindow = (since: number, until: number): Promise<string | null> => {
    const within = `${line} --starttime=now-${since}seconds --endtime=now${until > 0 ? `-${until}seconds` : ''}`;
    // A time window leaves out jobs that never became eligible, unless it asks for them by state.
    const command = { label, script: `${within} && ${within} --state=CANCELLED` };
    return runSlurm(shell, since - until > DAY ? { ...command, timeoutSeconds: 300 } : command, NO_ACCOUNTING);
  };
  const output = await (sinceSeconds === undefined
    ? runSlurm(shell, { label, script: line }, NO_ACCOUNTING)
    : readInWindows(shell, sinceSeconds, untilSeconds, readWindow));
  return output === null ? null : parseHistory(output, version);
}

/** Every field that accounting has for a job, whatever the version calls them, and then those that only the queue had. */
export async function sacctFields(shell: Shell, { id, fields }: Job): Promise<JobFields> {
  const script = `sacct ${words([...OPTIONS, '--allusers', `--jobs=${id}`, '--format=ALL'])}`;
  const output = (await runSlurm(shell, { label: `Reading the record of job ${id}`, script }, NO_ACCOUNTING)) ?? '';
  const headerEnd = output.indexOf('\n');
  const values = output.slice(headerEnd + 1).split(SEPARATOR);
  const names = output.slice(0, headerEnd).split(SEPARATOR);
  // The last value runs into the next row, if there is one.
  values[names.length - 1] = values[names.length - 1]?.split('\n')[0] ?? '';
  const recorded = names.flatMap((name, index): JobFields => (values[index] ? [[name, values[index]]] : []));
  return [...recorded, ...Object.entries(fields).filter(([name]) => !recorded.some(([known]) => known === name))];
}
