import { groupBy } from '../common';
import { isActive, latestAttempts, serialOf, summarise, type Attempt, type Job, type State } from '../jobs';
import { isSameJob, supersededTasks } from './reused-ids';

/** Whether a job belongs in the history: one that still waits for its first start has none. */
export const hasHistory = (job: Job): boolean => job.ended || job.attempts > 0;

export type StartedAttempt = Attempt & { startedAt: number };

const hasStarted = <T extends Attempt>(attempt: T): attempt is T & StartedAttempt => attempt.startedAt !== null;

/** The starts under this id that are known, oldest first. */
export function startsOf(job: Job): StartedAttempt[] {
  if (job.earlierAttempts.length === 0) return hasStarted(job) ? [job] : [];
  return [...job.earlierAttempts, job].filter(hasStarted);
}

/** Counted from the time that it ran, since the end of a job that left unseen is only when it was missed. */
export const endOf = ({ startedAt, elapsedSeconds }: StartedAttempt): number => startedAt + (elapsedSeconds ?? 0);

/** When it ended. One that has not counts as later than any. */
export const lastActiveAt = (job: Job): number =>
  job.ended ? (job.endedAt ?? job.startedAt ?? job.submittedAt ?? 0) : Number.MAX_SAFE_INTEGER;

/** A plain machine counts no cores, so a job's slot stands for one. */
export const coresOf = (job: Job): number => job.cpus ?? 1;

/** A number that orders jobs by id, since comparing 100,000 ids as text is slow. */
export const rankOf = ({ id, arrayIndex }: Job): number =>
  serialOf(id) + Number(arrayIndex ?? (id.includes('+') ? id.split('+')[1] : 0)) / 2 ** 23;

/** How much a report says of an attempt: a result beats any length of running. */
function weightOf({ state, schedulerState, endedAt, elapsedSeconds }: Attempt): number {
  const hasResult = endedAt !== null && state !== 'unknown';
  return hasResult ? Number.MAX_SAFE_INTEGER - Number(schedulerState === null) : (elapsedSeconds ?? 0);
}

export function attemptIn({ state, schedulerState, nodes, startedAt, endedAt, elapsedSeconds }: Attempt): Attempt {
  return { state, schedulerState, nodes, startedAt, endedAt, elapsedSeconds };
}

/** An attempt that was last seen running, and has been followed by another, went back to the queue. */
function asEarlier(attempt: Attempt): Attempt {
  const wasRunning = isActive(attempt.state) && !isRequeued(attempt.state);
  return attemptIn(wasRunning ? { ...attempt, state: 'pending', schedulerState: null } : attempt);
}

/** Above zero if `a` tells of a later attempt than `b`, and zero for the same. */
function compareAttempts(a: Job, b: Job): number {
  if (a.startedAt !== null && a.startedAt === b.startedAt) return 0;
  return (a.submittedAt ?? 0) - (b.submittedAt ?? 0) || a.restarts - b.restarts;
}

/**
 * One record from two reports of a job. Each may know only some attempts, as a poll or a window of time does. Merging
 * a report twice changes nothing, so processes need not agree on who saved what.
 */
export function mergeJob(known: Job, news: Job): Job {
  const order = compareAttempts(news, known);
  const [latest, other] = (order || weightOf(news) - weightOf(known)) >= 0 ? [news, known] : [known, news];
  if (!isSameJob(latest, other)) return latest;
  const starts = new Map<number | null, Attempt>();
  for (const attempt of [...(order === 0 ? other.earlierAttempts : startsOf(other)), ...latest.earlierAttempts]) {
    const other = starts.get(attempt.startedAt);
    if (!other || weightOf(attempt) >= weightOf(other)) starts.set(attempt.startedAt, asEarlier(attempt));
  }
  starts.delete(latest.startedAt);
  // While a job is being requeued, the queue already counts its next start.
  const counted = other.state === 'completing' ? 0 : other.attempts;
  const own = Number(latest.startedAt !== null);
  const attempts = Math.max(latest.attempts, counted, starts.size + own);
  return {
    ...latest,
    attempts,
    restarts: latest.resubmitOf === null ? Math.max(latest.restarts, attempts - own) : latest.restarts,
    earlierAttempts: [...starts.values()].sort((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0)),
    runName: latest.runName ?? other.runName,
    command: latest.command ?? other.command,
    gpus: latest.gpus || other.gpus,
    gpuModels: latest.gpuModels.length > 0 ? latest.gpuModels : other.gpuModels,
    fields: { ...other.fields, ...latest.fields },
  };
}

