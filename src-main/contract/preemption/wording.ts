import type { ClassKind, Preemption, PreemptionPolicy, Risk, SweepPreemption, Verdict } from './preemption';
import { formatDuration, isoSecond, plural, spellSeconds } from '../common';

export const KIND_WORDS: Record<ClassKind, string> = { partition: 'partition', qos: 'QOS', queue: 'queue' };
export const MODE_WORDS = { off: 'never preempted', requeue: 'requeued', cancel: 'cancelled', suspend: 'suspended' };

const either = (names: string[]): string => new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(names);

export function describePolicy({ enabled, kind }: Pick<PreemptionPolicy, 'enabled' | 'kind'>): string {
  if (!enabled) return enabled === null ? 'It is unknown whether jobs are preempted here.' : 'Preemption is off here.';
  if (kind === null) return 'Preemption is on here, by rules that are unknown.';
  const how = {
    partition: 'a job may preempt those of a partition with a lower tier, on the nodes that both share',
    qos: 'each QOS names those that it may preempt',
    queue: 'a best-effort job gives way to any other',
  };
  return `Preemption is on here: ${how[kind]}.`;
}

/** `comesBack` is for a run whose wrapper requeues it, whatever the scheduler would do. */
export function describeRisk(risk: Risk, kind: ClassKind | null, subject = 'It', comesBack = false): string {
  const { preemptible, mode, graceSeconds, exemptSeconds, preemptedBy } = risk;
  if (preemptible === null)
    return 'The risk of preemption is unknown, since the site does not show its rules for this.';
  if (!preemptible) return `${subject} cannot be preempted.`;
  const by = kind === 'queue' ? 'any other queue' : `the ${KIND_WORDS[kind ?? 'partition']} ${either(preemptedBy)}`;
  const after = exemptSeconds ? `, after running for ${spellSeconds(exemptSeconds)}` : '';
  const who = `${subject} can be preempted by jobs of ${by}${after}.`;
  if (mode === 'suspend') return `${who} It is then suspended, and goes on later where it was.`;
  const fate = mode === null ? 'stopped' : MODE_WORDS[comesBack ? 'requeue' : mode];
  if (graceSeconds === null) return `${who} It is then ${fate}, after a grace that is unknown.`;
  return graceSeconds > 0
    ? `${who} It then has ${spellSeconds(graceSeconds)} of grace, and is ${fate}.`
    : `${who} It is then ${fate}. There will be no warning, so save checkpoints periodically.`;
}

export function describeVerdict({ why }: Verdict, preemptor: string, victim: string): string {
  return {
    off: 'No: preemption is off here.',
    unknown: 'That is unknown, since the site does not show its rules for these jobs.',
    safe: `No: nothing can preempt job ${victim}.`,
    rank: `No: the rules do not put job ${preemptor} above job ${victim}.`,
    nodes: `No: job ${preemptor} cannot use the nodes of job ${victim}.`,
    exempt: `Not yet: job ${victim} is still within its exempt time.`,
    allowed: `Yes: job ${preemptor} may preempt job ${victim}, if no other resources are free.`,
  }[why];
}

export function describePreemption({ at, nodes, likelyBy }: Preemption): string {
  const where =
    nodes.length > 3 ? ` on ${plural(nodes.length, 'node')}` : nodes.length > 0 ? ` on ${nodes.join(', ')}` : '';
  const what = at === null ? `It is suspended${where}` : `It was preempted${where} at ${isoSecond(at)}`;
  const jobs = likelyBy.map(({ id, name, user }) => `job ${id} (${name})${user === null ? '' : ` of ${user}`}`);
  return jobs.length > 0
    ? `${what}, likely for ${either(jobs)}.`
    : `${what}. No job that you can see has taken its place.`;
}

/** `seconds` is as `graceLeft` gives it. */
export function describeCountdown(seconds: number): string {
  return Number.isNaN(seconds)
    ? 'the grace is unknown'
    : seconds > 0
      ? `${formatDuration(seconds)} left`
      : 'stopping now';
}

export function describeSweepLoss(loss: SweepPreemption): string {
  const { runs, preemptedRuns, preemptedAttempts, lostSeconds, totalSeconds } = loss;
  if (preemptedRuns === 0) return 'No run was preempted.';
  const share = Math.round((100 * lostSeconds) / Math.max(1, totalSeconds));
  return (
    `${preemptedRuns.toLocaleString('en')} of ${plural(runs, 'run')} ${preemptedRuns === 1 ? 'was' : 'were'} preempted, ` +
    `${plural(preemptedAttempts, 'time')} in all. Those attempts ran for ${formatDuration(lostSeconds)}, ${share} % of the sweep's time.`
  );
}
