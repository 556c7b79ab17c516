/** For each property, its distinct values. */
export type Properties = Record<string, string[]>;

/** What a scheduler's word for a node comes to. `asleep` is switched off until a job needs it. */
export type NodeCondition = 'up' | 'asleep' | 'reserved' | 'draining' | 'maintenance' | 'down' | 'unknown';

export const takesJobs = (condition: NodeCondition): boolean => condition === 'up' || condition === 'asleep';

export interface ClusterNode {
  name: string;
  /** The scheduler's own word. */
  state: string;
  condition: NodeCondition;
  /** Whether new jobs can start there, now or once resources are free. */
  available: boolean;
  reason: string | null;
  /** When the reason was given. */
  reasonAt: number | null;
  /** In a pool: when it last answered the head. */
  heardAt?: number | null;
  /** In a pool, these are slots. */
  cpus: { total: number; used: number };
  /** Bytes. `used` is what jobs were granted, and null where the scheduler does not hand out memory. */
  memory: { total: number; used: number | null } | null;
  load: number | null;
  gpus: { model: string | null; total: number; used: number }[];
  properties: Properties;
}

export const describeGpus = ({ gpus }: ClusterNode): string =>
  gpus.map(({ model, total, used }) => `${used}/${total} ${model ?? 'GPU'}`).join(', ');
