import { isWaiting, type Job, type State } from '../jobs';

export type PreemptMode = 'off' | 'requeue' | 'cancel' | 'suspend';

/** What can happen to a job. Null stands for what the site hides. */
export interface Risk {
  preemptible: boolean | null;
  mode: PreemptMode | null;
  /** From the warning to the stop. */
  graceSeconds: number | null;
  /** How long it runs before it can be preempted. */
  exemptSeconds: number | null;
  preemptedBy: string[];
}

export type ClassKind = 'partition' | 'qos' | 'queue';

/** The partitions, QOS or queues that the site's rules are about. */
export interface PreemptionClass extends Risk {
  kind: ClassKind;
  name: string;
}

export interface PreemptionPolicy {
  enabled: boolean | null;
  /** Null where nothing is preempted, or it is not known how. */
  kind: ClassKind | null;
  classes: PreemptionClass[];
  /** Whether a job that does not say so itself may be requeued. */
  requeuesByDefault: boolean;
  /** Whether a job has the grace that it asks for, and not that of its class. */
  jobsChooseGrace: boolean;
  /** A job preempts only on its partition's nodes. `exemptSeconds` is set where the partition has a time of its own. */
  partitions: { name: string; nodes: string[]; exemptSeconds: number | null }[];
  /** The QOS that have an exempt time of their own. */
  exemptions: { qos: string; seconds: number; overridesPartition: boolean }[];
  /** What could not be learned, and what else bears on it. */
  notes: string[];
}

/** What the rules need to know of a job, whether it is queued or only planned. */
export type JobClass = Pick<Job, 'partition' | 'qos' | 'mayRequeue' | 'checkpointSeconds'> & { nodes?: string[] };
export const NO_CLASS: JobClass = { partition: null, qos: null, mayRequeue: null, checkpointSeconds: null };

export const SAFE: Risk = { preemptible: false, mode: 'off', graceSeconds: 0, exemptSeconds: 0, preemptedBy: [] };
export const UNKNOWN_RISK: Risk = {
  preemptible: null,
  mode: null,
  graceSeconds: null,
  exemptSeconds: null,
  preemptedBy: [],
};

export function makePolicy(given: Partial<PreemptionPolicy>): PreemptionPolicy {
  const lists = { classes: [], partitions: [], exemptions: [], notes: [] };
  return { enabled: false, kind: null, requeuesByDefault: true, jobsChooseGrace: false, ...lists, ...given };
}

/** A waiting job can name several partitions. */
const partitionsOf = ({ partition }: JobClass): string[] => partition?.split(',') ?? [];
const classNamesOf = ({ kind }: PreemptionPolicy, job: JobClass): string[] =>
  kind === 'qos' ? (job.qos?.split(',') ?? []) : partitionsOf(job);

const nodeSets = new WeakMap<string[], Set<string>>();

/** Where either's nodes are not known, they may meet. */
function reaches({ partitions }: PreemptionPolicy, partition: string, victim: JobClass): boolean {
  const nodesOf = (wanted: string) => partitions.find(({ name }) => name === wanted)?.nodes;
  const own = nodesOf(partition);
  const held = victim.nodes?.length ? victim.nodes : partitionsOf(victim).flatMap((name) => nodesOf(name) ?? []);
  if (!own || held.length === 0) return true;
  const set = nodeSets.get(own) ?? new Set(own);
  nodeSets.set(own, set);
  return held.some((node) => set.has(node));
}

/** As in Slurm: the partition's QOS, then the job's, then the cluster's. */
function exemptSecondsOf(policy: PreemptionPolicy, job: JobClass, { exemptSeconds }: Risk): number | null {
  const ofPartition = policy.partitions.find(({ name }) => name === job.partition)?.exemptSeconds ?? null;
  const own = policy.exemptions.find(({ qos }) => qos === job.qos);
  return own && (own.overridesPartition || ofPartition === null) ? own.seconds : (ofPartition ?? exemptSeconds);
}

export function riskOf(policy: PreemptionPolicy, job: JobClass): Risk {
  if (policy.enabled === false) return SAFE;
  const names = classNamesOf(policy, job);
  const classes = policy.classes.filter(({ name }) => names.includes(name));
  const found = classes.find(({ preemptible }) => preemptible !== false) ?? classes[0];
  // Only the best-effort queue is preempted, so one that was not seen before is safe too.
  if (!found) return policy.kind === 'queue' ? SAFE : UNKNOWN_RISK;
  if (!found.preemptible) return found.preemptible === null ? UNKNOWN_RISK : SAFE;
  const preemptedBy = found.preemptedBy.filter((name) => policy.kind !== 'partition' || reaches(policy, name, job));
  if (preemptedBy.length === 0) return SAFE;
  if (found.mode === 'suspend')
    return { preemptible: true, mode: 'suspend', graceSeconds: 0, exemptSeconds: 0, preemptedBy };
  const mayRequeue = job.mayRequeue ?? policy.requeuesByDefault;
  const requeues = mayRequeue && (found.mode === 'requeue' || policy.kind === 'queue');
  return {
    preemptible: true,
    mode: found.mode && (requeues ? 'requeue' : 'cancel'),
    graceSeconds: policy.jobsChooseGrace ? (job.checkpointSeconds ?? 0) : found.graceSeconds,
    exemptSeconds: exemptSecondsOf(policy, job, found),
    preemptedBy,
  };
}

