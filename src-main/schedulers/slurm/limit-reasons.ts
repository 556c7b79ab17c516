import type { Limit } from '../../contract/nodes';

/** The limit that a reason such as `AssocGrpCpuLimit` or `QOSMaxGRESPerUser` stands for. */
export interface NamedLimit {
  source: 'association' | 'qos';
  /** As sacctmgr calls it. */
  field: string;
  /** As in `LimitFields`. */
  kind: string;
  per: Limit['per'];
  /** Picks it from the field's list of amounts. */
  resource: RegExp;
  /** Whether it bounds what was used in the past, which comes free only with time. */
  isBudget: boolean;
}

const RESOURCES: [inReason: RegExp, inLimit: RegExp][] = [
  [/^cpu/i, /^CPU/],
  [/^Mem/, /^(memory|MiB)/],
  [/^Node/, /^node/],
  [/^GRES/, /GPU|^gres/],
  [/^Billing/, /^billing/],
  [/^License/, /^license/],
  [/^(Jobs|Wall)/, /./],
];

function fieldOf(rest: string, isGroup: boolean, isQos: boolean): [field: string, kind: string, per: Limit['per']] {
  const [start, all] = isGroup ? (['Grp', 'group'] as const) : (['Max', 'job'] as const);
  const [end, per] = /PerAcc/.test(rest)
    ? (['PA', 'account'] as const)
    : rest.includes('PerUser')
      ? (['PU', 'user'] as const)
      : rest.includes('PerNode')
        ? (['PerNode', 'node'] as const)
        : (['', all] as const);
  if (rest.startsWith('Jobs')) return [`${start}Jobs${isQos ? end : ''}`, 'running job', per === 'job' ? 'user' : per];
  if (rest.startsWith('Wall')) return [`${start}Wall`, 'time', per];
  if (rest.includes('RunMin')) return [`${start}TRESRunMins${end}`, 'minutes', per];
  return rest.includes('Minutes') ? [`${start}TRESMins`, 'minutes', per] : [`${start}TRES${end}`, 'tres', per];
}

export function limitNamedBy(reason: string | null): NamedLimit | null {
  const [, owner, bound, rest = ''] = /^(Assoc|QOS|(?=\w+Per(?:Acc|User)))(Grp|Max)(\w+)$/.exec(reason ?? '') ?? [];
  const [, resource] = RESOURCES.find(([pattern]) => pattern.test(rest)) ?? [];
  if (!resource) return null;
  const [field, kind, per] = fieldOf(rest, bound === 'Grp', owner !== 'Assoc');
  const isBudget = field === 'GrpTRESMins' || field === 'GrpWall';
  return { source: owner === 'Assoc' ? 'association' : 'qos', field, kind, per, resource, isBudget };
}
