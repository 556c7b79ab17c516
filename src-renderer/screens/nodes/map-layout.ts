import type { ClusterNode } from '$contract/nodes';
import { formatBytes, plural } from '$contract/common';

export interface Tile {
  width: number;
  height: number;
  gap: number;
  /** Whether it has space for a name and a bar for each resource. */
  isCard: boolean;
}

export const CARD = { padding: 12, head: 34, line: 19, mostLines: 4 };
const MOST_CARDS = 30;

/** The fewer the nodes, the more each tile tells. `lines` is the most resources that a node has. */
export function tileFor(count: number, lines: number): Tile {
  const height = CARD.head + CARD.line * Math.min(lines, CARD.mostLines) + 6;
  if (count <= MOST_CARDS) return { width: 250, height, gap: 10, isCard: true };
  const [size, gap] = count <= 300 ? [32, 4] : count <= 1500 ? [20, 3] : [12, 2];
  return { width: size, height: size, gap, isCard: false };
}

export interface NodeGroup {
  key: string;
  title: string;
  nodes: ClusterNode[];
}

/** By hardware, since partitions overlap. Those with GPUs come first. `unit` is the word for one CPU. */
export function groupNodes(nodes: ClusterNode[], unit: string): NodeGroup[] {
  const groups = new Map<string, NodeGroup>();
  for (const node of nodes) {
    const gpus = node.gpus.map(({ model, total }) => `${total} × ${model ?? 'GPU'}`);
    // Like nodes report slightly different memory.
    const key = [gpus, node.cpus.total, Math.round(3 * Math.log2(node.memory?.total ?? 1))].join(' ');
    const group = groups.get(key) ?? {
      key,
      title: [...gpus, plural(node.cpus.total, unit), ...(node.memory ? [formatBytes(node.memory.total)] : [])].join(
        ' · ',
      ),
      nodes: [],
    };
    group.nodes.push(node);
    groups.set(key, group);
  }
  const hasGpus = (group: NodeGroup): number => Number(group.nodes[0]?.gpus.length !== 0);
  return [...groups.values()].sort((a, b) => hasGpus(b) - hasGpus(a));
}

/** Tiles in rows, as many across as fit. */
export class TileGrid {
  readonly columns: number;
  readonly width: number;
  readonly height: number;

  constructor(
    readonly tile: Tile,
    readonly count: number,
    maxWidth: number,
  ) {
    this.columns = Math.max(1, Math.min(count, Math.floor((maxWidth + tile.gap) / (tile.width + tile.gap))));
    this.width = this.columns * (tile.width + tile.gap) - tile.gap;
    this.height = Math.ceil(count / this.columns) * (tile.height + tile.gap) - tile.gap;
  }

  cornerOf(index: number): { x: number; y: number } {
    const { width, height, gap } = this.tile;
    return { x: (index % this.columns) * (width + gap), y: Math.floor(index / this.columns) * (height + gap) };
  }

  /** A gap belongs to the tile before it, so that the pointer does not flicker between them. */
  indexAt(x: number, y: number): number {
    const { width, height, gap } = this.tile;
    const column = Math.min(this.columns - 1, Math.floor(Math.max(0, x) / (width + gap)));
    return Math.floor(Math.max(0, y) / (height + gap)) * this.columns + column;
  }
}
