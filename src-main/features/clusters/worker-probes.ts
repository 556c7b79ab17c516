import { inputError } from '../../contract/common';
import { proposeSlots, type WorkerProbe } from '../../contract/clusters';
import type { WorkerPool } from '../../schedulers/worker-pool';
import type { Cluster } from './cluster';

export async function poolOf(cluster: Cluster): Promise<WorkerPool> {
  const { pool, info } = await cluster.scheduler();
  if (!pool) throw inputError(`${info.label} decides how many jobs run on ${cluster.title}.`);
  return pool;
}

/** Has the head reach these machines, and gives what each says of itself. */
export async function probe(cluster: Cluster, hosts: string[]): Promise<WorkerProbe[]> {
  const report = await (await poolOf(cluster)).probe(hosts, await cluster.sweepRoot());
  return hosts.map((host) => {
    const { name, machine, sharesFolder, problem } = report.about(host);
    const proposedSlots = machine && proposeSlots(machine);
    return { name, machine, sharesFolder, problem, proposedSlots, headProblem: report.headProblem };
  });
}

/** None for a cluster that is no pool. */
export async function probeAll(cluster: Cluster): Promise<WorkerProbe[]> {
  const report = await (await cluster.scheduler()).pool?.report();
  const hosts = report?.settings.roster.workers.map(({ host }) => host) ?? [];
  return hosts.length > 0 ? probe(cluster, hosts) : [];
}
