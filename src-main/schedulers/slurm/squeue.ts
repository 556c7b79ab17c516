import { quote, words } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import { isActive, makeJob, NONE, type Job, type JobAction, type State } from '../../contract/jobs';
import type { JobSelection } from '../scheduler';
import { rowReader, runSlurmForBytes, SEPARATOR, unreadableOutput, type Row } from './command';
import foldTasks from './fold-tasks.awk?raw';
import {
  exitOf,
  expandHostList,
  gpusInGres,
  launchFailureOf,
  numberOf,
  readTres,
  REVOKED_REASON,
  secondsOf,
  stateOf,
  textOf,
  unfold,
} from './values';
import { limitNamedBy } from './limit-reasons';
import { explainReason } from './waiting';

const END = '\x1e';
const RECORD_END = Buffer.from(`${END}\n`);

/** All of these exist from Slurm 20.11 on. Free text comes last. */
const FIELDS = {
  id: 'JobArrayID',
  rawId: 'JobID',
  state: 'State',
  user: 'UserName',
  partition: 'Partition',
  account: 'Account',
  qos: 'QOS',
  mayRequeue: 'Requeue',
  isBatch: 'BatchFlag',
  preempted: 'PreemptTime',
  nodeCount: 'NumNodes',
  nodes: 'NodeList',
  elapsed: 'TimeUsed',
  limit: 'TimeLimit',
  submitted: 'SubmitTime',
  started: 'StartTime',
  ended: 'EndTime',
  restarts: 'RestartCnt',
  exit: 'exit_code',
  tres: 'tres-alloc',
  gresPerNode: 'tres-per-node',
  gresPerJob: 'tres-per-job',
  reason: 'Reason',
  workdir: 'WorkDir',
  stdout: 'StdOut',
  stderr: 'StdErr',
  command: 'Command',
  name: 'Name',
};
const readRow = rowReader(FIELDS, 'name');
// A suffix without a width gives values that are neither padded nor cut.
export const FORMAT = Object.values(FIELDS).join(`:${SEPARATOR},`) + `:${END}`;

const KINDS_KEPT = 500;

/** The jobs of a queue have few distinct values, so each is worked out and stored once. */
function remembering<Value>(make: (text: string) => Value): (text: string) => Value {
  const made = new Map<string, Value>();
  return (text) => {
    if (made.size > KINDS_KEPT) made.clear();
    const value = made.get(text) ?? make(text);
    made.set(text, value);
    return value;
  };
}

const isStuckOn = remembering((reason) => explainReason(reason).isStuck);
const namesLimit = remembering((reason) => limitNamedBy(reason) !== null);
const [tresOf, hostsOf, spanOf] = [remembering(readTres), remembering(expandHostList), remembering(secondsOf)];
const wordOf = remembering(textOf);

/** Sites that do not account for GPUs show them only in the request. */
function resourcesOf(row: Row<typeof FIELDS>): ReturnType<typeof readTres> {
  const tres = tresOf(row.tres);
  if (tres.gpuModels.length > 0 || !(row.gresPerNode.includes('gpu') || row.gresPerJob.includes('gpu'))) return tres;
  const [perNode, perJob] = [gpusInGres(row.gresPerNode), gpusInGres(row.gresPerJob)];
  const gpus = tres.gpus || perJob.count || perNode.count * (parseInt(row.nodeCount, 10) || 1);
  return { ...tres, gpus, gpuModels: [...new Set([...perNode.models, ...perJob.models])] };
}

/** Slurm forgets these minutes after the end. Its default name is left out, since it gives a wrong one for a task. */
function logFieldsOf({ workdir, stdout, stderr, rawId }: Row<typeof FIELDS>): Job['fields'] {
  const fields = Object.entries({ WorkDir: workdir, StdOut: stdout, StdErr: stderr });
  return Object.fromEntries(fields.filter(([, path]) => textOf(path) && path !== `${workdir}/slurm-${rawId}.out`));
}

/**
 * For a job that Slurm ended, the queue has the signal that it used, or a bare 1 that reads as SIGHUP. Accounting has no
 * signal, and a job must not change when it leaves the queue.
 */
function asAccounted(state: State, exit: string): string {
  if (state === 'completed' || state === 'failed') return exit;
  return exit === '1' || exit === '0:1' ? '1:0' : '0:0';
}

function refusedActionsOf({ mayRequeue, isBatch, reason }: Row<typeof FIELDS>): JobAction[] {
  const [staysOut, staysHeld] = [mayRequeue === '0' || isBatch === '0', reason === 'JobHeldAdmin'];
  if (!staysOut && !staysHeld) return NONE;
  return [...(staysOut ? (['requeue'] as const) : []), ...(staysHeld ? (['release'] as const) : [])];
}

function reasonOf(row: Row<typeof FIELDS>, state: State, signal: number | null | undefined): string | null {
  // A job that was cancelled while it waited keeps its reason for waiting.
  if (state === 'cancelled') return null;
  if (row.state === 'REVOKED') return REVOKED_REASON;
  return (state === 'failed' ? launchFailureOf(signal, row.reason) : null) ?? wordOf(row.reason);
}

