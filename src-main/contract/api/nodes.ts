import { isNot, type Reading } from '../common';
import { z } from 'zod';
import { cluster, takes } from './call';
import { slotCount, workerHost, type PoolStatus, type WorkerProbe } from '../clusters';
import type { Job } from '../jobs';
import type { Allowance, ClusterNode, Partitions, Reservation } from '../nodes';

export interface NodeJobs {
  jobs: Job[];
  /** Who is asking. */
  user: string;
}

/** Without `fresh`, a recent answer is given again. */
const reading = { cluster, fresh: z.boolean().optional() };
const node = z.string().regex(/^\w[\w.@:-]*$/, isNot('the name of a node'));

const assignsGpus = z.boolean().optional();

export const NODE_CALLS = {
  listNodes: takes({ cluster }).gives<ClusterNode[]>(),
  readNodes: takes(reading).gives<Reading<ClusterNode[]>>(),
  readNodeJobs: takes({ ...reading, node }).gives<Reading<NodeJobs>>(),
  readPartitions: takes(reading).gives<Reading<Partitions>>(),
  readReservations: takes(reading).gives<Reading<Reservation[]>>(),
  readAllowance: takes(reading).gives<Reading<Allowance>>(),

  readPool: takes({ cluster }).gives<Reading<PoolStatus>>(),
  /** Reaches a machine from the head, whether or not it is a worker yet. */
  probeWorker: takes({ cluster, host: workerHost }).gives<WorkerProbe>(),
  addWorker: takes({ cluster, host: workerHost, slots: slotCount, assignsGpus }).gives<PoolStatus>(),
  /** Without `worker`, it is the head. */
  changeWorker: takes({
    cluster,
    worker: z.string().optional(),
    slots: slotCount.optional(),
    assignsGpus,
    paused: z.boolean().optional(),
  }).gives<PoolStatus>(),
  /** Its runs finish first. */
  removeWorker: takes({ cluster, worker: z.string() }).gives<PoolStatus>(),
  /** While it is paused nothing starts, and what runs goes on. */
  pausePool: takes({ cluster, paused: z.boolean() }).gives<PoolStatus>(),
};
