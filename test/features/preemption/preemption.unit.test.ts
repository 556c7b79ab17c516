import { afterEach, describe, expect, test, vi } from 'vitest';
import { ClusterClock } from '../../../src-main/features/clusters/cluster-clock';
import { makeJob } from '../../../src-main/contract/jobs';
import { canPreempt, describeRisk, graceLeft, riskOf } from '../../../src-main/contract/preemption';
import { parseDefinition } from '../../../src-main/features/sweeps/plan/definition';
import { sharesOf } from '../../../src-main/features/preemption/attempts';
import { candidatesOf } from '../../../src-main/features/preemption/candidates';
import { likelyPreemptors } from '../../../src-main/features/preemption/preemptors';
import { EarlierAttempts } from '../../../src-main/schedulers/slurm/earlier-attempts';
import { parsePolicy, readPolicy } from '../../../src-main/schedulers/slurm/preemption';
import { graphOf } from '../../../src-renderer/screens/preemption/policy-graph';
import { graceNews, requeueNews } from '../../../src-renderer/state/news';
import { plan } from '../../support/planning';

const PARTITIONS = [
  'PartitionName=owners GraceTime=0 Nodes=n[1-2] PriorityTier=9 PreemptMode=OFF QoS=N/A',
  'PartitionName=guests GraceTime=120 Nodes=n[1-4] PriorityTier=5 PreemptMode=REQUEUE QoS=brief',
  'PartitionName=spare GraceTime=0 Nodes=n[1-4] PriorityTier=1 PreemptMode=CANCEL QoS=N/A',
  'PartitionName=gang GraceTime=60 Nodes=n1 PriorityTier=1 PreemptMode=GANG,SUSPEND QoS=N/A',
  'PartitionName=island GraceTime=0 Nodes=far PriorityTier=1 PreemptMode=REQUEUE QoS=N/A',
].join('\n');
const QOS = [
  ['normal', 'standby', 'cluster', '00:00:00', '', ''],
  ['standby', '', 'cluster', '00:05:00', '01:00:00', ''],
  ['brief', '', 'cancel,within', '00:00:00', '00:00:30', ''],
  ['first', '', 'cluster', '00:00:00', '00:00:00', 'OverPartQOS'],
];
const configOf = (type: string, more = '') =>
  `${more}\nPreemptType             = ${type}\nPreemptMode             = REQUEUE\nPreemptExemptTime       = 00:10:00\n`;
const policyOf = (type: string, more = '') =>
  parsePolicy({ config: configOf(type, more), partitions: PARTITIONS, qos: QOS });
const [byTier, byQos] = [policyOf('preempt/partition_prio'), policyOf('preempt/qos')];
const job = (partition: string, fields = {}) =>
  makeJob({ id: '1', name: 'j', state: 'running', partition, qos: 'normal', elapsedSeconds: 9999, ...fields });
const waiting = (partition: string, fields = {}) => job(partition, { state: 'pending', ...fields });

