import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import { isoSecond } from '../../contract/common';
import { waitsAfterPreemption, type Job } from '../../contract/jobs';
import { describeAmount, describeLimit } from '../../contract/nodes';
import type { WaitExplanation } from '../scheduler';
import { PREAMBLE, runSlurm } from './command';
import { describeDependency } from './dependencies';
import { settingsIn, settingsOfJob } from './records';
import { showJob } from './scontrol';
import { numberOf, secondsOf } from './values';
import type { LimitsInTheWay, WaitingLimits } from './waiting-limits';

type Words = Omit<WaitExplanation, 'priority'>;

const SMALLER = 'A shorter time limit or a smaller request often starts sooner.';
const CHANGE = 'Change its time limit or partition, or submit it again with a smaller request.';

/** The first that matches Slurm's reason counts. */
const REASONS: [reason: RegExp, summary: string, advice: string | null, isStuck?: true][] = [
  [/^JobHeldUser/, 'You have held it.', 'Release it when it should start.'],
  [/^JobHeldAdmin/, 'An administrator has held it.', 'Only they can release it.'],
  [
    /launch.fail|JobHoldMaxRequeue|user env retrieval/i,
    'It was held after it failed to start.',
    'Release it to try again.',
  ],
  [
    /^DependencyNeverSatisfied/,
    'A job that it waits for has ended the wrong way.',
    'Cancel it, and submit it again.',
    true,
  ],
  [/^Dependency/, 'It waits for another job.', null],
  [/^Priority/, 'Jobs of higher priority are ahead of it.', SMALLER],
  [/^(Resources|Constraints|No .*topolog)/, 'It is next in line, and waits for nodes to come free.', SMALLER],
  [/^BeginTime/, 'Its start time has not come yet.', null],
  [/^JobArrayTaskLimit/, 'Its array already runs as many tasks as it may at once.', null],
  [/^PartitionTimeLimit/, 'Its time limit is longer than its partition allows.', CHANGE, true],
  [/^PartitionNodeLimit/, 'Its number of nodes is outside what its partition allows or has up.', CHANGE, true],
  [/^(PartitionConfig|BadConstraints)/, 'No node of its partition can give what it asks for.', CHANGE, true],
  [/^Partition(Down|Inactive)/, 'Its partition is switched off for now.', 'Wait, or use another partition.'],
  [
    /Reserved for maintenance/,
    'It would not end before a maintenance begins.',
    'A shorter time limit could let it start before.',
  ],
  [/^(ReqNodeNotAvail|NodeDown|Nodes required)/, 'Nodes that it needs are down, drained or reserved.', null],
  [
    /^Reservation .* (is invalid|was deleted)/,
    'Its reservation no longer exists.',
    'Cancel it, and submit it again.',
    true,
  ],
  [/not in group permitted/, 'Its partition is open only to groups that you are not in.', CHANGE, true],
  [/^Reservation/, 'Its reservation has not begun, or is full.', null],
  [/^Licenses/, 'It waits for a licence.', null],
  [
    /^(Invalid(Account|QOS)|(Account|QOS)NotAllowed)/,
    'Its account or QOS is not allowed there.',
    'Cancel it, and submit it with another.',
    true,
  ],
  [
    /^QOSMin/,
    'It asks for less than its QOS requires.',
    'Cancel it, and submit it with more or under another QOS.',
    true,
  ],
  [
    /^(QOS|Assoc)Max\w*Per(Job|Node)(Limit)?$/,
    'It asks for more than your QOS or account allows one job.',
    CHANGE,
    true,
  ],
  [
    /^(QOS|Assoc)Grp(?!\w*Run)\w*(Minutes|Wall)/,
    'The hours of your account or QOS are used up.',
    'Ask for more, or use another account.',
  ],
  [
    /^(QOS|Assoc|Max)/,
    'You or your group already use as much as is allowed at once.',
    'It starts when other jobs end, unless what it would be given is beyond the limit by itself.',
  ],
];
const PRIORITY_PARTS = {
  age: '%A',
  'fair share': '%F',
  size: '%J',
  partition: '%P',
  QOS: '%Q',
  association: '%B',
  site: '%S',
};

