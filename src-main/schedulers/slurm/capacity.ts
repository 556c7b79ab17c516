import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { Job } from '../../contract/jobs';
import type { Allowance, Limit, PartitionPolicy, Partitions, Reservation } from '../../contract/nodes';
import { formatBytes, parseMemory, plural } from '../../contract/common';
import { orNote } from '../notes';
import type { Capacity } from '../scheduler';
import { readQos } from './accounting-limits';
import { readAllowance } from './allowance';
import { runSlurm } from './command';
import { settingsIn, type Settings } from './records';
import { FORMAT, parseQueue } from './squeue';
import { expandHostList, numberOf, secondsOf, textOf } from './values';

function termsOf(setting: Settings): string[] {
  const listed = (key: string, words: string): string[] =>
    setting(key) === 'ALL' || !textOf(setting(key)) ? [] : [`${words} ${setting(key).replaceAll(',', ', ')}`];
  const fewest = numberOf(setting('MinNodes')) ?? 0;
  return [
    ...listed('AllowAccounts', 'Only for accounts'),
    ...listed('DenyAccounts', 'Not for accounts'),
    ...listed('AllowGroups', 'Only for groups'),
    ...listed('AllowQos', 'Only with QOS'),
    ...listed('DenyQos', 'Not with QOS'),
    ...(setting('RootOnly') === 'YES' ? ['Only for admins'] : []),
    ...(setting('ReqResv') === 'YES' ? ['Only in a reservation'] : []),
    ...(fewest > 1 ? [`At least ${plural(fewest, 'node')} per job`] : []),
    ...(setting('OverSubscribe') === 'EXCLUSIVE' || /^(NODE|TOPO)$/.test(setting('Exclusive'))
      ? ['Whole nodes only']
      : []),
    ...['CPU', 'Node'].flatMap((per) => {
      const bytes = parseMemory(setting(`DefMemPer${per}`));
      return bytes ? `${formatBytes(bytes)} per ${per.replace('Node', 'node')} by default` : [];
    }),
  ];
}

function partitionFrom(setting: Settings, qos: Allowance['qos']): PartitionPolicy {
  const limit = (on: string, most: number | null, per: Limit['per']): Limit[] => (most ? [{ on, most, per }] : []);
  const maxSeconds = secondsOf(setting('MaxTime'));
  return {
    name: setting('PartitionName'),
    isDefault: setting('Default') === 'YES',
    state: textOf(setting('State').toLowerCase()),
    maxSeconds,
    defaultSeconds: secondsOf(setting('DefaultTime')) ?? maxSeconds,
    limits: [
      ...limit('node', numberOf(setting('MaxNodes')), 'job'),
      ...limit('CPU', numberOf(setting('MaxCPUsPerNode')), 'node'),
      ...limit('memory', parseMemory(setting('MaxMemPerNode')), 'node'),
      ...limit('memory', parseMemory(setting('MaxMemPerCPU')), 'CPU'),
      ...(qos.find(({ name }) => name === setting('QoS'))?.limits ?? []),
    ],
    terms: termsOf(setting),
  };
}

function reservationFrom(setting: Settings): Reservation {
  const listOf = (key: string): string[] => textOf(setting(key))?.split(',') ?? [];
  const name = setting('ReservationName');
  return {
    name,
    startsAt: numberOf(setting('StartTime')) ?? 0,
    endsAt: numberOf(setting('EndTime')),
    nodes: expandHostList(setting('Nodes')),
    // Not every admin sets the flag.
    isMaintenance: listOf('Flags').includes('MAINT') || /maint|downtime|outage/i.test(name),
    holders: ['Users', 'Accounts', 'Groups'].flatMap(listOf),
  };
}

export function slurmCapacity(shell: Shell): Capacity {
  async function show(what: 'partition' | 'reservation'): Promise<Settings[]> {
    const command = { label: `Reading the ${what}s`, script: `scontrol --oneliner show ${what}` };
    const lines = ((await runSlurm(shell, command)) ?? '').split('\n');
    return lines.filter((line) => line.toLowerCase().startsWith(`${what}name=`)).map(settingsIn);
  }

  return {
    async jobsOn(node): Promise<Job[]> {
      const script = `squeue --all --noheader --nodelist=${quote(node)} --Format=${quote(FORMAT)}`;
      return parseQueue((await runSlurm(shell, { label: `Listing the jobs on ${node}`, script })) ?? '');
    },
    async partitions(): Promise<Partitions> {
      const [all, notes] = [await show('partition'), new Array<string>()];
      // Many sites keep a partition's limits in a QOS.
      const qos = all.some((setting) => textOf(setting('QoS')))
        ? await orNote(readQos(shell), 'The limits that a QOS sets for a partition are unknown.', notes)
        : null;
      return { partitions: all.map((setting) => partitionFrom(setting, qos ?? [])), notes };
    },
    reservations: async () => (await show('reservation')).map(reservationFrom),
    allowance: (user) => readAllowance(shell, user),
  };
}