describe('the risk', () => {
  test.each([
    ['guests', {}, { mode: 'requeue', graceSeconds: 120, exemptSeconds: 30, preemptedBy: ['owners'] }],
    ['guests', { qos: 'first' }, { exemptSeconds: 0 }],
    ['guests', { mayRequeue: false }, { mode: 'cancel' }],
    ['guests', { nodes: ['n3'] }, { preemptible: false }],
    ['spare', { nodes: ['n3'] }, { mode: 'cancel', graceSeconds: 0, exemptSeconds: 600, preemptedBy: ['guests'] }],
    ['spare', { qos: 'standby' }, { exemptSeconds: 3600 }],
    ['gang', {}, { mode: 'suspend', graceSeconds: 0, exemptSeconds: 0 }],
    ['island', {}, { preemptible: false, mode: 'off' }],
    ['owners,spare', {}, { mode: 'cancel' }],
    ['hidden', {}, { preemptible: null, mode: null }],
  ])('by tier, in %s with %j', (partition, fields, risk) => {
    expect(riskOf(byTier, job(partition, fields))).toMatchObject(risk);
  });

  test('by QOS, the grace is that of the QOS and not of the partition', () => {
    expect(riskOf(byQos, job('guests'))).toMatchObject({ preemptible: false });
    expect(riskOf(byQos, job('owners', { qos: 'standby' }))).toMatchObject({ mode: 'requeue', graceSeconds: 300 });
    expect(riskOf(byQos, job('owners', { qos: 'brief' }))).toMatchObject({ mode: 'cancel', preemptedBy: ['brief'] });
  });

  test('a site that does not requeue by default cancels', () => {
    const policy = policyOf('preempt/partition_prio', 'JobRequeue              = 0');
    expect([null, true].map((mayRequeue) => riskOf(policy, job('guests', { mayRequeue })).mode)).toEqual([
      'cancel',
      'requeue',
    ]);
  });

  test.each(['preempt/none', '(null)'])('with %s it is off', (type) => {
    expect(policyOf(type)).toMatchObject({ enabled: false, classes: Array(5).fill({ preemptible: false }) });
  });

  test('a database that is hidden leaves it unknown, with the cause', async () => {
    const config = configOf('preempt/qos', 'AccountingStorageType = accounting_storage/slurmdbd\nPrivateData = jobs');
    const run = async ({ script }) =>
      script.includes('sacctmgr')
        ? { stdout: Buffer.alloc(0), stderr: 'Access denied', exitCode: 1 }
        : { stdout: Buffer.from(config + PARTITIONS), stderr: '', exitCode: 0 };
    const policy = await readPolicy({ run });
    expect(policy.notes).toEqual([
      expect.stringContaining('Access denied'),
      expect.stringContaining("other users' jobs"),
    ]);
    expect(describeRisk(riskOf(policy, job('guests')), policy.kind)).toContain('unknown');
  });

  test('with no grace, the words advise periodic checkpoints', () => {
    expect(describeRisk(riskOf(byTier, job('spare')), 'partition')).toBe(
      'It can be preempted by jobs of the partition guests or owners, after running for 10 min. It is then cancelled. There will be no warning, so save checkpoints periodically.',
    );
  });
});

test.each([
  [byTier, waiting('owners'), job('guests', { nodes: ['n1'] }), 'allowed'],
  [byTier, waiting('owners'), job('guests', { nodes: ['n4'] }), 'nodes'],
  [byTier, waiting('spare'), job('guests'), 'rank'],
  [byTier, waiting('guests'), job('owners'), 'safe'],
  [byTier, waiting('guests'), job('spare', { elapsedSeconds: 599 }), 'exempt'],
  [byTier, waiting('hidden'), job('spare'), 'unknown'],
  [byQos, waiting('spare'), job('owners', { qos: 'standby', nodes: ['n1'] }), 'allowed'],
  [byQos, waiting('island'), job('owners', { qos: 'standby', nodes: ['n1'] }), 'nodes'],
])('pair %# is judged', (policy, preemptor, victim, why) => {
  expect(canPreempt(policy, preemptor, victim).why).toBe(why);
});

test('only a job that can start is a threat, and an array is one', () => {
  const mine = job('guests', { nodes: ['n1'] });
  const queued = [
    ...['2_0', '2_1'].map((id) => waiting('owners', { id, arrayId: '2' })),
    waiting('owners', { id: '3', state: 'held' }),
    waiting('owners', { id: '4', isStuck: true }),
    waiting('spare', { id: '5' }),
  ];
  expect(candidatesOf(byTier, [mine], [mine, ...queued])).toMatchObject({
    threats: [{ id: '2', tasks: 2 }],
    victims: [],
  });
});

test('the picture has a row per rank, and leaves out what is not involved', () => {
  const { boxes, arrows, apart } = graphOf(byTier.classes);
  expect(Object.fromEntries(boxes.map(({ names, depth }) => [names, depth]))).toEqual({
    owners: 0,
    guests: 1,
    spare: 2,
    gang: 2,
  });
  expect([arrows.length, apart]).toEqual([5, ['island']]);
});

describe('the countdown', () => {
  afterEach(() => void vi.useRealTimers());

  test("goes by the cluster's clock, and does not restart when that is read again", async () => {
    vi.useFakeTimers({ now: 5_000_000_000, toFake: ['Date'] });
    const clock = new ClusterClock({
      run: async () => ({ stdout: Buffer.from(`${Math.floor(Date.now() / 1000) - 3600}\n`), stderr: '', exitCode: 0 }),
    });
    const warned = job('guests', { grace: { since: 4_996_390, deadline: 4_996_510 } });
    expect(graceLeft(null, warned, await clock.read())).toBe(110);
    vi.advanceTimersByTime(30_000);
    expect([graceLeft(null, warned, clock.now()!), graceLeft(null, warned, await clock.read())]).toEqual([80, 80]);
    expect(graceNews([warned], () => 80)).toEqual(['j (1) is being preempted: 1:20 left']);
  });
});

