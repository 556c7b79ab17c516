import { makeJob, STATES, type State, type Attempt, type Job } from '../jobs';

/** Numbers stand for themselves, and a text for its index in `texts`. */
export type Row = (number | null)[];

/** Jobs at a fifth of their size, for the disk and the way to the window. The other rows start with their job's index. */
export interface PackedHistory {
  texts: string[];
  jobs: Row[];
  attempts: Row[];
  events: Row[];
}

const LONGEST_TEXT = 2000;
const LIST_SEPARATOR = '\n';

/** Stored files depend on the order of a row's cells, so it may only grow at its end. */
export function packHistory(jobs: Iterable<Job>): PackedHistory {
  const packed: PackedHistory = { texts: [], jobs: [], attempts: [], events: [] };
  const indices = new Map<string, number>();
  const whole = (value: string): number => {
    let index = indices.get(value);
    if (index === undefined) indices.set(value, (index = packed.texts.push(value) - 1));
    return index;
  };
  const text = (value: string | null = null) =>
    value === null ? null : whole(value.length > LONGEST_TEXT ? value.slice(0, LONGEST_TEXT) : value);
  const list = (items: string[]): number => whole(items.length > 1 ? items.join(LIST_SEPARATOR) : (items[0] ?? ''));
  /** For a text that no other job has. */
  const own = (value: string | null) => (value === null ? null : packed.texts.push(value) - 1);
  const attemptRow = (attempt: Attempt): Row => [
    whole(attempt.state),
    text(attempt.schedulerState),
    list(attempt.nodes),
    attempt.startedAt,
    attempt.endedAt,
    attempt.elapsedSeconds,
  ];
  for (const job of jobs) {
    const row = attemptRow(job);
    // Of a scheduler's own fields, only those that lead to the logs: it may forget them.
    const { WorkDir, StdOut, StdErr } = job.fields;
    // prettier-ignore
    row.push(
      own(job.id), text(job.name), Number(job.ended), job.attempts, job.restarts, job.gpus, list(job.gpuModels),
      text(job.runName), text(job.user), own(job.rawId), text(job.partition), text(job.account), text(job.reason),
      text(job.resubmitOf), text(job.arrayId), text(job.arrayIndex), text(job.command),
      job.exitCode, job.signal, job.cpus, job.memoryBytes, job.submittedAt, job.timeLimitSeconds,
      text(WorkDir), text(StdOut), text(StdErr),
    );
    while (row.at(-1) === null) row.pop();
    const index = packed.jobs.push(row) - 1;
    for (const attempt of job.earlierAttempts) packed.attempts.push([index, ...attemptRow(attempt)]);
    // Events tell why a job went wrong, and would double the size of the others.
    for (const { at, type, description } of job.state === 'completed' ? [] : job.events)
      packed.events.push([index, at, text(type), text(description)]);
  }
  return packed;
}

export function unpackHistory(packed: PackedHistory): Job[] {
  const text = (cell?: number | null): string | null => (typeof cell === 'number' && packed.texts[cell]) || null;
  const lists = new Map<unknown, string[]>();
  const list = (cell?: number | null): string[] => {
    let items = lists.get(cell);
    if (!items) lists.set(cell, (items = text(cell)?.split(LIST_SEPARATOR) ?? []));
    return items;
  };
  const stateOf = (cell?: number | null): State => STATES[STATES.indexOf(text(cell) as State)] ?? 'unknown';
  const attemptOf = ([state, word, nodes, startedAt = null, endedAt = null, elapsedSeconds = null]: Row): Attempt => ({
    state: stateOf(state),
    schedulerState: text(word),
    nodes: list(nodes),
    startedAt,
    endedAt,
    elapsedSeconds,
  });
  // Field by field, which is several times faster than a loop over their names.
  const jobs = packed.jobs.map((row) => {
    const job = makeJob({ id: text(row[6]) ?? '', name: text(row[7]) ?? '', state: stateOf(row[0]) });
    job.schedulerState = text(row[1]);
    job.nodes = list(row[2]);
    job.startedAt = row[3] ?? null;
    job.endedAt = row[4] ?? null;
    job.elapsedSeconds = row[5] ?? null;
    job.ended = row[8] === 1;
    job.attempts = row[9] ?? 0;
    job.restarts = row[10] ?? 0;
    job.gpus = row[11] ?? 0;
    job.gpuModels = list(row[12]);
    job.runName = text(row[13]);
    job.user = text(row[14]);
    job.rawId = text(row[15]);
    job.partition = text(row[16]);
    job.account = text(row[17]);
    job.reason = text(row[18]);
    job.resubmitOf = text(row[19]);
    job.arrayId = text(row[20]);
    job.arrayIndex = text(row[21]);
    job.command = text(row[22]);
    job.exitCode = row[23] ?? null;
    job.signal = row[24] ?? null;
    job.cpus = row[25] ?? null;
    job.memoryBytes = row[26] ?? null;
    job.submittedAt = row[27] ?? null;
    job.timeLimitSeconds = row[28] ?? null;
    const [workDir, stdOut, stdErr] = [text(row[29]), text(row[30]), text(row[31])];
    if (workDir ?? stdOut ?? stdErr) job.fields = {};
    if (workDir) job.fields.WorkDir = workDir;
    if (stdOut) job.fields.StdOut = stdOut;
    if (stdErr) job.fields.StdErr = stdErr;
    return job;
  });
  for (const [index, ...row] of packed.attempts) {
    const job = jobs[index ?? -1];
    if (job) job.earlierAttempts = [...job.earlierAttempts, attemptOf(row)];
  }
  for (const [index, at, type, description] of packed.events) {
    const job = jobs[index ?? -1];
    if (job)
      job.events = [...job.events, { at: at ?? 0, type: text(type) ?? '', description: text(description) ?? '' }];
  }
  return jobs;
}

export const encodeJobs = (jobs: Job[]): string => JSON.stringify(packHistory(jobs));
export const decodeJobs = (text: string): Job[] => unpackHistory(JSON.parse(text) as PackedHistory);
