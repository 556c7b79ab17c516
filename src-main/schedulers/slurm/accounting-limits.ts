import type { Shell } from '../../platform/connection/shell';
import type { Allowance, Limit } from '../../contract/nodes';
import { parseMemory } from '../../contract/common';
import { runSlurm } from './command';
import { rowsOf } from './records';
import { numberOf, secondsOf } from './values';

/** What each of sacctmgr's fields bounds. `tres` is a list of amounts, and `minutes` one of amounts times minutes. */
export type LimitFields = Record<string, [on: string, per: Limit['per']]>;

const PER_JOB: LimitFields = {
  MaxWall: ['time', 'job'],
  MaxTRES: ['tres', 'job'],
  MaxTRESPerNode: ['tres', 'node'],
  MaxTRESMins: ['minutes', 'job'],
};
const together = (per: Limit['per']): LimitFields => ({
  GrpTRES: ['tres', per],
  GrpTRESMins: ['minutes', per],
  GrpJobs: ['running job', per],
  GrpSubmit: ['queued job', per],
});
export const ACCOUNT_LIMITS = together('account');
export const USER_LIMITS: LimitFields = {
  ...PER_JOB,
  MaxJobs: ['running job', 'user'],
  MaxSubmit: ['queued job', 'user'],
  ...together('user'),
};
const QOS_LIMITS: LimitFields = {
  ...PER_JOB,
  MaxTRESPU: ['tres', 'user'],
  MaxJobsPU: ['running job', 'user'],
  MaxSubmitPU: ['queued job', 'user'],
  MaxTRESPA: ['tres', 'account'],
  MaxJobsPA: ['running job', 'account'],
  MaxSubmitPA: ['queued job', 'account'],
  ...together('group'),
};

const NOUNS = new Map([
  ['cpu', 'CPU'],
  ['mem', 'memory'],
  ['billing', 'billing unit'],
  ['gres/gpu', 'GPU'],
]);

function amountsIn(tres: string, inMinutes: boolean): [on: string, most: number | null][] {
  return tres.split(',').map((item) => {
    const [name = '', text = ''] = item.split('=');
    const noun = NOUNS.get(name) ?? name.replace(/^gres\/gpu:(.*)/, '$1 GPU');
    if (inMinutes) return [`${noun === 'memory' ? 'MiB' : noun} minute`, numberOf(text)];
    return [noun, noun === 'memory' ? parseMemory(text) : numberOf(text)];
  });
}

/** `values` are in the order of `fields`. In a relative QOS, amounts of resources are percentages, and are left out. */
export function limitsIn(fields: LimitFields, values: string[], isRelative = false): Limit[] {
  return Object.values(fields).flatMap(([kind, per], index) => {
    const text = values[index] ?? '';
    if (isRelative && (kind === 'tres' || kind === 'minutes')) return [];
    const amounts: ReturnType<typeof amountsIn> =
      kind === 'tres' || kind === 'minutes'
        ? amountsIn(text, kind === 'minutes')
        : [[kind, kind === 'time' ? secondsOf(text) : numberOf(text)]];
    return amounts.flatMap(([on, most]) => (most === null ? [] : { on, most, per }));
  });
}

/** `what` is shell text. */
export async function sacctmgr(shell: Shell, label: string, what: string, fields: string[]): Promise<string[][]> {
  const script = `sacctmgr --noheader --parsable2 show ${what} format=${fields.join()}`;
  return rowsOf((await runSlurm(shell, { label, script })) ?? '');
}

export async function readQos(shell: Shell): Promise<Allowance['qos']> {
  const rows = await sacctmgr(shell, 'Reading the QOS', 'qos', [
    'Name',
    'Priority',
    ...Object.keys(QOS_LIMITS),
    'Flags',
  ]);
  return rows.map(([name = '', priority = '', ...values]) => ({
    name,
    priority: numberOf(priority),
    limits: limitsIn(QOS_LIMITS, values, values.at(-1)?.includes('Relative')),
  }));
}
