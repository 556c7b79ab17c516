import type { ClusterNode, Fit, NodeCondition } from '$contract/nodes';
import { formatBytes } from '$contract/common';
import { capitalise } from '../../ui/format';

export type Mark = 'dot' | 'bar' | 'slash' | 'cross' | 'ring';

/** Each has a mark of its own, so that the map can be read without its colours. */
export const CONDITION_LOOKS: Record<NodeCondition, { label: string; tone: string; mark: Mark | null }> = {
  up: { label: 'Up', tone: 'good', mark: null },
  asleep: { label: 'Saving power', tone: 'good', mark: 'dot' },
  reserved: { label: 'Reserved', tone: 'odd', mark: 'bar' },
  draining: { label: 'Draining', tone: 'waiting', mark: 'slash' },
  maintenance: { label: 'Maintenance', tone: 'waiting', mark: 'ring' },
  down: { label: 'Down', tone: 'bad', mark: 'cross' },
  unknown: { label: 'Unknown', tone: 'quiet', mark: 'ring' },
};

export const FIT_WORDS: Record<Fit, string> = { now: 'Fits now', 'when-empty': 'Fits when empty', no: 'Does not fit' };

export type Resource = 'cpus' | 'memory' | 'gpus';
export type Measure = Resource | 'fullest';

/** Null for what a node does not have, or what the scheduler does not hand out. */
export function amountOf(node: ClusterNode, resource: Resource): { used: number; total: number } | null {
  if (resource === 'cpus') return node.cpus;
  if (resource === 'memory') {
    const { used = null, total = 0 } = node.memory ?? {};
    return used === null ? null : { used, total };
  }
  const sum = (what: 'used' | 'total'): number => node.gpus.reduce((count, gpu) => count + gpu[what], 0);
  return node.gpus.length > 0 ? { used: sum('used'), total: sum('total') } : null;
}

/** From 0 to 1. */
export function fullness(node: ClusterNode, measure: Measure): number | null {
  if (measure === 'fullest')
    return Math.max(fullness(node, 'cpus') ?? 0, fullness(node, 'memory') ?? 0, fullness(node, 'gpus') ?? 0);
  const amount = amountOf(node, measure);
  return amount && Math.min(1, amount.used / (amount.total || 1));
}

export interface Gauge {
  label: string;
  share: number;
  text: string;
}

/** What a node has free, resource by resource. `unit` is the word for its CPUs. */
export function gaugesOf(node: ClusterNode, unit: string): Gauge[] {
  const gauge = (
    label: string,
    { used, total }: { used: number; total: number },
    spell: (amount: number) => string = String,
  ): Gauge => ({
    label,
    share: Math.min(1, used / (total || 1)),
    text: `${spell(Math.max(0, total - used))} ${node.available ? 'free' : 'unused'}`,
  });
  const memory = amountOf(node, 'memory');
  return [
    gauge(capitalise(unit), node.cpus),
    ...(memory ? [gauge('Memory', memory, formatBytes)] : []),
    ...node.gpus.map((gpu) => gauge(gpu.model ?? 'GPUs', gpu)),
  ];
}

export const describeState = ({ state, reason }: ClusterNode): string => [state, reason].filter(Boolean).join(': ');
