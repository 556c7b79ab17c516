import type { Submission } from '../../../schedulers/submission';
import { jobsAtOnce } from '../plan/batches';
import type { SweepRecord } from '../store/sweep-record';

/** Naming every job of every earlier array would swamp a scheduler's database. */
const MOST_ARRAYS_BY_JOB = 16;

interface Slots {
  first: number;
  count: number;
}

/**
 * Holds `maxConcurrent` over many arrays with no client running. The limit is a ring of slots. Each array takes the next
 * few, runs that many tasks at once, and waits for the unfinished arrays that took one of them before: not only for the
 * last, which may be cancelled.
 */
export function concurrencyOf(
  { arrays, runs, definition }: Pick<SweepRecord, 'arrays' | 'runs' | 'definition'>,
  tasks: number,
  throttles: boolean,
  pack?: { parallel: number },
): Pick<Submission, 'maxConcurrent' | 'after'> {
  const limit = jobsAtOnce(definition.maxConcurrent, pack && (definition.pack ?? pack));
  if (limit === undefined) return { maxConcurrent: null, after: [] };
  let taken = 0;
  const take = (wanted: number): Slots => {
    const slots = { first: taken % limit, count: Math.min(wanted, limit) };
    taken += slots.count;
    return slots;
  };
  const earlier = arrays.map((array) => ({
    ...array,
    slots: take(Math.ceil(array.runs.length / (array.runsPerJob ?? 1))),
  }));
  const own = take(tasks);
  const startsWithin = (a: Slots, b: Slots): boolean => (a.first - b.first + limit) % limit < b.count;
  const blocking = earlier
    .filter(({ slots }) => startsWithin(slots, own) || startsWithin(own, slots))
    .map(({ arrayId, runs: indices }) => ({
      arrayId,
      open: indices.flatMap((index) => (runs[index]?.ended ? [] : (runs[index]?.jobId ?? []))),
    }))
    .filter(({ open }) => open.length > 0);
  const after = throttles
    ? blocking.map(({ arrayId }) => arrayId)
    : blocking.slice(-MOST_ARRAYS_BY_JOB).flatMap(({ open }) => open);
  return { maxConcurrent: own.count, after: [...new Set(after)] };
}
