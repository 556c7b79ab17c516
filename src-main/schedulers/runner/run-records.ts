import { quote } from '../../platform/connection/quote';
import type { Run, RunAttempt, StopCause } from '../../contract/sweeps';
import { changeList, haltMarker, revisionFolder } from './layout';

/** One start of a run, as its wrapper recorded it. */
export interface Attempt {
  jobId: string;
  revision: string;
  /** How often the scheduler had requeued the job before this start. */
  restarts: number;
  startedAt: number;
  nodes: string[];
  commit: RunAttempt['commit'];
  /** The digest of the image that it ran in, if that was pulled. */
  image?: string;
  peakMemoryBytes: number | null;
  /** `stopped` means that it was told to end or asked to be resubmitted, so its exit code does not tell the story. */
  end: { at: number; exitCode: number; stopped: boolean; lackedMemory: boolean } | null;
  /** What has cut it short, or until its end what it was warned of. */
  cause: StopCause | null;
  warnedAt: number | null;
  /** For one that was killed: when it was last known to run. */
  seenAt: number | null;
  /** Why no further attempt follows one that was cut short, in the wrapper's word. */
  final: string | null;
  /** Set if it ran its course in a job that could be preempted. A requeue up to this time was nobody's wish. */
  finishedUntil: number | null;
}

/** Everything that a run's folder tells. */
export interface RunHistory {
  attempts: Attempt[];
  /** `prunedFor` is the reason, if it was the early stop that cancelled it. */
  cancelled: { at: number; revision: string; prunedFor?: string; isBlocked?: boolean } | null;
}

/** The part of it that concerns the run as it was last sent. */
export interface RunRecord {
  attempts: number;
  latest: Attempt | null;
  /** Those before the latest, or all while it has not started. */
  earlier: Attempt[];
  /** The starts of the attempts that were preempted. */
  preempted: number[];
  /** When it was last cancelled from Jobdeck, by the cluster's clock. */
  cancelledAt: number | null;
  prunedFor: string | null;
  /** Whether the user has cancelled it, and not its wrapper for want of a predecessor. */
  isWithdrawn: boolean;
  /** Whether it was pruned before it was last sent. */
  wasPruned: boolean;
}

export function recordIn(history: RunHistory | undefined, revision: string): RunRecord {
  const latest = history?.attempts.findLast((attempt) => attempt.revision === revision) ?? null;
  return {
    attempts: history?.attempts.length ?? 0,
    latest,
    earlier: history?.attempts.filter((attempt) => attempt !== latest) ?? [],
    preempted: history?.attempts.flatMap(({ cause, startedAt }) => (cause === 'preempted' ? startedAt : [])) ?? [],
    cancelledAt: history?.cancelled?.revision === revision ? history.cancelled.at : null,
    prunedFor: (history?.cancelled?.revision === revision ? history.cancelled.prunedFor : null) ?? null,
    isWithdrawn: history?.cancelled?.revision === revision && !history.cancelled.isBlocked,
    wasPruned: history?.cancelled?.prunedFor !== undefined && history.cancelled.revision !== revision,
  };
}

const recordsOf = (
  sweepFolder: string,
  words: string,
): string => `(cd ${quote(`${sweepFolder}/runs`)} && for run in ${words}; do
  echo "$run/status.tsv $run/cancelled"
done | xargs grep -as '' /dev/null) || :`;

/** Prints the records of these runs, or of all, with the same few processes for any number of them. */
export const readRecordsScript = (sweepFolder: string, indices: readonly number[] | 'all'): string =>
  recordsOf(sweepFolder, indices === 'all' ? '*' : indices.join(' '));

/** Prints the size of the list of changes, the runs that it names from `offset` on, and the records of those and of these. */
export function readChangesScript(sweepFolder: string, offset: number, indices: readonly number[]): string {
  const list = quote(changeList(sweepFolder));
  return `size=0 from=${offset} named=
[ ! -f ${list} ] || size=$(($(wc -c <${list})))
[ $size -ge $from ] || from=0
[ $size -eq $from ] || named=$(tail -c +$((from + 1)) ${list} | head -c $((size - from)) | tr -cs 0-9 '[\\n*]')
echo changes $size $named
${recordsOf(sweepFolder, `$(printf '%s\\n' $named ${indices.join(' ')} | sort -u)`)}`;
}

export function parseChanges(output: string): { offset: number; named: number[] } {
  const [offset = 0, ...named] = /^changes (.*)$/m.exec(output)?.[1]?.split(' ').map(Number) ?? [];
  return { offset, named };
}

/** Prints the halt marker of every revision that has one. */
export const readHaltsScript = (sweepFolder: string): string =>
  `(cd ${quote(sweepFolder)} && grep -as '' ${haltMarker('.')} ${haltMarker(revisionFolder('.', '*'))} /dev/null) || :`;

/** By revision, the first run that halted it. */
export function parseHalts(output: string): Map<string, number> {
  const lines = [...output.matchAll(/^\.\/(?:revisions\/([^/]+)\/)?halted:(\d+)$/gm)];
  return new Map(lines.reverse().map(([, revision = '', index]) => [revision, Number(index)]));
}

