import { formatBytes, plural, type Problem } from '../common';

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
export type WorkerState = 'up' | 'draining' | 'drained' | 'paused' | 'leaving' | 'new' | 'faulty' | 'lost';

export interface Worker {
  /** As it was added. The head has its host name. */
  name: string;
  isHead: boolean;
  state: WorkerState;
  paused: boolean;
  slots: number;
  running: number;
  /** The ids of those that it runs. */
  jobs: string[];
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
  /** The head is the first. */
  workers: Worker[];
  /** Why no worker can be used. */
  problem: Problem | null;
}

/** `problem` is the worker's own, and `headProblem` is what the head lacks. */
export interface WorkerProbe extends Pick<Worker, 'name' | 'machine' | 'sharesFolder' | 'problem'> {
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

export const describeProbe = ({ name, machine, sharesFolder }: WorkerProbe): string =>
  machine ? `${name} is ${describeMachine(machine)}. ${describeFolder(sharesFolder)}` : name;
