import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { Job } from '../../contract/jobs';
import type { WaitExplanation } from '../scheduler';
import { PREAMBLE } from './command';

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
  [/^BeginTime/, 'Its start time has not come yet. A requeued job waits about two minutes.', null],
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
    'It starts when other jobs end, unless it is too large by itself.',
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

export function explainReason(reason: string | null): Omit<WaitExplanation, 'priority'> {
  const unknown = reason === null ? 'The scheduler has not looked at it yet.' : `Slurm gives the reason ${reason}.`;
  const [, summary = unknown, advice = null, isStuck = false] =
    REASONS.find(([pattern]) => pattern.test(reason ?? '')) ?? [];
  return { summary, advice, isStuck };
}

/** sprio fails where a site orders jobs by age alone, which is no fault. */
export async function explainWait(shell: Shell, job: Job): Promise<WaitExplanation> {
  const script = `${PREAMBLE}\nsprio --noheader --jobs=${quote(job.rawId ?? job.arrayId ?? job.id)} --format='${Object.values(PRIORITY_PARTS).join('|')}'`;
  const reply = /^(Priority|Resources)/.test(job.reason ?? '')
    ? await shell.run({ label: 'Reading the priority', script })
    : null;
  const points = reply?.stdout.toString().split('\n')[0]?.split('|').map(Number) ?? [];
  const priority = Object.keys(PRIORITY_PARTS).flatMap((name, index) =>
    points[index] ? { name, points: points[index] } : [],
  );
  return { ...explainReason(job.reason), priority };
}