test('a share counts jobs, and takes a requeue that the wrapper made for a preemption', () => {
  const ran = (id: string, state: string, fields = {}) =>
    job('guests', { id, state, startedAt: 500, elapsedSeconds: 50, ...fields });
  const requeued = { earlierAttempts: [{ state: 'pending', startedAt: 100, elapsedSeconds: 30, nodes: [] }] };
  const jobs = [
    ran('1', 'preempted'),
    ran('2', 'completed', requeued),
    ran('3', 'completed', requeued),
    waiting('guests'),
  ];
  expect(
    sharesOf(
      jobs.map((one, index) => ({ ...one, id: String(index + 1) })),
      ({ id }) => (id === '2' ? { preempted: [101] } : undefined),
    ),
  ).toEqual([{ name: 'guests', jobs: 3, preempted: 2, lostSeconds: 80 }]);
});

test('onPreempt has defaults, reads the same twice, and respects --no-requeue', () => {
  const read = (onPreempt: unknown) => parseDefinition({ name: 'a', script: 'b', onPreempt });
  expect(read('true').onPreempt).toEqual({ signal: 'USR1', requeue: true, maxAttempts: 20, warnSeconds: 60 });
  expect(parseDefinition(read({ signal: 'sigterm' })).onPreempt).toMatchObject({ signal: 'TERM' });
  expect(read('no').onPreempt).toBeUndefined();
  expect(plan({ onPreempt: true }).batches[0].options).toEqual(['--requeue']);
  expect(plan({ onPreempt: true, script: '#SBATCH --no-requeue\ntrue' })).toMatchObject({
    batches: [{ options: ['--no-requeue'] }],
    warnings: [expect.stringContaining('does not come back')],
  });
});

test('the likely preemptor had waited, outranks the victim, and was the first to start on its node', () => {
  const other = (id: string, fields = {}, partition = 'owners') =>
    job(partition, { id, nodes: ['n1'], submittedAt: 900, startedAt: 1005, ...fields });
  const others = [
    other('2', { startedAt: 950 }),
    other('3', { submittedAt: 1002 }),
    other('4', { nodes: ['n2'] }),
    other('5', {}, 'spare'),
    other('6', { startedAt: 1100 }),
    ...['7_0', '7_1'].map((id) => other(id, { arrayId: '7' })),
  ];
  const named = (at: number) => likelyPreemptors(byTier, job('guests', { nodes: ['n1'] }), at, others);
  expect(named(1000)).toMatchObject([{ id: '7_0' }]);
  expect(named(5000)).toEqual([]);
});

describe('a requeue between two polls', () => {
  afterEach(() => void vi.useRealTimers());
  const back = waiting('guests', { restarts: 1, attempts: 1 });
  const stopped = job('guests', { state: 'preempted', startedAt: 100, endedAt: 200 });

  async function pollTenTimes(answers: (object[] | null)[]) {
    vi.useFakeTimers({ toFake: ['Date'] });
    const read = vi.fn(async () => answers.shift() ?? null);
    const earlier = new EarlierAttempts(read);
    const news: string[] = [];
    for (let poll = 0, before = job('guests'); poll < 10; poll++) {
      const [seen] = await earlier.addTo([back], true);
      news.push(...requeueNews([seen], () => before));
      before = seen;
      vi.advanceTimersByTime(60_000);
    }
    return { news, asked: read.mock.calls.length };
  }

  test('is told once as a preemption, when accounting has caught up', async () => {
    expect(await pollTenTimes([[job('guests', { startedAt: 100 })], [stopped]])).toEqual({
      news: ['j (1) was preempted and requeued'],
      asked: 2,
    });
  });

  test('is no preemption if it was asked for, or if there is no record', async () => {
    expect(await pollTenTimes([[{ ...stopped, state: 'pending' }]])).toEqual({ news: [], asked: 1 });
    expect(await pollTenTimes([])).toEqual({ news: [], asked: 4 });
  });

  test('is told where it gives a new id', () => {
    const successor = waiting('guests', { id: '2', resubmitOf: '1' });
    expect(requeueNews([stopped, successor], () => job('guests'))).toEqual(['j (1) was preempted and requeued']);
  });
});
