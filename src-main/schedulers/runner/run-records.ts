import { quote } from '../../platform/connection/quote';
import type { Run, RunAttempt, StopCause } from '../../contract/sweeps';
import { haltMarker, revisionFolder } from './layout';

/** One start of a run, as its wrapper recorded it. */
export interface Attempt {
  jobId: string;
  revision: string;
  /** How often the scheduler had requeued the job before this start. */
  restarts: number;
  startedAt: number;
  nodes: string[];
  commit: RunAttempt['commit'];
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
  cancelled: { at: number; revision: string; prunedFor?: string } | null;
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
    wasPruned: history?.cancelled?.prunedFor !== undefined && history.cancelled.revision !== revision,
  };
}

/** Prints the records of these runs, or of all, with the same few processes for any number of them. */
export function readRecordsScript(sweepFolder: string, indices: readonly number[] | 'all'): string {
  return `(cd ${quote(`${sweepFolder}/runs`)} && for run in ${indices === 'all' ? '*' : indices.join(' ')}; do
  echo "$run/status.tsv $run/cancelled"
done | xargs grep -as '' /dev/null) || :`;
}

/** Prints the halt marker of every revision that has one. */
export const readHaltsScript = (sweepFolder: string): string =>
  `(cd ${quote(sweepFolder)} && grep -as '' ${haltMarker('.')} ${haltMarker(revisionFolder('.', '*'))} /dev/null) || :`;

/** By revision, the first run that halted it. */
export function parseHalts(output: string): Map<string, number> {
  const lines = [...output.matchAll(/^\.\/(?:revisions\/([^/]+)\/)?halted:(\d+)$/gm)];
  return new Map(lines.reverse().map(([, revision = '', index]) => [revision, Number(index)]));
}

export function markCancelledScript(sweepFolder: string, runs: readonly Pick<Run, 'index' | 'revision'>[]): string {
  const marks = runs.map(({ index, revision }) => `${index}:${revision || '-'}`);
  return `cd ${quote(`${sweepFolder}/runs`)} && now=$(date +%s) && for run in ${marks.join(' ')}; do
  [ ! -d "\${run%:*}" ] || echo "$now \${run#*:}" >"\${run%:*}/cancelled"
done`;
}

/** Marks those of these runs that have not ended meanwhile, and prints their indices. */
export function markPrunedScript(sweepFolder: string, reasons: ReadonlyMap<Run, string>): string {
  return `cd ${quote(`${sweepFolder}/runs`)} && now=$(date +%s) || exit
mark() {
  awk '$1 == "start" { ended = 0 } $1 == "end" { ended = 1 } END { exit ended }' "$1/status.tsv" || return 0
  printf '%s\\n' "$now $2" "pruned $3" >"$1/cancelled" && echo "$1"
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
  const attempt = attempts.findLast((candidate) => event === 'final' || event === 'seen' || candidate.jobId === jobId);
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
  if (event === 'peak') attempt.peakMemoryBytes = Number(first);
}

export function parseRecords(output: string): Map<number, RunHistory> {
  const histories = new Map<number, RunHistory>();
  for (const [, index, file, line = ''] of output.matchAll(/^(\d+)\/(status\.tsv|cancelled):(.*)$/gm)) {
    const history = histories.get(Number(index)) ?? { attempts: [], cancelled: null };
    histories.set(Number(index), history);
    if (file === 'status.tsv') applyStatusLine(history, line);
    else if (line.startsWith('pruned ')) history.cancelled &&= { ...history.cancelled, prunedFor: line.slice(7) };
    else history.cancelled = { at: parseInt(line, 10), revision: revisionIn(line.split(' ')[1] ?? '-') };
  }
  return histories;
}
