import type { Cluster } from '../clusters/cluster';
import { greet, poolOf } from '../clusters/worker-probes';
import type { ClusterRegistry } from '../clusters/registry';
import type { Handlers } from '../../contract/api/calls';
import type { POOL_CALLS } from '../../contract/api/pool';
import { failure } from '../../contract/common/problem';
import type { PoolStatus } from '../../contract/clusters/workers';
import { Readings } from './readings';
import { adding, changing, removing, withChange, type RosterChange } from './worker-changes';

type PoolHandlers = Pick<Handlers, Exclude<keyof typeof POOL_CALLS, 'cancelEverything'>>;

/** The calls that show and change a pool's workers. `onChange` is told when jobs may start as a result. */
export function poolHandlers(clusters: ClusterRegistry, onChange: (cluster: string) => void): PoolHandlers {
  const statusOf = async (cluster: Cluster): Promise<PoolStatus> => (await (await poolOf(cluster)).report()).status;
  const readings = new WeakMap<Cluster, Readings<PoolStatus>>();

  async function change(id: string, how: RosterChange): Promise<PoolStatus> {
    const report = await (await poolOf(clusters.get(id))).report();
    await clusters.change(id, (profile) => withChange(profile, report, how));
    return statusOf(clusters.get(id)).finally(() => onChange(id));
  }

  return {
    readPool: ({ cluster: id }) => {
      const cluster = clusters.get(id);
      const reading = readings.get(cluster) ?? new Readings(() => statusOf(cluster));
      readings.set(cluster, reading);
      return reading.get(0);
    },
    greetWorker: async ({ cluster, host }) =>
      (await greet(clusters.get(cluster), [host]))[0] ?? Promise.reject(failure(`${host} was not greeted.`)),
    addWorker: ({ cluster, host, slots, assignsGpus = null }) => change(cluster, adding({ host, slots, assignsGpus })),
    changeWorker: ({ cluster, ...wanted }) => change(cluster, changing(wanted)),
    removeWorker: ({ cluster, worker }) => change(cluster, removing(worker)),
    setLostAfter: ({ cluster, seconds }) =>
      change(cluster, ({ roster }) => ({ roster: { ...roster, lostAfterSeconds: seconds } })),
    pausePool: async ({ cluster, paused }) => {
      await (await poolOf(clusters.get(cluster))).setPaused(paused);
      return statusOf(clusters.get(cluster)).finally(() => onChange(cluster));
    },
  };
}
