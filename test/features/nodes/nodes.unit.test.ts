import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Readings } from '../../../src-main/features/nodes/readings';
import { describeLimit, fitOf, freeResourcesIn } from '../../../src-main/contract/nodes';
import { usageIn } from '../../../src-main/schedulers/oar/capacity';
import { nodesOf } from '../../../src-main/schedulers/oar/oarnodes';
import { conditionOf, parseNodes } from '../../../src-main/schedulers/slurm/nodes';
import { Slurm } from '../../../src-main/schedulers/slurm/slurm';
import { expandHostList, readTres } from '../../../src-main/schedulers/slurm/values';
import { groupNodes, tileFor, TileGrid } from '../../../src-renderer/screens/nodes/map-layout';
import { filterNodes, NO_FILTER, requestIn } from '../../../src-renderer/screens/nodes/node-filter';
import { problemOf } from '../../support/fixtures';
import { sinfoLine } from '../../support/many-nodes';
import { ROOT } from '../../support/paths';

const GIB = 1024 ** 3;
const nodesIn = (...rows: Parameters<typeof sinfoLine>[0][]) =>
  parseNodes(rows.map((row, index) => sinfoLine({ name: `n${index}`, ...row })).join(''));

/** A Slurm that answers a command with the reply whose key occurs in it, and refuses any other. */
function slurmWith(replies: Record<string, string>, version = '25.11.0') {
  const scripts: string[] = [];
  const run = async ({ script }) => {
    scripts.push(script);
    const reply = Object.entries(replies).find(([key]) => script.includes(key))?.[1];
    return { stdout: Buffer.from(reply ?? ''), stderr: 'Access denied', exitCode: Number(reply === undefined) };
  };
  return Object.assign(new Slurm({ run }, `slurm ${version}`), { scripts });
}

describe("Slurm's nodes", () => {
  test.each([
    ['up', 'idle mixed allocated allocated+ completing planned mixed- idle@ IDLE+CLOUD mixed+reboot_requested'],
    ['asleep', 'idle~ allocated# idle! idle% idle+cloud+powered_down powering_up'],
    ['reserved', 'reserved mixed+reserved blocked'],
    ['draining', 'drained draining drng IDLE+DRAIN drained~ draining@ failing'],
    ['maintenance', 'maint mixed$ idle+maintenance+reserved reboot^ idle^'],
    ['down', 'down down~ idle* drained* fail inval future idle+not_responding'],
    ['unknown', 'unknown hibernating'],
  ])('are %s when %s', (condition, states) => {
    expect(states.split(' ').filter((state) => conditionOf(state) !== condition)).toEqual([]);
  });

  test('have free CPUs only where they take jobs', () => {
    const nodes = nodesIn({ state: 'IDLE' }, { state: 'IDLE+DRAIN' }, { state: 'idle*' });
    expect(freeResourcesIn(nodes).cpus).toEqual({ free: 4, closed: 8, total: 12 });
  });

  test.each([
    ['gpu:t4:2(S:0),gpu:l40:3(S:1)', 'gpu:t4:0(IDX:N/A),gpu:l40:2(IDX:2,4)', ['t4', 2, 0, 'l40', 3, 2]],
    ['gpu:4,mps:400', 'gpu:(null):3(IDX:0-1,3),mps:0', [null, 4, 3]],
    ['gpu:a100:2(S:0),gpu:a100:2(S:1)', 'gpu:1', ['a100', 4, 1]],
  ])('with %s count GPUs by model', (gres, gresUsed, expected) => {
    expect(nodesIn({ gres, gresUsed })[0].gpus.flatMap(Object.values)).toEqual(expected);
  });

  test('are listed once, past a notice, with what is not known as null', () => {
    const row = { state: 'down*', memory: 1, load: 'N/A', reason: 'a|b', reasonAt: 99 };
    expect(parseNodes(`Quota 91\n${sinfoLine(row)}${sinfoLine({ ...row, partition: 'low' })}`)).toMatchObject([
      { memory: null, load: null, reason: 'a|b', reasonAt: 99, properties: { partitions: ['main', 'low'] } },
    ]);
  });

  test('are asked for only in fields that the version has, and another format is an error', async () => {
    for (const [version, isComplete] of [['20.11.8', false] as const, ['21.08.0', true] as const]) {
      const slurm = slurmWith({ sinfo: 'n1 idle\n' }, version);
      expect((await problemOf(slurm.nodes())).message).toContain('not in the format');
      expect(slurm.scripts[0].includes('StateComplete')).toBe(isComplete);
    }
  });
});