export interface Verdict {
  /** Whether the rules allow it. The scheduler still preempts only what it must. */
  answer: boolean | null;
  why: 'off' | 'unknown' | 'safe' | 'rank' | 'nodes' | 'exempt' | 'allowed';
}

/** Whether one job may preempt another, once the first waits and the second runs. */
export function canPreempt(policy: PreemptionPolicy, preemptor: JobClass, victim: Job): Verdict {
  if (policy.enabled === false) return { answer: false, why: 'off' };
  const { preemptible, preemptedBy, exemptSeconds } = riskOf(policy, { ...victim, nodes: [] });
  if (!preemptible) return preemptible === null ? { answer: null, why: 'unknown' } : { answer: false, why: 'safe' };
  const names = classNamesOf(policy, preemptor);
  const isKnown = names.some((name) => policy.classes.some((known) => known.name === name));
  const ranks = policy.kind === 'queue' && !isKnown ? names : names.filter((name) => preemptedBy.includes(name));
  if (ranks.length === 0) return isKnown ? { answer: false, why: 'rank' } : { answer: null, why: 'unknown' };
  const partitions = policy.kind === 'partition' ? ranks : partitionsOf(preemptor);
  if (partitions.length > 0 && !partitions.some((name) => reaches(policy, name, victim)))
    return { answer: false, why: 'nodes' };
  const isExempt = !isWaiting(victim) && (victim.elapsedSeconds ?? 0) < (exemptSeconds ?? 0);
  return isExempt ? { answer: false, why: 'exempt' } : { answer: true, why: 'allowed' };
}

/** One start of a job. One that went back to the queue for no known cause is `pending`. */
export interface TimedAttempt {
  jobId: string;
  start: number;
  end: number | null;
  state: State;
}

export const lostSecondsIn = (attempts: TimedAttempt[]): number =>
  attempts.reduce((sum, { start, end, state }) => sum + (state === 'preempted' && end !== null ? end - start : 0), 0);

/** A scheduler tells its users that a job was preempted, but not for which other. */
export interface Preemption {
  /** When the job was stopped; null while it is suspended. */
  at: number | null;
  nodes: string[];
  /** The first to start on these nodes then, of the jobs that the rules allow to preempt it. */
  likelyBy: Pick<Job, 'id' | 'name' | 'user' | 'partition' | 'qos'>[];
}

export interface JobPreemption extends Risk {
  lastPreemption: Preemption | null;
  /** When its grace ends, by the cluster's clock; null unless it is being preempted. */
  deadline: number | null;
  secondsLeft: number | null;
  /** The time spent in attempts that were preempted. */
  lostSeconds: number;
  attempts: TimedAttempt[];
  /** Whether it is a run whose wrapper warns it and brings it back. */
  comesBack: boolean;
}

/** Candidates by the rules alone, with arrays folded. */
export interface PreemptionCandidates {
  /** The waiting jobs that may preempt the given running job, or any of the user's. */
  threats: Job[];
  /** The running jobs that the given waiting job may preempt. */
  victims: Job[];
  /** How many were left out of the lists. */
  more: number;
}

export interface SweepPreemption {
  runs: number;
  preemptedRuns: number;
  preemptedAttempts: number;
  lostSeconds: number;
  totalSeconds: number;
}

/** The user's jobs that started in one partition or queue. */
export interface PreemptionShare {
  name: string;
  jobs: number;
  preempted: number;
  lostSeconds: number;
}

/** A preemptor that has started elsewhere can leave a job running that was warned. */
const STALE_GRACE_SECONDS = 300;

export type WarnedJob = JobClass & Pick<Job, 'grace'>;

/** Slurm prints no end for a job without a time limit, even in its grace. The rules then tell it. */
export function graceEnd(policy: PreemptionPolicy | null, job: WarnedJob): number | null {
  if (!job.grace || job.grace.deadline !== null) return job.grace?.deadline ?? null;
  const seconds = policy && !policy.jobsChooseGrace && riskOf(policy, job).graceSeconds;
  return seconds ? job.grace.since + seconds : null;
}

/** Seconds until a job in its grace is stopped, by the cluster's clock. Null if it is in none, and NaN if not known. */
export function graceLeft(policy: PreemptionPolicy | null, job: WarnedJob, clusterTime: number): number | null {
  const end = graceEnd(policy, job);
  if (!job.grace || clusterTime - (end ?? Infinity) > STALE_GRACE_SECONDS) return null;
  return end === null ? NaN : Math.max(0, end - clusterTime);
}

/** How far back the share of preempted jobs looks. */
export const SHARE_DAYS = 30;

/** How the rules differed from those seen before, when that was noticed. */
export interface PolicyChange {
  at: number;
  lines: string[];
}

export interface SeenPolicy extends PreemptionPolicy {
  /** The latest, for two weeks. */
  change: PolicyChange | null;
}
