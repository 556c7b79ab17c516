import { z } from 'zod';
import { cluster, takes } from './call';
import type { Job } from '../jobs/jobs';
import type { ClusterNode } from '../nodes/nodes';
import { JobdeckError, type Problem } from '../common/problem';
import type { Allowance, Partitions, Reservation } from '../nodes/site-policy';

/** The last value that could be read, and why there is no newer one. */
export interface Reading<Value> {
  value: Value | null;
  updatedAt: number | null;
  problem: Problem | null;
}

/** For callers that have no way to show an answer's age. */
export function currentValue<Value>({ value, problem }: Reading<Value>): Value {
  if (problem || value === null) throw JobdeckError.from(problem ?? { kind: 'failed', message: 'Nothing was read.' });
  return value;
}

export interface NodeJobs {
  jobs: Job[];
  /** Who is asking. */
  user: string;
}

/** Without `fresh`, a recent answer is given again. */
const reading = { cluster, fresh: z.boolean().optional() };
const node = z.string().regex(/^\w[\w.@:-]*$/, 'must be the name of a node');

export const NODE_CALLS = {
  listNodes: takes({ cluster }).gives<ClusterNode[]>(),
  readNodes: takes(reading).gives<Reading<ClusterNode[]>>(),
  readNodeJobs: takes({ ...reading, node }).gives<Reading<NodeJobs>>(),
  readPartitions: takes(reading).gives<Reading<Partitions>>(),
  readReservations: takes(reading).gives<Reading<Reservation[]>>(),
  readAllowance: takes(reading).gives<Reading<Allowance>>(),
};