// Output of other people's clusters, which is not ours to ship. Its values are put into the fields that Jobdeck asks for.
const SAMPLES = `${ROOT}../shared/samples/slurm-text`;
describe.runIf(existsSync(SAMPLES))('the nodes of real sites', () => {
  const linesOf = (name: string) => readFileSync(`${SAMPLES}/${name}`, 'utf8').trim().split('\n');

  test('in compound states', () => {
    const rows = linesOf('sinfo-node-states.txt').map((line) => line.split('|'));
    const nodes = nodesIn(...rows.flatMap(([list, state]) => expandHostList(list).map((name) => ({ name, state }))));
    expect(nodes).toHaveLength(42);
    expect(nodes.filter((node) => !node.available).map(({ name, condition }) => `${name} ${condition}`)).toEqual([
      ...['gpu-2 draining', 'gpu-4 draining', 'gpu-14 draining', 'gpu-7 reserved'],
    ]);
  });

  test('on 20.11', () => {
    const [header, ...rows] = linesOf('sinfo-all.txt').map((line) => line.split('|').map((cell) => cell.trim()));
    const columns = {
      name: 'NODELIST',
      state: 'STATE',
      cpus: 'CPUS(A/I/O/T)',
      gres: 'GRES',
      reason: 'REASON',
      load: 'CPU_LOAD',
    };
    const fieldsOf = (row: string[]) =>
      Object.fromEntries(Object.entries(columns).map(([field, title]) => [field, row[header.lastIndexOf(title)]]));
    expect(nodesIn(...rows.map(fieldsOf))).toMatchObject([
      { condition: 'down', reason: 'replace', cpus: { total: 80, used: 0 }, load: null },
      { condition: 'up', reason: null, cpus: { used: 80 }, load: 12.28, gpus: [{ model: 'gen', total: 8 }] },
      { gpus: [{ total: 2 }] },
    ]);
  });

  test('whose TRES name each GPU twice', () => {
    const rows = linesOf('scontrol-nodes.txt').map((line) => {
      const { cpus, memoryBytes, gpus, gpuModels } = readTres(line.split('CfgTRES=')[1]);
      return { cpus: `0/${cpus}/0/${cpus}`, memory: memoryBytes! / 1024 ** 2, gres: `gpu:${gpuModels[0]}:${gpus}` };
    });
    const nodes = nodesIn(...rows);
    expect(freeResourcesIn(nodes).gpus).toMatchObject([
      { model: 'a100', free: 24 },
      { model: 'v100', free: 34 },
    ]);
    expect(nodes.filter((node) => fitOf(node, { memory: 1024 * GIB }) === 'now')).toHaveLength(4);
    expect(groupNodes(nodes, 'CPU')[0].title).toBe('4 × a100 · 64 CPUs · 502 GiB');
  });
});

describe("Slurm's terms", () => {
  const config = (storage = 'slurmdbd') =>
    `AccountingStorageType = accounting_storage/${storage}\nAccountingStorageEnforce = limits\nClusterName = here\nPriorityType = priority/multifactor\n`;

  test("of a partition include its QOS's limits", async () => {
    const { partitions } = await slurmWith({
      'show partition':
        'PartitionName=gpu AllowAccounts=a,b QoS=p MaxNodes=2 MaxTime=UNLIMITED MaxMemPerCPU=4096 State=DOWN\n',
      'show qos': 'p|0|||||cpu=64,gres/gpu:a100=2||||||||||\n',
    }).capacity.partitions();
    expect(partitions).toMatchObject([{ state: 'down', maxSeconds: null, terms: ['Only for accounts a, b'] }]);
    expect(partitions[0].limits.map(describeLimit).join('; ')).toBe(
      '2 nodes per job; 4 GiB of memory per CPU; 64 CPUs per user; 2 a100 GPUs per user',
    );
  });

  test('of a reservation survive spaces and a comment', async () => {
    const line =
      'ReservationName=my class StartTime=5 EndTime=9 Nodes=r[08-09] Flags= Users=(null) Accounts=x Comment=a Flags=MAINT';
    expect(await slurmWith({ 'show reservation': line }).capacity.reservations()).toEqual([
      { name: 'my class', startsAt: 5, endsAt: 9, nodes: ['r08', 'r09'], isMaintenance: false, holders: ['x'] },
    ]);
  });

  test("leave out other clusters' accounts, and add the limits of a whole account", async () => {
    const { accounts, notes } = await slurmWith({
      'show config': config(),
      'show user': 'a|here|a||normal|normal|01:00:00\na|there|b||normal|\n',
      'show assoc': 'a|other||cpu=1\na|||cpu=6000\n',
      'show qos': 'normal|1\n',
    }).capacity.allowance('me');
    expect(accounts).toMatchObject([{ name: 'a', isDefault: true, fairShare: null }]);
    expect(accounts[0].limits.map(describeLimit)).toEqual(['1:00:00 per job', '6,000 CPU minutes per account']);
    expect(notes).toEqual([expect.stringMatching(/^Your fair share is unknown.*Access denied/)]);
  });

  test('say what a site hides or lacks', async () => {
    const hiding = slurmWith({ 'show config': config(), sshare: ' a||0.250000|0.500000|0.125000\n' });
    expect(await hiding.capacity.allowance('me')).toMatchObject({
      accounts: [{ name: 'a', fairShare: 0.125 }],
      notes: [expect.stringContaining('each QOS are unknown'), expect.stringContaining('accounts are unknown')],
    });
    const lacking = slurmWith({ 'show config': config('none') });
    expect((await lacking.capacity.allowance('me')).notes).toEqual([expect.stringContaining('no accounting database')]);
    expect(lacking.scripts).toHaveLength(1);
  });
});

