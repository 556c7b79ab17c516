import { z } from 'zod';
import { cluster, takes } from './call';
import type { Reading } from './nodes';
import { lostAfter, slotCount, workerHost } from '../clusters/profiles';
import type { Greeting, PoolStatus } from '../clusters/workers';

const assignsGpus = z.boolean().optional();

export const POOL_CALLS = {
  readPool: takes({ cluster }).gives<Reading<PoolStatus>>(),
  /** Reaches a machine from the head, whether or not it is a worker yet. */
  greetWorker: takes({ cluster, host: workerHost }).gives<Greeting>(),
  addWorker: takes({ cluster, host: workerHost, slots: slotCount, assignsGpus }).gives<PoolStatus>(),
  /** Without `worker`, it is the head. */
  changeWorker: takes({
    cluster,
    worker: z.string().optional(),
    slots: slotCount.optional(),
    assignsGpus,
  }).gives<PoolStatus>(),
  /** Its runs finish first. */
  removeWorker: takes({ cluster, worker: z.string() }).gives<PoolStatus>(),
  setLostAfter: takes({ cluster, seconds: lostAfter }).gives<PoolStatus>(),
  /** While it is paused nothing starts, and what runs goes on. */
  pausePool: takes({ cluster, paused: z.boolean() }).gives<PoolStatus>(),
  /** Gives the number of jobs. */
  cancelEverything: takes({ cluster }).gives<number>(),
};
