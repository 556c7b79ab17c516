import type { Shell } from '../../connection/shell';
import type { ClusterNode } from '../../contract/nodes';
import { runSlurm, unreadableOutput } from './command';
import { gpusInGres, textOf } from './values';

const FORMAT = 'NodeList:|,StateLong:|,CPUsState:|,Gres:|,GresUsed:|,Features:|,Partition:|,Reason:';
/** A `*` marks a node that does not answer. */
const UNAVAILABLE = /down|drain|fail|future|inval|maint|reboot|unknown|\*/;

function gpusByModel(gres: string): Map<string | null, number> {
  const counts = new Map<string | null, number>();
  for (const item of gres.replace(/\([^)]*\)/g, '').split(',')) {
    const {
      count,
      models: [model = null],
    } = gpusInGres(item);
    if (count > 0) counts.set(model, (counts.get(model) ?? 0) + count);
  }
  return counts;
}

/** sinfo has a line for each partition that a node is in. */
export async function readNodes(shell: Shell): Promise<ClusterNode[]> {
  const command = { label: 'Listing the nodes', script: `sinfo --noheader --Node --Format='${FORMAT}'` };
  const output = (await runSlurm(shell, command)) ?? '';
  const nodes = new Map<string, ClusterNode>();
  for (const line of output.split('\n').filter(Boolean)) {
    const [name = '', state = '', cpus = '', gres = '', gresUsed = '', features = '', partition, ...reason] =
      line.split('|');
    if (partition === undefined) throw unreadableOutput(command, output);
    const [used = 0, , , total = 0] = cpus.split('/').map(Number);
    const busy = gpusByModel(gresUsed);
    const node = nodes.get(name) ?? {
      name,
      state,
      available: !UNAVAILABLE.test(state),
      reason: reason.join('|') === 'none' ? null : textOf(reason.join('|')),
      cpus: { total, used },
      gpus: [...gpusByModel(gres)].map(([model, count]) => ({ model, total: count, used: busy.get(model) ?? 0 })),
      properties: { features: textOf(features)?.split(',') ?? [], partitions: [] },
    };
    node.properties.partitions?.push(partition.replace(/\*$/, ''));
    nodes.set(name, node);
  }
  return [...nodes.values()];
}
