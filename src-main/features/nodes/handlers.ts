import type { Cluster } from '../clusters/cluster';
import { probe, poolOf } from '../clusters/worker-probes';
import type { ClusterRegistry } from '../clusters/registry';
import type { Handlers } from '../../contract/api/calls';
import type { NODE_CALLS } from '../../contract/api/nodes';
import { currentValue, failure } from '../../contract/common';
import type { PoolStatus } from '../../contract/clusters';
import { Readings } from './readings';
import { adding, changing, removing, withChange, type WorkerChange } from './worker-changes';
import { compareNaturally } from '../../contract/jobs';
import type { Scheduler } from '../../schedulers/scheduler';

/** For how many seconds an answer is given again, so that going from screen to screen costs the scheduler nothing. */
const LIFETIMES = { nodes: 120, jobs: 60, partitions: 600, reservations: 300, allowance: 600, pool: 0 };

function readingsOf(cluster: Cluster) {
  const asking = <Value>(ask: (scheduler: Scheduler, key: string) => Promise<Value>) =>
    new Readings(async (key) => ask(await cluster.scheduler(), key));
  return {
    pool: new Readings(() => statusOf(cluster)),
    nodes: asking(async (scheduler) => (await scheduler.nodes()).sort((a, b) => compareNaturally(a.name, b.name))),
    jobs: asking(async ({ capacity }, node) => ({ jobs: await capacity.jobsOn(node), user: await cluster.userName() })),
    partitions: asking(({ capacity }) => capacity.partitions()),
    reservations: asking(async ({ capacity }) =>
      (await capacity.reservations()).sort((a, b) => a.startsAt - b.startsAt),
    ),
    allowance: asking(async ({ capacity }) => capacity.allowance(await cluster.userName())),
  };
}

const statusOf = async (cluster: Cluster): Promise<PoolStatus> => (await (await poolOf(cluster)).report()).status;

/** `onChange` is told when jobs may start because a pool has changed. */
export function nodeHandlers(
  clusters: ClusterRegistry,
  onChange: (cluster: string) => void,
): Handlers<typeof NODE_CALLS> {
  const kept = new WeakMap<Cluster, ReturnType<typeof readingsOf>>();

  function read<What extends keyof typeof LIFETIMES>(what: What) {
    return ({ cluster: id, fresh, node }: { cluster: string; fresh?: boolean; node?: string }) => {
      const cluster = clusters.get(id);
      const readings = kept.get(cluster) ?? readingsOf(cluster);
      kept.set(cluster, readings);
      // The built-in queue has no controller to spare.
      const maxAge = fresh || cluster.summary().detected?.capabilities.workers ? 0 : LIFETIMES[what];
      return readings[what].get(maxAge, node) as ReturnType<(typeof readings)[What]['get']>;
    };
  }

  async function change(id: string, how: WorkerChange): Promise<PoolStatus> {
    const report = await (await poolOf(clusters.get(id))).report();
    await clusters.change(id, (profile) => withChange(profile, report, how));
    return statusOf(clusters.get(id)).finally(() => onChange(id));
  }

  return {
    listNodes: async (input) => currentValue(await read('nodes')(input)),
    readNodes: read('nodes'),
    readNodeJobs: read('jobs'),
    readPartitions: read('partitions'),
    readReservations: read('reservations'),
    readAllowance: read('allowance'),
    readPool: read('pool'),
    probeWorker: async ({ cluster, host }) =>
      (await probe(clusters.get(cluster), [host]))[0] ?? Promise.reject(failure(`${host} was not probed.`)),
    addWorker: ({ cluster, host, slots, assignsGpus = null }) => change(cluster, adding({ host, slots, assignsGpus })),
    changeWorker: ({ cluster, ...wanted }) => change(cluster, changing(wanted)),
    removeWorker: ({ cluster, worker }) => change(cluster, removing(worker)),
    pausePool: async ({ cluster, paused }) => {
      await (await poolOf(clusters.get(cluster))).setPaused(paused);
      return statusOf(clusters.get(cluster)).finally(() => onChange(cluster));
    },
  };
}
