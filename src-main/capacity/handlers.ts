import type { ClusterRegistry } from '../clusters/registry';
import type { Handlers } from '../contract/api';
import { compareNaturally } from '../contract/jobs';
import type { NODE_CALLS } from '../contract/node-calls';

/** The calls that tell where there is room. */
export function capacityHandlers(clusters: ClusterRegistry): Pick<Handlers, keyof typeof NODE_CALLS> {
  return {
    listNodes: async ({ cluster }) =>
      (await (await clusters.get(cluster).scheduler()).nodes()).sort((a, b) => compareNaturally(a.name, b.name)),
  };
}
