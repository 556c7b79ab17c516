import { makeJob, STATES, type Attempt, type Job } from '../jobs';

/** Numbers stand for themselves, and a text for its index in `texts`. */
export type Row = (number | null)[];

/** Jobs at a fifth of their size, for the disk and the way to the window. The other rows start with their job's index. */
export interface PackedHistory {
  texts: string[];
  jobs: Row[];
  attempts: Row[];
  events: Row[];
}

/** Stored files depend on the order of these lists, so they may only grow at the end of a row. */
// prettier-ignore
const TEXTS = [
  'runName', 'user', 'rawId', 'partition', 'account', 'reason', 'resubmitOf', 'arrayId', 'arrayIndex', 'command',
] as const;
const NUMBERS = ['exitCode', 'signal', 'cpus', 'memoryBytes', 'submittedAt', 'timeLimitSeconds'] as const;
/** Of a scheduler's own fields, only those that lead to the logs: it may forget them. */
const FIELDS = ['WorkDir', 'StdOut', 'StdErr'];
const ATTEMPT_CELLS = 6;
const LONGEST_TEXT = 2000;
const LIST_SEPARATOR = '\n';

export function packHistory(jobs: Iterable<Job>): PackedHistory {
  const packed: PackedHistory = { texts: [], jobs: [], attempts: [], events: [] };
  const indices = new Map<string, number>();
  const whole = (value: string): number => {
    let index = indices.get(value);
    if (index === undefined) indices.set(value, (index = packed.texts.push(value) - 1));
    return index;
  };
  const text = (value: string | null = null) => (value === null ? null : whole(value.slice(0, LONGEST_TEXT)));
  const attemptRow = (attempt: Attempt): Row => [
    whole(attempt.state),
    text(attempt.schedulerState),
    whole(attempt.nodes.join(LIST_SEPARATOR)),
    attempt.startedAt,
    attempt.endedAt,
    attempt.elapsedSeconds,
  ];
  for (const job of jobs) {
    const row = attemptRow(job);
    row.push(packed.texts.push(job.id) - 1, text(job.name), Number(job.ended), job.attempts, job.restarts, job.gpus);
    row.push(whole(job.gpuModels.join(LIST_SEPARATOR)));
    for (const key of TEXTS) row.push(text(job[key]));
    for (const key of NUMBERS) row.push(job[key]);
    for (const name of FIELDS) row.push(text(job.fields[name]));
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
    if (!lists.has(cell)) lists.set(cell, text(cell)?.split(LIST_SEPARATOR) ?? []);
    return lists.get(cell) ?? [];
  };
  const attemptOf = ([state, word, nodes, startedAt = null, endedAt = null, elapsedSeconds = null]: Row): Attempt => ({
    state: STATES.find((known) => known === text(state)) ?? 'unknown',
    schedulerState: text(word),
    nodes: list(nodes),
    startedAt,
    endedAt,
    elapsedSeconds,
  });
  const blank = makeJob({ id: '', name: '', state: 'unknown' });
  const jobs = packed.jobs.map((row) => {
    let at = ATTEMPT_CELLS;
    const next = (): number | null => row[at++] ?? null;
    const job = Object.assign({ ...blank }, attemptOf(row));
    job.id = text(next()) ?? '';
    job.name = text(next()) ?? '';
    job.ended = next() === 1;
    job.attempts = next() ?? 0;
    job.restarts = next() ?? 0;
    job.gpus = next() ?? 0;
    job.gpuModels = list(next());
    for (const key of TEXTS) job[key] = text(next());
    for (const key of NUMBERS) job[key] = next();
    for (const name of FIELDS) {
      const value = text(next());
      if (value !== null) job.fields = { ...job.fields, [name]: value };
    }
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
