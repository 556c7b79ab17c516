import { isoMinute } from '../../contract/common';
import { makeJob, type Attempt, type Job, type State } from '../../contract/jobs';

/** What the queue's program adds to the numbers in file names, and what it calls the head. */
const BASE = 10_000_000;
export const HEAD = ':';

/** A worker is heard from every 10 s while it has tasks, unless the head was asleep. */
const LONGEST_SILENCE_SECONDS = 60;

export const jobIdOf = (key: string): string =>
  key
    .split('_')
    .map((number) => Number(number) - BASE)
    .join('_');

const VERDICTS: Record<string, State> = { cancelled: 'cancelled', timeout: 'timeout', lost: 'node-failed' };

interface PoolArray {
  spec: Map<string, string>;
  /** For each task, its events in order: `[start, time, worker, gpu]`, `[end, time, status, verdict]` or `[requeue, time]`. */
  journal: Map<number, string[][]>;
}

export interface Listing {
  now: number;
  host: string;
  paused: boolean;
  /** The folder that each held or running task is in, by job id. */
  stages: Map<string, string>;
  arrays: Map<string, PoolArray>;
  /** When each worker last answered. */
  heard: Map<string, number>;
  lost: Set<string>;
}

export function parseListing(output: string): Listing {
  const [, now = '', host = ''] = /^now (\d+) (.*)$/m.exec(output) ?? [];
  const paused = /^paused$/m.test(output);
  const heard = new Map(
    [...output.matchAll(/^workers\/(.+)\/heard:(\d+)$/gm)].map(([, name = '', at]) => [name, Number(at)]),
  );
  const lost = new Set([...output.matchAll(/^workers\/(.+)\/lost$/gm)].map(([, name = '']) => name));
  const listing: Listing = { now: Number(now), host, paused, stages: new Map(), arrays: new Map(), heard, lost };
  for (const [, stage = '', key = ''] of output.matchAll(/^(held|running|stop)\/(\d+_\d+)$/gm)) {
    const id = jobIdOf(key);
    if (stage !== 'stop' || listing.stages.get(id) === 'running') listing.stages.set(id, stage);
  }
  for (const [, id = '', file, line = ''] of output.matchAll(/^arrays\/(\d+)\/(spec|journal):(.*)$/gm)) {
    const array: PoolArray = listing.arrays.get(id) ?? { spec: new Map(), journal: new Map() };
    listing.arrays.set(id, array);
    if (file === 'spec') {
      array.spec.set(line.slice(0, line.indexOf('=')), line.slice(line.indexOf('=') + 1));
    } else {
      const [task, ...event] = line.split(' ');
      array.journal.set(Number(task), [...(array.journal.get(Number(task)) ?? []), event]);
    }
  }
  return listing;
}

/** The journal is read after the stages, so where they differ it has the later news. */
function stateOf(stage: string | undefined, [event, , status, verdict = '']: string[]): State {
  if (event === 'end') return VERDICTS[verdict] ?? (status === '0' ? 'completed' : 'failed');
  if (event === 'start') return stage === 'stop' ? 'completing' : 'running';
  return stage === 'held' ? 'held' : 'pending';
}

const workerOf = ([, , worker]: string[], head: string): string => (!worker || worker === HEAD ? head : worker);

/** The starts that the task was requeued after. */
function earlierAttemptsIn(events: string[][], host: string): Attempt[] {
  const requeuedAt = events.findLastIndex(([event]) => event === 'requeue');
  return events.slice(0, Math.max(0, requeuedAt)).flatMap((start, index) => {
    const [event, time] = start;
    if (event !== 'start') return [];
    const next = events[index + 1] ?? [];
    const [startedAt, endedAt, state] = [Number(time), Number(next[1]), stateOf(undefined, next)];
    const nodes = [workerOf(start, host)];
    return { state, schedulerState: null, nodes, startedAt, endedAt, elapsedSeconds: endedAt - startedAt };
  });
}

/** When the worker of a task that has started was last heard from, if it is silent now. */
function noNewsSince({ heard, lost, now }: Listing, worker: string, startedAt: number): number | null {
  if (!heard.has(worker)) return null;
  const since = Math.max(heard.get(worker) ?? 0, startedAt);
  return lost.has(worker) || now - since > LONGEST_SILENCE_SECONDS ? since : null;
}

function taskOf(listing: Listing, arrayId: string, { spec, journal }: PoolArray, task: number): Job {
  const id = `${arrayId}_${task}`;
  const events = journal.get(task) ?? [];
  const last = events.at(-1) ?? [];
  const state = stateOf(listing.stages.get(id), last);
  const start = (last[0] === 'end' ? events.at(-2) : last) ?? [];
  const startedAt = start[0] === 'start' ? Number(start[1]) : null;
  const isOnHead = workerOf(start, HEAD) === HEAD;
  const endedAt = last[0] === 'end' ? Number(last[1]) : null;
  const attempts = events.filter(([event]) => event === 'start').length;
  const silence =
    startedAt !== null && endedAt === null ? noNewsSince(listing, workerOf(start, HEAD), startedAt) : null;
  const reasons: Partial<Record<State, string>> = {
    pending: listing.paused ? 'The pool is paused' : 'Waiting for a free slot',
    'node-failed': isOnHead
      ? 'The machine restarted, or the job was killed from outside'
      : 'It died with its worker again and again',
  };
  return makeJob({
    id,
    name: spec.get('name') ?? '',
    user: spec.get('user') ?? null,
    state,
    reason: silence === null ? (reasons[state] ?? null) : `No news since ${isoMinute(silence)}`,
    noNewsSince: silence,
    exitCode: last[3] === 'exited' ? Number(last[2]) : null,
    attempts,
    restarts: attempts - Number(startedAt !== null),
    earlierAttempts: earlierAttemptsIn(events, listing.host),
    arrayId,
    arrayIndex: String(task),
    command: `${spec.get('folder') ?? ''}/job.sh`,
    nodes: startedAt === null ? [] : [workerOf(start, listing.host)],
    submittedAt: Number(spec.get('submitted')),
    startedAt,
    endedAt,
    elapsedSeconds: startedAt === null ? 0 : (endedAt ?? listing.now) - startedAt,
    timeLimitSeconds: Number(spec.get('limit')) || null,
    cpus: 1,
    gpus: startedAt !== null && start[3] ? 1 : 0,
  });
}

export function jobsIn(listing: Listing): Job[] {
  return [...listing.arrays].flatMap(([arrayId, array]) =>
    Array.from({ length: Number(array.spec.get('tasks') ?? 0) }, (_, task) => taskOf(listing, arrayId, array, task)),
  );
}
