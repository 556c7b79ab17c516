import { compareNaturally } from '../jobs';
import type { ClusterNode } from './nodes';

/** What a job needs on each of its nodes. */
export interface NodeRequest {
  cpus?: number;
  /** Bytes. */
  memory?: number;
  gpus?: number;
  gpuModel?: string;
}

export type Fit = 'now' | 'when-empty' | 'no';

/** A node that takes no jobs fits nothing. Memory that the scheduler does not know of is no obstacle. */
export function fitOf(node: ClusterNode, { cpus = 1, memory = 0, gpus, gpuModel }: NodeRequest): Fit {
  const ofModel = node.gpus.filter(({ model }) => gpuModel === undefined || model === gpuModel);
  const fits = (left: (amount: { total: number; used: number | null }) => number): boolean =>
    left(node.cpus) >= Math.max(1, cpus) &&
    // Every job needs some memory, whether it says so or not.
    (node.memory === null || left(node.memory) >= Math.max(1, memory)) &&
    ofModel.reduce((sum, gpu) => sum + left(gpu), 0) >= (gpus ?? Number(gpuModel !== undefined));
  if (!node.available || !fits(({ total }) => total)) return 'no';
  return fits(({ total, used }) => total - (used ?? 0)) ? 'now' : 'when-empty';
}

export const hasProperty = ({ properties }: ClusterNode, name: string, value: string): boolean =>
  Object.hasOwn(properties, name) && properties[name]?.includes(value) === true;

export interface Supply {
  free: number;
  /** On nodes that take no jobs, and not in use either. */
  closed: number;
  total: number;
}

export interface FreeResources {
  /** Free ones take jobs. */
  nodes: Supply;
  cpus: Supply;
  /** Over the nodes whose memory is handed out. */
  memory: Supply;
  gpus: ({ model: string | null } & Supply)[];
}

/** What is free in all. Nothing is on a node that takes no jobs. */
export function freeResourcesIn(nodes: readonly ClusterNode[]): FreeResources {
  const none = (): Supply => ({ free: 0, closed: 0, total: 0 });
  const free = { nodes: none(), cpus: none(), memory: none() };
  const models = new Map<string | null, Supply>();
  for (const { available, cpus, memory, gpus } of nodes) {
    const add = (supply: Supply, total: number, used: number): Supply => {
      supply.total += total;
      supply[available ? 'free' : 'closed'] += Math.max(0, total - used);
      return supply;
    };
    add(free.nodes, 1, 0);
    add(free.cpus, cpus.total, cpus.used);
    if (memory && memory.used !== null) add(free.memory, memory.total, memory.used);
    for (const { model, total, used } of gpus) models.set(model, add(models.get(model) ?? none(), total, used));
  }
  const gpus = [...models].map(([model, supply]) => ({ model, ...supply }));
  return { ...free, gpus: gpus.sort((a, b) => compareNaturally(a.model ?? '', b.model ?? '')) };
}
