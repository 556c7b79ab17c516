import { compareNaturally, STATES, type Job, type State } from './jobs';

/** A row of a job table: a plain job, or an array with its tasks. */
export interface FoldedJob {
  job: Job;
  /** Empty for a plain job. */
  tasks: Job[];
}

/** An array takes the first of these states that any of its tasks has. */
const PRECEDENCE: readonly State[] = [
  'running',
  'completing',
  'suspended',
  'pending',
  'held',
  'failed',
  'out-of-memory',
  'timeout',
  'node-failed',
  'preempted',
  'unknown',
  'cancelled',
  'completed',
];

/** Leaves out the jobs that a further attempt has taken over from. */
export function latestAttempts(jobs: readonly Job[]): Job[] {
  const followed = new Set<string | null>();
  for (const job of jobs) if (job.resubmitOf !== null) followed.add(job.resubmitOf);
  return followed.size === 0 ? [...jobs] : jobs.filter((job) => !followed.has(job.id));
}

export function countStates(jobs: readonly Job[]): Record<State, number> {
  const counts = Object.fromEntries(STATES.map((state) => [state, 0])) as Record<State, number>;
  for (const job of latestAttempts(jobs)) counts[job.state] += job.tasks;
  return counts;
}

export function countsInWords(counts: Record<string, number>): string {
  return Object.entries(counts)
    .flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []))
    .join(', ');
}

function distinct(tasks: Job[], values: (job: Job) => string[]): string[] {
  const found = new Set<string>();
  for (const task of tasks) for (const value of values(task)) found.add(value);
  return [...found].sort(compareNaturally);
}

function extreme(tasks: Job[], value: (job: Job) => number | null, pick: (a: number, b: number) => number) {
  const known = tasks.map(value).filter((number) => number !== null);
  return known.length > 0 ? known.reduce((a, b) => pick(a, b)) : null;
}

/** One job that stands for the tasks of an array. */
export function summarise(arrayId: string, first: Job, all: Job[]): Job {
  const tasks = latestAttempts(all);
  const counts = countStates(tasks);
  const state = PRECEDENCE.find((candidate) => counts[candidate] > 0);
  const typical = tasks.find((task) => task.state === state) ?? first;
  // Some schedulers make every job an array, whose first task has the array's id.
  const isPlain = tasks.length === 1 && all.some((task) => task.id === arrayId || task.resubmitOf !== null);
  const ended = tasks.every((task) => task.ended);
  const silent = tasks.find((task) => task.noNewsSince !== null);
  return {
    ...typical,
    id: isPlain ? typical.id : arrayId,
    arrayIndex: isPlain ? typical.arrayIndex : null,
    resourceIds: distinct(tasks, (task) => task.resourceIds?.split(',') ?? []).join() || null,
    runName: tasks.length === 1 ? first.runName : null,
    ended,
    grace: tasks.find((task) => task.grace)?.grace ?? null,
    isStuck: tasks.some((task) => task.isStuck),
    noNewsSince: silent?.noNewsSince ?? null,
    reason: (silent ?? typical).reason,
    tasks: tasks.reduce((sum, task) => sum + task.tasks, 0),
    nodes: distinct(tasks, (task) => task.nodes),
    gpuModels: distinct(tasks, (task) => task.gpuModels),
    startedAt: extreme(tasks, (task) => task.startedAt, Math.min),
    endedAt: ended ? extreme(tasks, (task) => task.endedAt, Math.max) : null,
    elapsedSeconds: extreme(tasks, (task) => (task.state === state ? task.elapsedSeconds : null), Math.max),
    properties: Object.fromEntries(
      Object.keys(typical.properties).map((name) => [name, distinct(tasks, (task) => task.properties[name] ?? [])]),
    ),
  };
}

/** Folds each array into one row under the array's id, at the place of its first task. */
export function foldArrays(jobs: readonly Job[]): FoldedJob[] {
  const rows: FoldedJob[] = [];
  const arrays = new Map<string, FoldedJob>();
  for (const job of jobs) {
    const array = job.arrayId === null ? undefined : arrays.get(job.arrayId);
    if (array) {
      array.tasks.push(job);
      continue;
    }
    const row = { job, tasks: job.arrayId === null ? [] : [job] };
    rows.push(row);
    if (job.arrayId !== null) arrays.set(job.arrayId, row);
  }
  for (const [arrayId, row] of arrays) row.job = summarise(arrayId, row.job, row.tasks);
  return rows;
}
