import { cluster, takes } from './call';
import type { ClusterNode } from './nodes';

export const NODE_CALLS = {
  listNodes: takes({ cluster }).gives<ClusterNode[]>(),
};
