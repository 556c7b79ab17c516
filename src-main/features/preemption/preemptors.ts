import type { Cluster } from '../clusters/cluster';
import { groupBy } from '../../contract/common';
import { endOf, startsOf } from '../../contract/history';
import type { Job } from '../../contract/jobs';
import { canPreempt, riskOf } from '../../contract/preemption';
import type { Preemption, PreemptionPolicy, TimedAttempt } from '../../contract/preemption';

/** A wrapper starts after its job, and an end is recorded a little late. */
const SLACK_SECONDS = 5;
/** Beyond the grace of its other victims, a preemptor waits for them to be killed, and for the epilogue. */
const HANDOVER_SECONDS = 300;
/** Those that start later than this after the first have found the node free. */
const TOGETHER_SECONDS = 30;
const MOST_NAMED = 3;

/** Of `others`, those that likely took the victim's nodes when it was stopped `at` that time, or else hold them now. */
export function likelyPreemptors(policy: PreemptionPolicy, victim: Job, at: number | null, others: Job[]) {
  const nodes = new Set(victim.nodes);
  const until = at === null ? Infinity : at + (riskOf(policy, victim).graceSeconds ?? 0) + HANDOVER_SECONDS;
  const from = at === null ? (victim.startedAt ?? 0) : at - SLACK_SECONDS;
  const starts = others
    .filter((job) => job.id !== victim.id && canPreempt(policy, job, { ...victim, state: 'pending' }).answer !== false)
    // A requeue gives a job a new time of submission.
    .filter((job) => job.restarts > 0 || (job.submittedAt ?? 0) <= (at ?? Infinity))
    .flatMap((job) => startsOf(job).map((start) => ({ job, startedAt: start.startedAt, nodes: start.nodes })))
    .filter(
      ({ startedAt, nodes: held }) => startedAt >= from && startedAt <= until && held.some((one) => nodes.has(one)),
    )
    .sort((a, b) => a.startedAt - b.startedAt);
  const first = starts.filter(({ startedAt }) => startedAt <= (starts[0]?.startedAt ?? 0) + TOGETHER_SECONDS);
  return [...groupBy(first, ({ job }) => job.arrayId ?? job.id).values()]
    .map(([start]) => start.job)
    .slice(0, MOST_NAMED)
    .map(({ id, name, user, partition, qos }) => ({ id, name, user, partition, qos }));
}

async function preemptionOf(cluster: Cluster, policy: PreemptionPolicy, victim: Job, at: number | null) {
  const [scheduler, { nodes }] = [await cluster.scheduler(), victim];
  const [node] = nodes;
  if (node === undefined) return { at, nodes, likelyBy: [] };
  const among = async (jobs: Promise<Job[] | null>) =>
    likelyPreemptors(policy, victim, at, (await jobs.catch(() => null)) ?? []);
  if (at !== null) {
    const ago = Math.max(0, (await cluster.clock.read()) - at);
    const until = Math.max(0, ago - (riskOf(policy, victim).graceSeconds ?? 0) - HANDOVER_SECONDS);
    const likelyBy = await among(scheduler.history({ users: 'all', nodes }, ago + 60, until));
    if (likelyBy.length > 0) return { at, nodes, likelyBy };
  }
  // Accounting trails the queue, and a site may have none.
  return { at, nodes, likelyBy: await among(scheduler.capacity.jobsOn(node)) };
}

/** `chain` has the jobs that `attempts` are those of. */
export async function findLastPreemption(
  cluster: Cluster,
  policy: PreemptionPolicy,
  chain: Job[],
  attempts: TimedAttempt[],
): Promise<Preemption | null> {
  const suspended = chain.find((job) => job.state === 'suspended' && riskOf(policy, job).mode === 'suspend');
  if (suspended) return preemptionOf(cluster, policy, suspended, null);
  const last = attempts.findLast(({ state }) => state === 'preempted');
  const job = chain.find(({ id }) => id === last?.jobId);
  const start = last && job && startsOf(job).findLast(({ startedAt }) => startedAt <= last.start + SLACK_SECONDS);
  if (!last || !job) return null;
  if (!start) return last.end === null ? null : { at: last.end, nodes: [], likelyBy: [] };
  return preemptionOf(cluster, policy, { ...job, nodes: start.nodes }, start.endedAt ?? last.end ?? endOf(start));
}
