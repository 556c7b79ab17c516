import { quote } from '../connection/quote';

/** The latest start of a run, as its wrapper recorded it. */
export interface Attempt {
  jobId: string;
  /** How often the scheduler had requeued the job before this start. */
  restarts: number;
  startedAt: number;
  nodes: string[];
  /** `stopped` means that it was told to end, so its exit code does not tell the story. */
  end: { at: number; exitCode: number; stopped: boolean } | null;
}

export interface RunRecord {
  attempts: number;
  latest: Attempt | null;
  /** When it was last cancelled from Jobdeck, by the cluster's clock. */
  cancelledAt: number | null;
}

export const NO_RECORD: RunRecord = { attempts: 0, latest: null, cancelledAt: null };

/** Prints the records of these runs, or of all, with the same few processes for any number of them. */
export function readRecordsScript(sweepFolder: string, indices: readonly number[] | 'all'): string {
  return `(cd ${quote(`${sweepFolder}/runs`)} && for run in ${indices === 'all' ? '*' : indices.join(' ')}; do
  echo "$run/status.tsv $run/cancelled"
done | xargs grep -as '' /dev/null) || :`;
}

export function markCancelledScript(sweepFolder: string, indices: readonly number[]): string {
  return `cd ${quote(`${sweepFolder}/runs`)} && now=$(date +%s) && for run in ${indices.join(' ')}; do
  [ ! -d "$run" ] || echo "$now" >"$run/cancelled"
done`;
}

function applyStatusLine(record: RunRecord, line: string): void {
  const [event, time, jobId = '', number, last] = line.split('\t');
  // A line that is still being written lacks its last field.
  if (!last) return;
  if (event === 'start') {
    record.attempts += 1;
    record.latest = { jobId, restarts: Number(number), startedAt: Number(time), nodes: last.split(','), end: null };
  } else if (event === 'end' && record.latest) {
    record.latest.end = { at: Number(time), exitCode: Number(number), stopped: last !== '-' };
  }
}

export function parseRecords(output: string): Map<number, RunRecord> {
  const records = new Map<number, RunRecord>();
  for (const [, index, file, line = ''] of output.matchAll(/^(\d+)\/(status\.tsv|cancelled):(.*)$/gm)) {
    const record = records.get(Number(index)) ?? { ...NO_RECORD };
    records.set(Number(index), record);
    if (file === 'cancelled') record.cancelledAt = Number(line);
    else applyStatusLine(record, line);
  }
  return records;
}
