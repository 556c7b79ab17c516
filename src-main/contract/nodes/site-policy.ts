import { formatBytes, formatDuration, plural } from '../common';

export interface Limit {
  /** `time` in seconds, `memory` in bytes, or a thing that is counted: `CPU`, `a100 GPU`, `running job`. */
  on: string;
  most: number;
  /** `group` is everyone under it together. */
  per: 'job' | 'node' | 'CPU' | 'user' | 'account' | 'group';
}

export function describeAmount(on: Limit['on'], amount: number): string {
  // Out of a column of times, 30:00 could be hours.
  const time = amount < 3600 ? plural(Math.round(amount / 60), 'minute') : formatDuration(amount);
  return on === 'time' ? time : on === 'memory' ? `${formatBytes(amount)} of memory` : plural(amount, on);
}

export function describeLimit({ on, most, per }: Limit): string {
  return `${describeAmount(on, most)} ${per === 'group' ? 'for all users together' : `per ${per}`}`;
}

export interface PartitionPolicy {
  name: string;
  isDefault: boolean;
  /** The scheduler's own word, where users can read it. */
  state: string | null;
  maxSeconds: number | null;
  defaultSeconds: number | null;
  limits: Limit[];
  /** Who may use it, and on what terms. */
  terms: string[];
}

/** `notes` say what could not be learned, or does not exist there. */
export interface Partitions {
  partitions: PartitionPolicy[];
  notes: string[];
}

export interface Reservation {
  name: string;
  startsAt: number;
  endsAt: number | null;
  nodes: string[];
  isMaintenance: boolean;
  /** The users, accounts or groups that it is for. */
  holders: string[];
}

export interface AccountUsage {
  name: string;
  isDefault: boolean;
  /** Set where these terms hold in one partition only. */
  partition: string | null;
  qos: string[];
  defaultQos: string | null;
  limits: Limit[];
  /** From 0 to 1; the higher, the sooner the user's jobs start. */
  fairShare: number | null;
  /** The user's part of the shares and of recent use, from 0 to 1, as the scheduler weighs them against each other. */
  share: number | null;
  usage: number | null;
  /** The opposite of fair share: the lower, the sooner. */
  karma: number | null;
  /** Core seconds in the last 30 days. */
  usedSeconds: number | null;
}

/** What the user may use. */
export interface Allowance {
  accounts: AccountUsage[];
  qos: { name: string; priority: number | null; limits: Limit[] }[];
  notes: string[];
}
