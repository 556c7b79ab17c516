import { groupBy } from '../../../contract/common';
import { privately, writeFileLine } from '../../../platform/connection/files';
import { quote } from '../../../platform/connection/quote';
import type { SubmissionReport } from '../../../contract/sweeps';
import type { Queued } from '../../../schedulers/submission';
import type { BatchDialect } from '../../../schedulers/dialect';

// A sweep's journal is its numbered folders in `submissions`. A number is claimed with mkdir, which only one process
// can do, so all who send or change the sweep agree on one order of events.

/** How long a submit command may run. An entry that is older than this and has no answer is dead. */
export const SUBMIT_SECONDS = 150;
const STALE_MINUTES = 3;
/** The receipt is read first: once it exists, the rest is whole. */
const ENTRY_FILES = [
  'abandoned',
  'found',
  'receipt',
  'reply',
  'errors',
  'revision',
  'runs',
  'tasks',
  'per-job',
  'stages',
  'times',
  'intent',
];

/** One try at queueing an array, or the commit of a revision. */
export interface Entry extends SubmissionReport {
  revision: string | null;
  /** It was given up without the scheduler having said no. */
  abandoned: boolean;
  /** Of each of `runs`; null for one that was not queued. */
  jobIds: (string | null)[];
  /** Undefined for a batch script, and for an array of an earlier release. */
  runsPerJob: number | undefined;
  isPacked: boolean;
  jobCount: number;
  /** By the id of each sweep that it waits for, how many entries that had in its journal then. */
  stages: Record<string, number> | undefined;
  cluster: string | undefined;
  /** When the submit command began and ended, by the cluster's clock. */
  sentAt: number | undefined;
  answeredAt: number | undefined;
  /** Whether the tasks have ids of their own choosing, and not their positions in the array. */
  hasOwnIds: boolean;
  /** How many of those the reply itself named. */
  confirmed: number;
  /** A notice, or the reason for a refusal. */
  remarks: string;
}

export interface JournalTail {
  entries: Entry[];
  /** For a last entry without an answer: whether its process has ended, and whether it must have by now. */
  orphaned: boolean;
  stale: boolean;
}

/** What the scheduler calls the array of an entry. It is unique, so that a lost reply can be made up for. */
export function arrayName(sweepId: string, number: number): string {
  return number === 0 ? sweepId : `${sweepId}.${number}`;
}

/** The same for a batch script, which keeps its own name. */
export const scriptToken = (sweepId: string, number: number): string => `jobdeck:${arrayName(sweepId, number)}:`;

const IS_ORPHANED = `[ -s receipt ] || [ ! -s owner ] || { read -r host pid <owner; [ "$host" = "$(uname -n)" ] && ! kill -0 "$pid" 2>/dev/null; }`;

export function readEntriesScript(sweepFolder: string, first: number): string {
  return `(cd ${quote(`${sweepFolder}/submissions`)} && [ -d ${first} ] && {
  end=${first}
  while [ -d $end ]; do echo "entry $end"; end=$((end + 1)); done
  (cd $((end - 1)) && find . -maxdepth 0 -mmin +${STALE_MINUTES} | sed 's/.*/stale/' && { ${IS_ORPHANED}; } && echo orphaned)
  number=${first}
  while [ $number -lt $end ]; do
    echo ${ENTRY_FILES.map((name) => `$number/${name}`).join(' ')}
    number=$((number + 1))
  done | xargs grep -as '' /dev/null
}) || :`;
}

/** A command that a signal ended has not said no, and may have queued its array just before. */
const isOwnFailure = (status: number): boolean => status > 0 && (status <= 128 || status > 192);

