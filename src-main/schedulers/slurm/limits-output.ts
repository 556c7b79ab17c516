import { parseMemory } from '../../contract/common';
import type { NodeSize } from './demand';
import type { Caps, Limits, PartitionLimits } from './limits';
import { rowsOf, settingOf, settingsIn } from './records';
import { gpusInGres, numberOf, secondsOf, textOf } from './values';

export type SiteOutput = Record<'nodes' | 'partitions' | 'associations' | 'defaultAccount' | 'qos' | 'config', string>;

export const ASSOCIATION_FIELDS = 'Account,QOS,Partition,DefaultQOS,MaxWall,MaxSubmit,MaxTRES,GrpTRES';
export const QOS_FIELDS = 'Name,Flags,MaxWall,MaxSubmitPU,MaxTRES,MaxTRESPU,GrpTRES';

const TRES_AMOUNTS = new Map<string, keyof Caps>([
  ['cpu', 'cpus'],
  ['node', 'nodes'],
  ['gres/gpu', 'gpus'],
  ['mem', 'memory'],
]);

/** What all of a user's jobs together may hold bounds a single job too. */
function capsOf([wall = '', queued = '', ...tres]: string[]): Caps {
  const caps: Caps = { seconds: secondsOf(wall) ?? undefined, queued: numberOf(queued) ?? undefined };
  for (const [name = '', text = ''] of tres.flatMap((list) => list.split(',')).map((item) => item.split('='))) {
    const amount = TRES_AMOUNTS.get(name);
    const most = amount === 'memory' ? parseMemory(text) : numberOf(text);
    if (amount && most !== null) caps[amount] = Math.min(most, caps[amount] ?? Infinity);
  }
  return caps;
}

function partitionsIn(output: SiteOutput): PartitionLimits[] {
  const lines = output.partitions.split('\n').map(settingsIn);
  const settings = new Map(lines.map((setting) => [setting('PartitionName'), setting]));
  const partitions = new Map<string, PartitionLimits>();
  for (const [, marked = '', limit = '', gres = '', , cpus = '', memory = ''] of rowsOf(output.nodes)) {
    const name = marked.replace(/\*$/, '');
    const setting = (key: string): string => settings.get(name)?.(key) ?? '';
    const names = (key: string): string[] | null =>
      ['', 'ALL'].includes(setting(key)) ? null : setting(key).split(',');
    const partition = partitions.get(name) ?? {
      name,
      isDefault: marked !== name,
      state: setting('State') || 'UP',
      caps: { seconds: secondsOf(limit) ?? undefined, nodes: numberOf(setting('MaxNodes')) ?? undefined },
      minNodes: numberOf(setting('MinNodes')) ?? 0,
      defaultSeconds: secondsOf(setting('DefaultTime')) ?? secondsOf(limit),
      hasDefaultTime: secondsOf(setting('DefaultTime')) !== null,
      nodes: [],
      qos: textOf(setting('QoS')),
      allowed: { account: names('AllowAccounts'), qos: names('AllowQos') },
      denied: { account: names('DenyAccounts') ?? [], qos: names('DenyQos') ?? [] },
    };
    const { count: gpus, models: gpuModels } = gpusInGres(gres);
    const size: NodeSize = {
      cpus: numberOf(cpus) ?? Infinity,
      memory: parseMemory(memory) ?? Infinity,
      gpus,
      gpuModels,
    };
    partition.nodes.push(size);
    partitions.set(name, partition);
  }
  return [...partitions.values()];
}

export function parseLimits(output: SiteOutput): Limits {
  const isEnforced = /^AccountingStorageEnforce\s*=.*\b(limits|safe|all)\b/m.test(output.config);
  const enforced = (fields: string[]): Caps => (isEnforced ? capsOf(fields) : {});
  return {
    partitions: partitionsIn(output),
    qos: new Map(
      rowsOf(output.qos).map(([name = '', flags = '', ...fields]) => {
        const overridden = (['seconds', 'nodes'] as const).filter((amount) =>
          flags.includes(amount === 'seconds' ? 'PartitionTimeLimit' : 'PartitionMaxNodes'),
        );
        // With this flag, its amounts of resources are percentages.
        return [name, { caps: enforced(flags.includes('Relative') ? fields.slice(0, 2) : fields), overridden }];
      }),
    ),
    associations: rowsOf(output.associations).map(
      ([account = '', qos = '', partition = '', defaultQos = '', ...fields]) => ({
        account,
        partition,
        qos: qos.split(','),
        defaultQos,
        caps: enforced(fields),
      }),
    ),
    defaultAccount: output.defaultAccount.trim(),
    allPartitionNames: settingOf(output.config, 'PrivateData')?.includes('partitions')
      ? null
      : (output.partitions.match(/(?<=^PartitionName=)\S+/gm) ?? []),
  };
}
