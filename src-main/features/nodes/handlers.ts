import type { Cluster } from '../clusters/cluster';
import type { ClusterRegistry } from '../clusters/registry';
import type { Handlers } from '../../contract/api/calls';
import { compareNaturally } from '../../contract/jobs/jobs';
import { currentValue, type NODE_CALLS } from '../../contract/api/nodes';
import type { Scheduler } from '../../schedulers/scheduler';
import { Readings } from './readings';

/** For how many seconds an answer is given again, so that going from screen to screen costs the scheduler nothing. */
const LIFETIMES = { nodes: 120, jobs: 60, partitions: 600, reservations: 300, allowance: 600 };

function readingsOf(cluster: Cluster) {
  const asking = <Value>(ask: (scheduler: Scheduler, key: string) => Promise<Value>) =>
    new Readings(async (key) => ask(await cluster.scheduler(), key));
  return {
    nodes: asking(async (scheduler) => (await scheduler.nodes()).sort((a, b) => compareNaturally(a.name, b.name))),
    jobs: asking(async ({ capacity }, node) => ({ jobs: await capacity.jobsOn(node), user: await cluster.userName() })),
    partitions: asking(({ capacity }) => capacity.partitions()),
    reservations: asking(async ({ capacity }) =>
      (await capacity.reservations()).sort((a, b) => a.startsAt - b.startsAt),
    ),
    allowance: asking(async ({ capacity }) => capacity.allowance(await cluster.userName())),
  };
}

/** The calls that tell where there is room. */
export function capacityHandlers(clusters: ClusterRegistry): Pick<Handlers, keyof typeof NODE_CALLS> {
  const kept = new WeakMap<Cluster, ReturnType<typeof readingsOf>>();

  function read<What extends keyof typeof LIFETIMES>(what: What) {
    return ({ cluster: id, fresh, node }: { cluster: string; fresh?: boolean; node?: string }) => {
      const cluster = clusters.get(id);
      const readings = kept.get(cluster) ?? readingsOf(cluster);
      kept.set(cluster, readings);
      // The built-in queue has no controller to spare.
      const maxAge = fresh || cluster.summary().detected?.capabilities.slots ? 0 : LIFETIMES[what];
      return readings[what].get(maxAge, node) as ReturnType<(typeof readings)[What]['get']>;
    };
  }

  return {
    listNodes: async (input) => currentValue(await read('nodes')(input)),
    readNodes: read('nodes'),
    readNodeJobs: read('jobs'),
    readPartitions: read('partitions'),
    readReservations: read('reservations'),
    readAllowance: read('allowance'),
  };
}
