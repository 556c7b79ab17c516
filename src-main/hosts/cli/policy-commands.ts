import { clusterCommand } from './command';
import type { Command } from 'commander';
import { currentValue, formatDuration, isoMinute } from '../../contract/common';
import { describeLimit, type Limit } from '../../contract/nodes';
import { note, print, printTable, shortList } from './output';
import { withSession, type Session } from './session';

const spanOf = (seconds: number | null): string | null => (seconds === null ? null : formatDuration(seconds));
const instantOf = (at: number | null): string | null => (at === null ? null : isoMinute(at));
const limitsOf = (limits: Limit[], terms: string[] = []): string => [...limits.map(describeLimit), ...terms].join('; ');
const marked = ({ name, isDefault }: { name: string; isDefault: boolean }): string => name + (isDefault ? '*' : '');

async function listPartitions(session: Session, cluster: string): Promise<void> {
  const { partitions, notes } = currentValue(await session.api.readPartitions({ cluster }));
  const rows = partitions.map((one) => [
    marked(one),
    one.state,
    spanOf(one.maxSeconds),
    spanOf(one.defaultSeconds),
    limitsOf(one.limits, one.terms),
  ]);
  session.show(partitions, () => printTable(['NAME', 'STATE', 'MAX TIME', 'DEFAULT TIME', 'LIMITS'], rows));
  for (const text of notes) note(text);
}

async function listReservations(session: Session, cluster: string): Promise<void> {
  const reservations = currentValue(await session.api.readReservations({ cluster }));
  const rows = reservations.map((one) => [
    one.name,
    one.isMaintenance ? 'maintenance' : 'reservation',
    instantOf(one.startsAt),
    instantOf(one.endsAt),
    shortList(one.nodes),
    shortList(one.holders),
  ]);
  session.show(reservations, () => printTable(['NAME', 'KIND', 'START', 'END', 'NODES', 'FOR'], rows));
}

async function listLimits(session: Session, cluster: string): Promise<void> {
  const allowance = currentValue(await session.api.readAllowance({ cluster }));
  session.show(allowance, () => {
    printTable(
      ['ACCOUNT', 'PARTITION', 'FAIR SHARE', 'QOS', 'LIMITS'],
      allowance.accounts.map((one) => [
        marked(one),
        one.partition,
        one.karma === null ? one.fairShare : `karma ${one.karma}`,
        one.qos.map((name) => marked({ name, isDefault: name === one.defaultQos })).join(),
        limitsOf(one.limits),
      ]),
    );
    if (allowance.qos.length === 0) return;
    print('');
    printTable(
      ['QOS', 'PRIORITY', 'LIMITS'],
      allowance.qos.map(({ name, priority, limits }) => [name, priority, limitsOf(limits)]),
    );
  });
  for (const text of allowance.notes) note(text);
}

export function addPolicyCommands(program: Command): void {
  const add = (name: string, description: string, list: (session: Session, cluster: string) => Promise<void>) =>
    clusterCommand(program, name, description).action(({ cluster }: { cluster: string }) =>
      withSession(program, async (session) => list(session, await session.connect(cluster))),
    );
  add('partitions', 'list the partitions or queues, with their limits', listPartitions);
  add('reservations', 'list reservations and coming maintenance', listReservations);
  add('limits', 'show your accounts, QOS limits and fair share', listLimits);
}
