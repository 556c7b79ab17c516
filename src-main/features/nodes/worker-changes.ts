import type { PoolStatus, Profile, Worker, WorkerSettings } from '../../contract/clusters';
import { didYouMean, inputError } from '../../contract/common';
import type { PoolReport } from '../../schedulers/worker-pool';

type Member = WorkerSettings['workers'][number];
type Settings = Pick<PoolReport['settings'], 'slots' | 'roster'>;
/** Gives the settings that it changes. */
export type WorkerChange = (settings: Settings, status: PoolStatus) => Partial<Settings>;

/** The head is found by its host name, or as `head`. */
function findWorker({ workers }: PoolStatus, name: string): Worker {
  const found =
    workers.findLast((worker) => worker.name === name) ?? workers.find(({ isHead }) => isHead && name === 'head');
  if (found) return found;
  const names = workers.map((worker) => worker.name);
  throw inputError(`The pool has no worker "${name}".`, {
    hint: didYouMean(name, names) ?? `It has ${names.join(', ')}.`,
  });
}

function memberFor(roster: WorkerSettings, { name }: Worker): Member {
  const member = roster.workers.find(({ host }) => host === name);
  if (!member) throw inputError(`${name} was removed, and leaves once its runs have ended.`);
  return member;
}

// With its first worker or without its last, a head would by default stop or start running jobs. So these two fix its slots.

export const adding =
  (member: Member): WorkerChange =>
  ({ slots, roster }) => {
    if (roster.workers.some(({ host }) => host === member.host))
      throw inputError(`${member.host} is in the pool already.`, { field: 'host' });
    return {
      ...(roster.workers.length === 0 && { slots }),
      roster: { ...roster, workers: [...roster.workers, member] },
    };
  };

export const removing =
  (name: string): WorkerChange =>
  ({ slots, roster }, status) => {
    const worker = findWorker(status, name);
    if (worker.isHead) throw inputError('The head cannot be removed.', { hint: 'With 0 slots, it only dispatches.' });
    const member = memberFor(roster, worker);
    const workers = roster.workers.filter((other) => other !== member);
    return { ...(workers.length === 0 && { slots }), roster: { ...roster, workers } };
  };

export const changing =
  (wanted: { worker?: string; slots?: number; assignsGpus?: boolean; paused?: boolean }): WorkerChange =>
  ({ roster }, status) => {
    const worker = wanted.worker === undefined ? status.workers[0] : findWorker(status, wanted.worker);
    // Runs that each have a GPU go on having one, whatever the new number of slots.
    const assignsGpus = wanted.assignsGpus ?? (worker?.assignsGpus || undefined);
    const { slots, paused } = wanted;
    if (!worker || worker.isHead) {
      const head = {
        ...(assignsGpus !== undefined && { headAssignsGpus: assignsGpus }),
        ...(paused !== undefined && { headPaused: paused }),
      };
      return {
        ...(slots !== undefined && { slots }),
        ...(Object.keys(head).length > 0 && { roster: { ...roster, ...head } }),
      };
    }
    const member = memberFor(roster, worker);
    const changed = {
      ...member,
      ...(slots !== undefined && { slots }),
      ...(assignsGpus !== undefined && { assignsGpus }),
      ...(paused !== undefined && { paused }),
    };
    return { roster: { ...roster, workers: roster.workers.map((other) => (other === member ? changed : other)) } };
  };

/** Makes the change to whichever is newer of the head's settings and the profile's, and dates it after both. */
export function withChange(profile: Profile, { settings: onHead, status }: PoolReport, change: WorkerChange): Profile {
  const changedAt = { slots: 0, roster: 0, ...profile.changedAt };
  const isAhead = (part: keyof Settings): boolean => changedAt[part] > onHead.changedAt[part];
  const changed = change(
    {
      slots: (isAhead('slots') ? profile.slots : null) ?? onHead.slots,
      roster: (isAhead('roster') ? profile.roster : null) ?? onHead.roster,
    },
    status,
  );
  for (const part of ['slots', 'roster'] as const)
    if (part in changed) changedAt[part] = Math.max(Date.now(), changedAt[part] + 1, onHead.changedAt[part] + 1);
  return { ...profile, ...changed, changedAt };
}
