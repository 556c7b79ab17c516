import { parseDuration, parseMemory } from '../../contract/common';
import type { Options } from './directives';
import { gpusInGres } from './values';

export interface NodeSize {
  cpus: number;
  memory: number;
  gpus: number;
  gpuModels: string[];
}

/** What a request comes to in all, and the least that each of its nodes must have. */
export interface Demand {
  nodes: number;
  cpus: number;
  gpus: number;
  memory: number;
  seconds: number | null;
  perNode: NodeSize;
}

interface Defaults {
  nodes: NodeSize[];
  defaultSeconds: number | null;
}

export function demandOf(options: Options, partition: Defaults | undefined): Demand {
  const number = (name: string): number | undefined => parseInt(options.get(name) ?? '', 10) || undefined;
  const bytes = (name: string): number => parseMemory(options.get(name) ?? '') ?? 0;
  const gpusIn = (name: string) => gpusInGres(options.has(name) ? `gpu:${options.get(name) ?? ''}` : '');
  const largest = (size: (node: NodeSize) => number): number =>
    partition?.nodes.reduce((most, node) => Math.max(most, size(node)), 0) ?? 0;

  const [askedNodes, tasksPerNode, cpusPerTask = 1] = ['nodes', 'ntasks-per-node', 'cpus-per-task'].map(number);
  const tasks = number('ntasks') ?? (askedNodes ?? 1) * (tasksPerNode ?? 1);
  const onNode = gpusInGres(
    `${options.get('gres') ?? ''},${options.has('gpus-per-node') ? `gpu:${options.get('gpus-per-node') ?? ''}` : ''}`,
  );
  const [inJob, perTask] = [gpusIn('gpus'), gpusIn('gpus-per-task')];
  const spreadGpus = inJob.count + perTask.count * tasks;
  const fitting = tasksPerNode ?? Math.floor(largest((node) => node.cpus) / cpusPerTask);
  const nodes =
    askedNodes ??
    Math.max(Math.ceil(tasks / (fitting || tasks)), Math.ceil(spreadGpus / (largest((node) => node.gpus) || Infinity)));

  const gpus = onNode.count * nodes + spreadGpus;
  const taskCpus = gpus * (number('cpus-per-gpu') ?? 0) || tasks * cpusPerTask;
  const cpusOnNode = Math.ceil(tasks / nodes) * (taskCpus / tasks);
  const gpusOnNode = Math.ceil(gpus / nodes);
  const memoryOnNode = bytes('mem') + bytes('mem-per-cpu') * cpusOnNode + bytes('mem-per-gpu') * gpusOnNode;
  const time = options.get('time');
  return {
    nodes,
    cpus: Math.max(taskCpus, options.has('exclusive') ? nodes * largest((node) => node.cpus) : 0),
    gpus: gpus > 0 && options.has('exclusive') ? Math.max(gpus, nodes * largest((node) => node.gpus)) : gpus,
    memory: memoryOnNode * nodes,
    seconds: time ? parseDuration(time) || null : (partition?.defaultSeconds ?? null),
    perNode: {
      cpus: options.has('overcommit') ? 1 : Math.ceil(cpusOnNode),
      memory: memoryOnNode,
      gpus: gpusOnNode,
      gpuModels: [...onNode.models, ...inJob.models, ...perTask.models],
    },
  };
}
