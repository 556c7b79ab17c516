import { z } from 'zod';
import type { Problem } from './problem';
import { formatBytes, plural } from './units';

export const DEFAULT_LOST_AFTER_SECONDS = 30;

export const slotCount = z.int('must be a whole number').min(0, 'cannot be negative').max(4096, 'can be at most 4,096');

export const workerHost = z
  .string()
  .trim()
  .regex(/^\w[\w.@-]{0,63}(:\d{1,5})?$/, "must be an alias from the head's SSH config, or [user@]host[:port]");

export const lostAfter = z
  .int('must be a whole number of seconds')
  .min(5, 'must be at least 5 seconds')
  .max(7 * 86400, 'can be at most a week');

/** Whether each run is given one GPU; null to go by the number of slots. */
const assignsGpus = z.boolean().nullable().default(null);

/** The machines of a pool. The head's slots are those of the profile. */
export const rosterSchema = z.object({
  workers: z
    .array(z.object({ host: workerHost, slots: slotCount, assignsGpus }))
    .max(100, 'can be at most 100')
    .refine((workers) => new Set(workers.map(({ host }) => host)).size === workers.length, 'name one host twice'),
  headAssignsGpus: assignsGpus,
  /** For how long runs go on without word from the head, before they are ended and sent to another worker. */
  lostAfterSeconds: lostAfter.default(DEFAULT_LOST_AFTER_SECONDS),
});
export type Roster = z.output<typeof rosterSchema>;

/** What a machine says of itself. */
export interface Machine {
  hostName: string;
  cores: number;
  memoryBytes: number | null;
  load: number | null;
  /** The model of each. */
  gpus: string[];
}

/** One that is `new` has not answered yet, and one that is `leaving` was removed while it had runs. */
export type WorkerState = 'up' | 'draining' | 'drained' | 'leaving' | 'new' | 'faulty' | 'lost';

export interface Worker {
  /** As it was added. The head has its host name. */
  name: string;
  isHead: boolean;
  state: WorkerState;
  slots: number;
  running: number;
  assignsGpus: boolean;
  /** By the head's clock. */
  heardAt: number | null;
  machine: Machine | null;
  /** Whether it sees the head's work folder, or works in copies. */
  sharesFolder: boolean | null;
  problem: Problem | null;
}

export interface PoolStatus {
  /** The head's clock. */
  now: number;
  paused: boolean;
  waiting: number;
  lostAfterSeconds: number;
  /** The head is the first. */
  workers: Worker[];
  /** Why no worker can be used. */
  problem: Problem | null;
}

/** `problem` is the worker's own, and `headProblem` is what the head lacks. */
export interface Greeting extends Pick<Worker, 'name' | 'machine' | 'sharesFolder' | 'problem'> {
  proposedSlots: number | null;
  headProblem: Problem | null;
}

export const proposeSlots = ({ gpus, cores }: Machine): number => gpus.length || cores;

export function countModels(gpus: readonly string[]): { model: string; total: number }[] {
  return [...new Set(gpus)].map((model) => ({ model, total: gpus.filter((other) => other === model).length }));
}

export const describeModels = (gpus: readonly string[]): string =>
  countModels(gpus)
    .map(({ model, total }) => `${total} × ${model}`)
    .join(', ');

export const describeHardware = ({ cores, memoryBytes, gpus }: Machine): string =>
  [plural(cores, 'core'), memoryBytes && formatBytes(memoryBytes), describeModels(gpus) || 'no GPU']
    .filter(Boolean)
    .join(', ');

export const describeMachine = (machine: Machine): string => `${machine.hostName}: ${describeHardware(machine)}`;

export const describeFolder = (sharesFolder: boolean | null): string =>
  sharesFolder ? 'It sees the work folder.' : 'It does not see the work folder, so runs are copied there and back.';

export const describeGreeting = ({ name, machine, sharesFolder }: Greeting): string =>
  machine ? `${name} is ${describeMachine(machine)}. ${describeFolder(sharesFolder)}` : name;
