import type { Shell } from '../../platform/connection/shell';
import { takesJobs, type ClusterNode, type NodeCondition } from '../../contract/nodes';
import { rowReader, runSlurm, SEPARATOR, unreadableOutput, type Row } from './command';
import { gpusInGres, numberOf, textOf } from './values';

const FIELDS = {
  name: 'NodeList',
  state: 'StateLong',
  flags: 'StateComplete',
  cpus: 'CPUsState',
  memory: 'Memory',
  memoryUsed: 'AllocMem',
  load: 'CPUsLoad',
  gres: 'Gres',
  gresUsed: 'GresUsed',
  features: 'Features',
  partition: 'Partition',
  reasonAt: 'TimeStamp',
  reason: 'Reason',
};
const readRow = rowReader(FIELDS, 'reason');
const MEBIBYTE = 1024 ** 2;

/** The first that matches a word or a suffix of the state decides. `@` (reboot due) and `-` (planned) change nothing. */
const CONDITIONS: [NodeCondition, RegExp][] = [
  ['maintenance', /^(\$|maint(enance)?)$/],
  ['down', /^(\*|down|error|fail|future|inval(id(_reg)?)?|not_responding|no_respond)$/],
  ['maintenance', /^(\^|reboot|reboot_issued)$/],
  ['draining', /^(drain(ed|ing)?|drng|fail(ing|g))$/],
  ['reserved', /^(reserved|resv|blocked|perfctrs|npc)$/],
  ['asleep', /^([~#%!]|power(ed|ing)?_(down|up))$/],
  ['up', /^(idle|mix(ed)?|alloc(ated)?|comp(leting)?|planned|plnd)$/],
];

/** Takes any of Slurm's spellings: `idle*`, `drng`, `IDLE+DRAIN`. */
export function conditionOf(state: string): NodeCondition {
  const parts = state.toLowerCase().match(/[a-z_]+|[*~#%!$^]/g) ?? [];
  return CONDITIONS.find(([, pattern]) => parts.some((part) => pattern.test(part)))?.[0] ?? 'unknown';
}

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

function gpusOf({ gres, gresUsed }: Row<typeof FIELDS>): ClusterNode['gpus'] {
  const [all, busy] = [gpusByModel(gres), gpusByModel(gresUsed)];
  // The two lists need not agree on whether to name a node's only model.
  const usedOf = (model: string | null): number => (all.size > 1 ? (busy.get(model) ?? 0) : gpusInGres(gresUsed).count);
  return [...all].map(([model, total]) => ({ model, total, used: usedOf(model) }));
}

function nodeFrom(row: Row<typeof FIELDS>): ClusterNode {
  const [used = 0, , , total = 0] = row.cpus.split('/').map(Number);
  const [memory, memoryUsed] = [numberOf(row.memory) ?? 0, numberOf(row.memoryUsed)];
  const condition = conditionOf(`${row.state} ${row.flags}`);
  const reason = row.reason === 'none' ? null : textOf(row.reason);
  return {
    name: row.name,
    state: row.state,
    condition,
    available: takesJobs(condition),
    reason,
    reasonAt: reason === null ? null : numberOf(row.reasonAt),
    cpus: { total, used },
    // A node whose memory was never configured has 1 MB.
    memory: memory > 1 ? { total: memory * MEBIBYTE, used: memoryUsed === null ? null : memoryUsed * MEBIBYTE } : null,
    load: /^\d+(\.\d+)?$/.test(row.load) ? Number(row.load) : null,
    gpus: gpusOf(row),
    properties: { features: textOf(row.features)?.split(',') ?? [], partitions: [] },
  };
}

/** sinfo has a line for each partition that a node is in. Other lines are a site's notices. */
export function parseNodes(output: string): ClusterNode[] {
  const nodes = new Map<string, ClusterNode>();
  for (const line of output.split('\n')) {
    const row = readRow(line);
    if (!row) continue;
    const node = nodes.get(row.name) ?? nodeFrom(row);
    node.properties.partitions?.push(row.partition.replace(/\*$/, ''));
    nodes.set(row.name, node);
  }
  return [...nodes.values()];
}

export async function readNodes(shell: Shell, version: string | null): Promise<ClusterNode[]> {
  // Only StateComplete tells that a busy node is reserved, and it came with 21.08.
  const fields = parseInt(version ?? '', 10) > 20 ? FIELDS : { ...FIELDS, flags: FIELDS.state };
  const format = `${Object.values(fields).join(`:${SEPARATOR},`)}:`;
  const command = { label: 'Listing the nodes', script: `sinfo --noheader --Node --Format='${format}'` };
  const output = (await runSlurm(shell, command)) ?? '';
  const nodes = parseNodes(output);
  if (nodes.length === 0 && output.trim() !== '') throw unreadableOutput(command, output);
  return nodes;
}