export function parseEntries(output: string, dialect: BatchDialect): JournalTail {
  const files = groupBy(output.matchAll(/^(\d+\/[\w-]+):(.*)$/gm), ([, path]) => path);
  const entries = (output.match(/(?<=^entry )\d+$/gm) ?? []).map((name): Entry => {
    const linesOf = (file: string) => files.get(`${name}/${file}`)?.map(([, , line = '']) => line);
    const text = (file: string): string => linesOf(file)?.join('\n').trim() ?? '';
    const abandoned = text('abandoned') !== '';
    const runs = linesOf('runs')?.map(Number) ?? [];
    const endings = linesOf('tasks');
    const stages = linesOf('stages')?.map((line) => line.split(' '));
    const [sentAt, answeredAt] = linesOf('times')?.map(Number) ?? [];
    const runsPerJob = parseInt(text('per-job'), 10) || undefined;
    const jobCount = Math.ceil(runs.length / (runsPerJob ?? 1));
    const replied = dialect.queuedIn(text('reply'), jobCount, text('receipt') === '0');
    const [foundId, ...foundJobs] = text('found').split('\n');
    const found = foundId && { arrayId: foundId, jobIds: foundJobs.map((id) => (id === '-' ? null : id)) };
    const queued = abandoned ? null : found || (replied?.jobIds.length === jobCount ? replied : null);
    const revision = (!abandoned && text('revision')) || null;
    const failed = isOwnFailure(Number(text('receipt'))) && !dialect.mayHaveQueued(text('reply'), text('errors'));
    const taskIds =
      (queued && endings?.map((ending) => queued.arrayId + (ending === '-' ? '' : ending))) ?? queued?.jobIds ?? [];
    return {
      number: Number(name),
      runs,
      outcome: (queued ?? revision) ? 'queued' : failed || abandoned ? 'refused' : 'doubtful',
      arrayId: queued?.arrayId ?? null,
      jobIds: queued ? runs.map((_, at) => taskIds[Math.floor(at / (runsPerJob ?? 1))] ?? null) : [],
      runsPerJob,
      isPacked: text('per-job').endsWith('packed'),
      jobCount,
      stages: stages && Object.fromEntries(stages.map(([id = '', entries]) => [id, Number(entries)])),
      hasOwnIds: endings !== undefined,
      cluster: replied?.cluster,
      sentAt,
      answeredAt,
      confirmed: replied?.jobIds.length ?? 0,
      remarks: dialect.remarksIn(text('reply'), text('errors')),
      revision,
      abandoned,
      command: text('intent'),
      reply: text('reply'),
      errors: text('errors'),
    };
  });
  return { entries, orphaned: /^orphaned$/m.test(output), stale: /^stale$/m.test(output) };
}

/** Claims a number, and runs `work` in its folder. Losing the claim does nothing. */
function claimScript(folder: string, work: string): string {
  return `if complaint=$(mkdir ${quote(folder)} 2>&1); then
  (cd ${quote(folder)} || exit
${work}
  ) || exit
elif [ ! -d ${quote(folder)} ]; then
  echo "$complaint" >&2
  exit 1
fi`;
}

/** The intent is written before the submit command runs, and the receipt after. A cut link does not stop it, since all output goes to files. */
export function submitEntryScript(folder: string, files: Record<string, string>, more: string[] = []): string {
  // What goes into a folder is a program.
  const writes = Object.entries(files).map(([name, text]) =>
    name.includes('/')
      ? `mkdir -p ${name.slice(0, name.indexOf('/'))} && ${writeFileLine(name, text)} && chmod +x ${quote(name)}`
      : writeFileLine(name, text),
  );
  return claimScript(
    folder,
    `${privately([...writes, ...more], Object.keys(files))} || { date +%s >abandoned; exit 1; }
date +%s >times
sh -c 'echo "$(uname -n) $$" >owner && [ ! -e abandoned ] && . ./intent' >reply 2>errors
status=$?
date +%s >>times
echo $status >receipt`,
  );
}

export function revisionEntryScript(folder: string, token: string): string {
  return claimScript(folder, `echo ${token} >revision`);
}

export function foundScript(folder: string, { arrayId, jobIds }: Queued): string {
  const lines = [arrayId, ...jobIds.map((id) => id ?? '-')];
  // A submission that was cut off may not have cancelled the tasks that are not to run.
  return `cd ${quote(folder)} && { [ ! -f select.sh ] || sh select.sh ${arrayId} >&2 || :; } && printf '%s\\n' ${lines.join(' ')} >found.$$ && mv found.$$ found`;
}

/** Gives an entry up, unless it has shown life since it was read. Should its array appear after all, the tasks do nothing. */
export function abandonScript(folder: string, isStale: boolean): string {
  return `(cd ${quote(folder)} && set -- task-*.log && [ ! -e "$1" ] && [ ! -s revision ] && { [ ! -s reply ] || [ -s receipt ]; } &&
  { ${isStale ? ':' : IS_ORPHANED}; } && date +%s >abandoned) || :`;
}