function jobFrom(row: Row<typeof FIELDS>): Job {
  const state = stateOf(row.state, row.reason);
  const nodes = hostsOf(row.nodes);
  const started = nodes.length > 0 && state !== 'pending' && state !== 'held';
  const over = !isActive(state) && state !== 'unknown';
  const restarts = numberOf(row.restarts) ?? 0;
  const exit = over ? exitOf(state, asAccounted(state, row.exit)) : null;
  const { cpus, memoryBytes, gpus, gpuModels } = resourcesOf(row);
  const since = state === 'running' ? numberOf(row.preempted) : null;
  return makeJob({
    id: row.id,
    // The waiting tasks that have no record of their own yet share the array's id.
    rawId: restarts === 0 && !started && !over && row.id.startsWith(`${row.rawId}_`) ? null : row.rawId,
    name: row.name,
    user: row.user,
    state,
    schedulerState: wordOf(row.state),
    partition: wordOf(row.partition),
    account: wordOf(row.account),
    qos: wordOf(row.qos),
    mayRequeue: row.mayRequeue === '' ? null : row.mayRequeue !== '0',
    // Slurm moves the end up to that of the grace, and leaves it there when it later overwrites the other.
    grace: since === null ? null : { since, deadline: numberOf(row.ended) },
    reason: reasonOf(row, state, exit?.signal),
    isStuck: state === 'pending' && isStuckOn(row.reason),
    refusedActions: refusedActionsOf(row),
    exitCode: exit?.exitCode ?? null,
    signal: exit?.signal ?? null,
    attempts: restarts + Number(started),
    restarts,
    command: wordOf(row.command),
    nodes,
    cpus,
    memoryBytes,
    gpus,
    gpuModels,
    submittedAt: numberOf(row.submitted),
    predictedStartAt: state === 'pending' ? numberOf(row.started) : null,
    startedAt: started ? numberOf(row.started) : null,
    endedAt: over ? numberOf(row.ended) : null,
    elapsedSeconds: spanOf(row.elapsed),
    timeLimitSeconds: spanOf(row.limit),
    ...(started && { fields: logFieldsOf(row) }),
    ...(state === 'pending' && namesLimit(row.reason) && { fields: { ReqTRES: row.tres } }),
  });
}

/** The jobs that each record of the last listing gave. It is kept and changed in place, which spares much garbage. */
class Records {
  private readonly known = new Map<string, { jobs: Job[]; listing: number }>();
  private listing = 0;

  jobsIn(output: Buffer): Job[] {
    const listing = (this.listing += 1);
    const jobs: Job[] = [];
    for (let start = 0, end; (end = output.indexOf(RECORD_END, start)) >= 0; start = end + 2) {
      // Decoded one by one, since a slice of one long text would keep all of it in memory.
      const record = output.toString('utf8', start, end);
      let entry = this.known.get(record);
      if (entry) entry.listing = listing;
      else this.known.set(record, (entry = { jobs: jobsInRecord(record), listing }));
      for (const job of entry.jobs) jobs.push(job);
    }
    this.known.forEach((entry, record) => entry.listing === listing || this.known.delete(record));
    return jobs;
  }
}

function jobsInRecord(record: string): Job[] {
  // A site's wrapper around squeue may print lines of its own first.
  const row = readRow(record.slice(record.lastIndexOf('\n', record.indexOf(SEPARATOR)) + 1));
  return row && /^\d/.test(row.id) ? unfold(jobFrom(row)) : [];
}

export const parseQueue = (output: string): Job[] => new Records().jobsIn(Buffer.from(output));

function filterFor(selection: JobSelection | { name: string }): string[] {
  if ('name' in selection) return ['--me', `--name=${selection.name}`];
  if ('ids' in selection) return [`--jobs=${selection.ids.join(',')}`];
  if (selection.users === 'all') return [];
  return [selection.users === 'me' ? '--me' : `--user=${selection.users.join(',')}`];
}

/** Reads the queue. A record that is the same as in the last listing gives the very same jobs, unparsed. */
export class QueueReader {
  private readonly last = { own: new Records(), others: new Records() };

  constructor(
    private readonly shell: Shell,
    private readonly release = Infinity,
  ) {}

  async read(selection: JobSelection | { name: string }): Promise<Job[]> {
    const options = `--all --noheader --states=all ${words(filterFor(selection))} --Format=${quote(FORMAT)}`;
    // Left to itself, squeue merges a held or requeued task into its array's waiting row, and its state with it.
    const script =
      this.release < 23.02
        ? `SQUEUE_ARRAY_UNIQUE=1 squeue ${options}`
        : `{ squeue --array ${options}; echo "status $?"; } | LC_ALL=C awk ${quote(foldTasks)}`;
    const command = { label: 'Listing jobs', script };
    const output = (await runSlurmForBytes(this.shell, command, /Invalid job id specified/)) ?? Buffer.alloc(0);
    const kind = 'users' in selection ? (selection.users === 'me' ? 'own' : 'others') : null;
    const jobs = (kind ? this.last[kind] : new Records()).jobsIn(output);
    if (jobs.length === 0 && output.toString().trim() !== '') throw unreadableOutput(command, output.toString());
    return jobs;
  }
}