export function mergeInto(records: Map<string, Job>, news: Iterable<Job>): Map<string, Job> {
  for (const job of news) {
    const known = records.get(job.id);
    records.set(job.id, known ? mergeJob(known, job) : job);
  }
  return records;
}

/** The jobs that had not ended by `from`, in order of id. One that got a new id counts the starts of those it follows. */
export function jobsSince(records: ReadonlyMap<string, Job>, from: number): Job[] {
  const all = [...records.values()];
  const superseded = supersededTasks(all);
  const recounted = (job: Job): Job => {
    if (superseded.has(job)) return { ...job, arrayId: null, arrayIndex: null, resubmitOf: null };
    if (job.resubmitOf === null) return job;
    let [count, first] = [0, job];
    for (let before; (before = records.get(first.resubmitOf ?? '')) && rankOf(before) < rankOf(first); first = before)
      count += Number(first.startedAt !== null);
    const attempts = count + first.attempts;
    return attempts === job.attempts ? job : { ...job, attempts };
  };
  return all
    .filter((job) => lastActiveAt(job) >= from)
    .map((job) => ({ rank: rankOf(job), job: recounted(job) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ job }) => job);
}

/** What jobs came to, over every attempt. */
interface Totals {
  attempts: number;
  totalSeconds: number;
  coreHours: number;
  gpuHours: number;
}

/** A job, or an array with its tasks, or a job with those that it took over from. */
export interface HistoryEntry extends Totals {
  job: Job;
  /** Empty for a single job. */
  tasks: Job[];
}

export function entryOf(job: Job, tasks: Job[] = []): HistoryEntry {
  const entry = { job, tasks, attempts: job.attempts, totalSeconds: 0, coreHours: 0, gpuHours: 0 };
  if (tasks.length > 0) entry.attempts = latestAttempts(tasks).reduce((sum, task) => sum + task.attempts, 0);
  for (const task of tasks.length > 0 ? tasks : [job]) {
    const seconds = startsOf(task).reduce((sum, attempt) => sum + (attempt.elapsedSeconds ?? 0), 0);
    entry.totalSeconds += seconds;
    entry.coreHours += (seconds * coresOf(task)) / 3600;
    entry.gpuHours += (seconds * task.gpus) / 3600;
  }
  return entry;
}

const entryOfTasks = (tasks: [Job, ...Job[]]): HistoryEntry =>
  tasks.length === 1 ? entryOf(tasks[0]) : entryOf(summarise(tasks[0].arrayId ?? '', tasks[0], tasks), tasks);

/** An entry per job or array, at the place of its first task. */
export function foldHistory(jobs: readonly Job[]): HistoryEntry[] {
  return [...groupBy(jobs, (job) => job.arrayId ?? job).values()].map(entryOfTasks);
}

/** The entries of the jobs that match. Of an array, only the tasks that match count. */
export function matchingEntries(entries: readonly HistoryEntry[], matches: (job: Job) => boolean): HistoryEntry[] {
  const kept: HistoryEntry[] = [];
  for (const entry of entries) {
    const tasks = entry.tasks.length > 0 ? entry.tasks.filter(matches) : null;
    if (tasks ? tasks.length === entry.tasks.length : matches(entry.job)) kept.push(entry);
    else if (tasks?.[0]) kept.push(entryOfTasks(tasks as [Job, ...Job[]]));
  }
  return kept;
}

/** An attempt that went back to the queue has the state of waiting. */
export const isRequeued = (state: State): boolean => state === 'pending' || state === 'held';