describe('on OAR', () => {
  const host = (...cores: object[]) =>
    nodesOf(cores.map((core) => new Map(Object.entries({ network_address: 'a', state: 'Alive', ...core }))))[0];

  test('a core that is out of service is not free', () => {
    expect(host({ mem: '192' }, { state: 'Suspected' }, { drain: 'YES' }, { jobs: '7' })).toMatchObject({
      condition: 'up',
      cpus: { total: 2, used: 1 },
      memory: { total: 192 * GIB, used: null },
    });
    expect(host({ state: 'Absent', available_upto: '2147483646' })).toMatchObject({
      condition: 'asleep',
      available: true,
    });
    expect(host({ state: 'Dead' })).toMatchObject({ condition: 'down', available: false });
  });

  test('use is read by project', () => {
    const summary =
      'Used consumption: 9\nBy project consumption:\n  a b:\n    Asked :   99 ( 1m)\n    Used :    9 ( 9s)\n';
    expect(usageIn(summary)).toEqual([['a b', 9]]);
  });
});

describe('the filter', () => {
  const nodes = nodesIn(
    { name: 'idle', features: 'avx,ib' },
    { name: 'busy', cpus: '3/1/0/4', features: 'avx512', partition: 'low' },
    { name: 'no-memory', cpus: '1/3/0/4', memoryUsed: 8000 },
    { name: 'gpu', memory: 64_000, gres: 'gpu:t4:2,gpu:l40:3', gresUsed: 'gpu:t4:2,gpu:l40:1' },
    { name: 'drained', state: 'drained', reason: 'Bad DIMM' },
  );
  const reservation = { name: 'r', nodes: ['busy'], startsAt: 0, endsAt: null, isMaintenance: false, holders: [] };

  test.each([
    [{ text: 'dimm' }, 'drained'],
    [{ partition: 'low' }, 'busy'],
    [{ feature: 'features=avx' }, 'idle'],
    [{ reservation: 'r' }, 'busy'],
    [{ cpus: '2' }, 'idle:now busy:when-empty no-memory:when-empty gpu:now'],
    [{ cpus: '2', onlyNow: true }, 'idle:now gpu:now'],
    [{ cpus: '5' }, ''],
    [{ memory: '32G' }, 'gpu:now'],
    [{ gpus: '2' }, 'gpu:now'],
    [{ gpuModel: 't4' }, 'gpu:when-empty'],
    [{ gpuModel: 't4', gpus: '3' }, ''],
  ])('%o leaves "%s"', (filter, expected) => {
    const { nodes: left, fits } = filterNodes(nodes, { ...NO_FILTER, ...filter }, [reservation]);
    expect(left.map((node) => node.name + (fits ? `:${fits.get(node)}` : '')).join(' ')).toBe(expected);
  });

  test('names the fields that it cannot read', () => {
    expect(requestIn({ ...NO_FILTER, cpus: '-1', memory: 'lots' })).toEqual({
      request: null,
      invalid: ['cpus', 'memory'],
    });
  });
});

test.each([4, 200, 5000])('each of %i tiles is found where it is drawn', (count) => {
  const grid = new TileGrid(tileFor(count, 3), count, 777);
  const indices = Array.from({ length: count }, (_, index) => index);
  const corners = indices.map((index) => grid.cornerOf(index));
  expect(corners.map(({ x, y }) => grid.indexAt(x + grid.tile.width - 1, y + 1))).toEqual(indices);
  expect(grid.width).toBeLessThanOrEqual(777);
});

test('a reading is shared, kept for its lifetime, and outlasts a failure', async () => {
  vi.useFakeTimers({ now: 1_000_000 });
  onTestFinished(() => void vi.useRealTimers());
  const read = vi.fn().mockResolvedValueOnce('old').mockRejectedValueOnce(new Error('down')).mockResolvedValue('new');
  const readings = new Readings(read);
  await Promise.all([readings.get(60), readings.get(0)]);
  vi.advanceTimersByTime(59_000);
  expect(await readings.get(60)).toEqual({ value: 'old', updatedAt: 1000, problem: null });
  vi.advanceTimersByTime(1000);
  expect(await readings.get(60)).toMatchObject({ value: 'old', updatedAt: 1000, problem: { message: 'down' } });
  expect(await readings.get(600)).toEqual({ value: 'new', updatedAt: 1060, problem: null });
});
