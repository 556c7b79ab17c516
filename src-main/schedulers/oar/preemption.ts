import type { Job, JobEvent } from '../../contract/jobs';
import { makePolicy, SAFE, type JobClass, type PreemptionPolicy } from '../../contract/preemption';
import { valuesOf } from './directives';

const BEST_EFFORT = 'besteffort';
const NOTE =
  'A best-effort job is resubmitted if it has the type idempotent, and its grace is what it asks for with --checkpoint. ' +
  "The site's admission rules can change both, and are unknown to users.";

export function policyOf(queues: string[]): PreemptionPolicy {
  const preemptedBy = queues.filter((name) => name !== BEST_EFFORT);
  return makePolicy({
    enabled: true,
    kind: 'queue',
    classes: queues.map((name) => ({
      kind: 'queue',
      name,
      ...SAFE,
      ...(name === BEST_EFFORT && { preemptible: true, mode: 'cancel', preemptedBy }),
    })),
    requeuesByDefault: false,
    jobsChooseGrace: true,
    notes: [NOTE],
  });
}

/** The standard admission rules put a job of that type into that queue. */
export function preemptionClassOf(options: string[]): JobClass {
  const types = valuesOf(options, '-t');
  return {
    partition: types.includes(BEST_EFFORT) ? BEST_EFFORT : (valuesOf(options, '-q').at(-1) ?? 'default'),
    qos: null,
    mayRequeue: types.includes('idempotent'),
    checkpointSeconds: Number(valuesOf(options, '--checkpoint').at(-1)) || null,
  };
}

export const isPreemptible = (options: string[]): boolean => preemptionClassOf(options).partition === BEST_EFFORT;

export const isPreemptionWarning = ({ type, description }: JobEvent): boolean =>
  type === 'CHECKPOINT' && description.includes('(metasched)');

/** OAR counts the grace from the job's first checkpoint, whoever asked for that. */
export function graceOf({ state, events, startedAt, timeLimitSeconds, checkpointSeconds }: Job): Job['grace'] {
  const warning = state === 'running' ? events.find(isPreemptionWarning) : undefined;
  if (!warning) return null;
  const first = events.find(({ type }) => type === 'CHECKPOINT') ?? warning;
  const ownEnd = startedAt === null || timeLimitSeconds === null ? Infinity : startedAt + timeLimitSeconds;
  return {
    since: warning.at,
    deadline: checkpointSeconds === null ? null : Math.min(ownEnd, Math.max(warning.at, first.at + checkpointSeconds)),
  };
}