/** Earlier marks stay, since a packed job may yet come to the run that one of them is for. Such a run has no folder until then. */
export function markCancelledScript(
  sweepFolder: string,
  runs: readonly Pick<Run, 'index' | 'revision'>[],
  cause: 'blocked' | '' = '',
): string {
  if (runs.length === 0) return ':';
  const indices = `printf '%s\\n' ${runs.map(({ index }) => index).join(' ')}`;
  return `cd ${quote(`${sweepFolder}/runs`)} && now=$(date +%s) && ${indices} | xargs mkdir -p &&
for run in ${runs.map(({ index, revision }) => `${index}:${revision || '-'}`).join(' ')}; do
  printf '%s\\n' "$now \${run#*:}" ${cause} >>"\${run%:*}/cancelled"
done && ${indices} >>${changeList('..')}`;
}

/** Marks those of these runs that have not ended meanwhile, and prints their indices. */
export function markPrunedScript(sweepFolder: string, reasons: ReadonlyMap<Run, string>): string {
  return `cd ${quote(`${sweepFolder}/runs`)} && now=$(date +%s) || exit
mark() {
  awk '$1 == "start" { ended = 0 } $1 == "end" { ended = 1 } END { exit ended }' "$1/status.tsv" || return 0
  printf '%s\\n' "$now $2" "pruned $3" >>"$1/cancelled" && echo "$1" | tee -a ${changeList('..')}
}
${[...reasons].map(([{ index, revision }, why]) => `mark ${index} ${revision || '-'} ${quote(why.replace(/\s/g, ' '))}`).join(' &&\n')}`;
}

/** Clears what would keep these runs from starting again: a cancel, or the record that they have finished. */
export function allowRestartScript(sweepFolder: string, runs: readonly Pick<Run, 'index'>[]): string {
  return `cd ${quote(`${sweepFolder}/runs`)} && for run in ${runs.map(({ index }) => index).join(' ')}; do
  rm -f "$run/cancelled"
  cleared=$(awk -F '\\t' -v OFS='\\t' '{ line = "" } $4 == "finished" { $5 = 0; line = $0 } END { print line }' "$run/status.tsv")
  [ -z "$cleared" ] || printf '%s\\n' "$cleared" >>"$run/status.tsv"
done`;
}

const revisionIn = (field: string): string => (field === '-' ? '' : field);

const causeIn = (field: string): StopCause | null => (field === 'preempted' || field === 'timeout' ? field : null);

function applyStatusLine({ attempts }: RunHistory, line: string): void {
  const [event, time, jobId = '', first = '', second, revision] = line.split('\t');
  // A line that is still being written lacks its last field.
  if (!second || !revision) return;
  if (event === 'start') {
    // For a batch script, two processes can record the same start.
    const last = attempts.at(-1);
    if (last?.jobId === jobId && last.restarts === Number(first) && last.startedAt === Number(time)) return;
    const details = { restarts: Number(first), startedAt: Number(time), nodes: second.split(',') };
    attempts.push({
      jobId,
      revision: revisionIn(revision),
      ...details,
      commit: null,
      peakMemoryBytes: null,
      end: null,
      cause: null,
      warnedAt: null,
      seenAt: null,
      final: null,
      finishedUntil: null,
    });
    return;
  }
  // A start that was refused has a job of its own, where resubmissions get new ids.
  const attempt = attempts.findLast(
    (candidate) => ['final', 'seen', 'image'].includes(event ?? '') || candidate.jobId === jobId,
  );
  if (!attempt) return;
  if (event === 'final' && first === 'finished') attempt.finishedUntil = Number(second);
  else if (event === 'final') attempt.final = first;
  if (event === 'warned') [attempt.cause, attempt.warnedAt] = [causeIn(first), Number(time)];
  if (event === 'end') {
    attempt.end = {
      at: Number(time),
      exitCode: Number(first),
      stopped: second !== '-',
      lackedMemory: second === 'memory',
    };
    attempt.cause = causeIn(second);
  }
  if (event === 'seen') attempt.seenAt = Math.max(attempt.startedAt, Number(first));
  if (event === 'commit') attempt.commit = { hash: first, dirty: second !== '-' };
  if (event === 'image') attempt.image = first;
  if (event === 'peak') attempt.peakMemoryBytes = Number(first);
}

export function parseRecords(output: string): Map<number, RunHistory> {
  const histories = new Map<number, RunHistory>();
  for (const [, index, file, line = ''] of output.matchAll(/^(\d+)\/(status\.tsv|cancelled):(.*)$/gm)) {
    const history = histories.get(Number(index)) ?? { attempts: [], cancelled: null };
    histories.set(Number(index), history);
    if (file === 'status.tsv') applyStatusLine(history, line);
    else if (line === 'blocked') history.cancelled &&= { ...history.cancelled, isBlocked: true };
    else if (line.startsWith('pruned ')) history.cancelled &&= { ...history.cancelled, prunedFor: line.slice(7) };
    else history.cancelled = { at: parseInt(line, 10), revision: revisionIn(line.split(' ')[1] ?? '-') };
  }
  return histories;
}