export function explainReason(reason: string | null): Words {
  const unknown = reason === null ? 'The scheduler has not looked at it yet.' : `Slurm gives the reason ${reason}.`;
  const [, summary = unknown, advice = null, isStuck = false] =
    REASONS.find(([pattern]) => pattern.test(reason ?? '')) ?? [];
  return { summary, advice, isStuck };
}

function withLimits(words: Words, { limits, isTooLarge }: LimitsInTheWay): Words {
  const allowed = limits.map((limit) => `${limit.owner} allows ${describeLimit(limit)}`).join(', and ');
  const [first] = limits;
  if (!first) return words;
  // The request does not show what whole nodes or cores add to it, and only a count of jobs is free of that.
  const advice = first.on === 'running job' ? 'It starts when other jobs end.' : words.advice;
  if (!isTooLarge) return { ...words, summary: `${words.summary.replace(/\.$/, '')}: ${allowed}.`, advice };
  const asked = `${describeAmount(first.on, first.excess ?? 0)}${first.per === 'node' ? ' per node' : ''}`;
  return {
    summary: first.most === 0 ? `None can run: ${allowed}.` : `It asks for ${asked}, and ${allowed}.`,
    advice: /time|minute/.test(first.on)
      ? 'Shorten its time limit, or submit it under another account or QOS.'
      : 'Cancel it, and submit it with less, or under another account or QOS.',
    isStuck: true,
  };
}

async function partitionLimitOf(shell: Shell, { partition, reason }: Job): Promise<string | null> {
  if (partition === null || partition.includes(',')) return null;
  const command = { label: 'Reading the partition', script: `scontrol --oneliner show partition ${quote(partition)}` };
  const setting = settingsIn((await runSlurm(shell, command)) ?? '');
  if (reason === 'PartitionTimeLimit') {
    const seconds = secondsOf(setting('MaxTime'));
    return seconds === null ? null : `The partition ${partition} allows ${describeAmount('time', seconds)}.`;
  }
  const [least, most] = [numberOf(setting('MinNodes')) || 1, numberOf(setting('MaxNodes')) ?? setting('TotalNodes')];
  return `The partition ${partition} allows ${least} to ${most} nodes.`;
}

/** The reason's words, with the time, the job or the limit that it is about. */
async function inDetail(shell: Shell, job: Job, limits: WaitingLimits): Promise<Words> {
  const [reason, words] = [job.reason ?? '', explainReason(job.reason)];
  const field = async (name: string): Promise<string> => settingsOfJob((await showJob(shell, job)) ?? [])(name);
  if (reason.startsWith('Dependency'))
    return { ...words, summary: describeDependency(await field('Dependency')) ?? words.summary };
  if (reason === 'BeginTime') {
    const at = numberOf(await field('EligibleTime')) ?? job.predictedStartAt;
    return at === null ? words : { ...words, summary: `It may not start before ${isoSecond(at)}.` };
  }
  if (/^Partition(Time|Node)Limit/.test(reason))
    return { ...words, summary: [words.summary, await partitionLimitOf(shell, job)].filter(Boolean).join(' ') };
  return withLimits(words, await limits.inTheWayOf(job));
}

/** sprio fails where a site orders jobs by age alone, which is no fault. */
export async function explainWait(shell: Shell, job: Job, limits: WaitingLimits): Promise<WaitExplanation> {
  const script = `${PREAMBLE}\nsprio --noheader --jobs=${quote(job.rawId ?? job.arrayId ?? job.id)} --format='${Object.values(PRIORITY_PARTS).join('|')}'`;
  const reply = /^(Priority|Resources)/.test(job.reason ?? '')
    ? await shell.run({ label: 'Reading the priority', script })
    : null;
  const points = reply?.stdout.toString().split('\n')[0]?.split('|').map(Number) ?? [];
  const priority = Object.keys(PRIORITY_PARTS).flatMap((name, index) =>
    points[index] ? { name, points: points[index] } : [],
  );
  const words = await inDetail(shell, job, limits).catch(() => explainReason(job.reason));
  const past = job.restarts === 0 ? '' : `It was ${waitsAfterPreemption(job) ? 'preempted and ' : ''}requeued. `;
  return { ...words, summary: past + words.summary, priority };
}
