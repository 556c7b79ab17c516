/** For each property, its distinct values. */
export type Properties = Record<string, string[]>;

export interface ClusterNode {
  name: string;
  /** The scheduler's own word. */
  state: string;
  /** Whether new jobs can start there, now or once it has room. */
  available: boolean;
  reason: string | null;
  /** In a pool, these are slots. */
  cpus: { total: number; used: number };
  gpus: { model: string | null; total: number; used: number }[];
  properties: Properties;
}

export const describeGpus = ({ gpus }: ClusterNode): string =>
  gpus.map(({ model, total, used }) => `${used}/${total} ${model ?? 'GPU'}`).join(', ');
