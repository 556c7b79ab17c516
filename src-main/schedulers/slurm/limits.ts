import type { JobClass } from '../../contract/preemption';
import { didYouMean, formatBytes, formatDuration, plural } from '../../contract/common';
import type { Demand, NodeSize } from './demand';
import type { Options } from './directives';

const AMOUNTS = ['seconds', 'nodes', 'cpus', 'gpus', 'memory'] as const;
type Amount = (typeof AMOUNTS)[number];

/** The most that one job may ask for, and how many a user may have queued. */
export type Caps = Partial<Record<Amount | 'queued', number>>;

export interface PartitionLimits {
  name: string;
  isDefault: boolean;
  state: string;
  caps: Caps;
  minNodes: number;
  defaultSeconds: number | null;
  /** Without one, a job that names no time gets the most that its limits allow. */
  hasDefaultTime: boolean;
  nodes: NodeSize[];
  /** A QOS whose limits hold for every job in it. */
  qos: string | null;
  /** Null where any is allowed. */
  allowed: Record<'account' | 'qos', string[] | null>;
  denied: Record<'account' | 'qos', string[]>;
}

export interface Limits {
  partitions: PartitionLimits[];
  /** A QOS can have flags that override a partition's limits. */
  qos: Map<string, { caps: Caps; overridden: Amount[] }>;
  associations: { account: string; partition: string; qos: string[]; defaultQos: string; caps: Caps }[];
  defaultAccount: string;
  /** With those that sinfo does not list; null where the site keeps some from its users. */
  allPartitionNames: string[] | null;
}

const SPELL: Record<Amount, (amount: number) => string> = {
  seconds: (amount) => (amount === Infinity ? 'unlimited time' : `a time limit of ${formatDuration(amount)}`),
  nodes: (amount) => plural(amount, 'node'),
  cpus: (amount) => plural(amount, 'CPU'),
  gpus: (amount) => plural(amount, 'GPU'),
  memory: (amount) => `${formatBytes(amount)} of memory`,
};
const NEVER = 'Slurm refuses such runs, or accepts them and never starts them.';

/** Of several partitions, any may take the job, so none is checked. */
export function partitionOf(options: Options, { partitions }: Limits): PartitionLimits | undefined {
  const name = options.get('partition');
  return partitions.find((partition) => (name ? partition.name === name : partition.isDefault));
}

/** Who the job is charged to, and the caps that follow from that. As in Slurm, the first to set a cap decides it. */
function policyOf(options: Options, limits: Limits) {
  const partition = partitionOf(options, limits);
  const account = options.get('account') ?? limits.defaultAccount;
  const own = limits.associations.filter((association) => association.account === account);
  const association = own.find((one) => one.partition === partition?.name) ?? own.find((one) => one.partition === '');
  const onlyQos = association?.qos.length === 1 ? association.qos[0] : undefined;
  const qos = options.get('qos') ?? (association?.defaultQos || onlyQos || 'normal');
  const sources = [
    { owner: `partition ${partition?.name ?? ''}`, caps: limits.qos.get(partition?.qos ?? '')?.caps },
    { owner: `QOS ${qos}`, caps: limits.qos.get(qos)?.caps },
    { owner: `account ${account}`, caps: association?.caps },
  ];
  const capOn = (amount: keyof Caps) => {
    const source = (qos.includes(',') ? sources.slice(0, 1) : sources).find(({ caps }) => caps?.[amount] !== undefined);
    return { owner: source?.owner ?? '', most: source?.caps?.[amount] };
  };
  return { account, qos, capOn };
}

export function queueLimit(options: Options, limits: Limits): number | null {
  return policyOf(options, limits).capOn('queued').most ?? null;
}

export function mostFor(options: Options, limits: Limits): { seconds: number; memory: number } {
  const [partition, { qos, capOn }] = [partitionOf(options, limits), policyOf(options, limits)];
  const overridden = limits.qos.get(qos)?.overridden ?? [];
  const capOf = (amount: Amount): number =>
    Math.min(
      capOn(amount).most ?? Infinity,
      (overridden.includes(amount) ? undefined : partition?.caps[amount]) ?? Infinity,
    );
  const largest = partition?.nodes.reduce((most, { memory }) => Math.max(most, memory), 0) || Infinity;
  return {
    seconds: capOf('seconds'),
    memory: Math.min(largest, capOf('memory') / (parseInt(options.get('nodes') ?? '', 10) || 1)),
  };
}

export function preemptionClassOf(options: Options, limits: Limits): JobClass {
  return {
    partition: options.get('partition') ?? partitionOf(options, limits)?.name ?? null,
    qos: policyOf(options, limits).qos,
    mayRequeue: options.has('no-requeue') ? false : options.has('requeue') || null,
    checkpointSeconds: null,
  };
}

function nodeWarnings({ nodes, perNode }: Demand, partition: PartitionLimits): string[] {
  const fitting = partition.nodes.filter(
    (node) =>
      node.cpus >= perNode.cpus &&
      node.memory >= perNode.memory &&
      node.gpus >= perNode.gpus &&
      perNode.gpuModels.every((model) => node.gpuModels.includes(model)),
  );
  if (partition.nodes.length === 0 || fitting.length >= nodes) return [];
  // Unlike nodes can share the tasks unevenly, so a lack of CPUs is certain only if all together are too few.
  const allCpus = partition.nodes.reduce((sum, node) => sum + node.cpus, 0);
  const isCpuOnly = perNode.memory === 0 && perNode.gpus === 0;
  if (
    isCpuOnly &&
    nodes > 1 &&
    nodes <= partition.nodes.length &&
    allCpus >= nodes * perNode.cpus &&
    fitting.length > 0
  )
    return [];
  const needs = [
    SPELL.cpus(perNode.cpus),
    ...(perNode.memory > 0 ? [SPELL.memory(perNode.memory)] : []),
    ...(perNode.gpus > 0 ? [plural(perNode.gpus, [...perNode.gpuModels, 'GPU'].join(' '))] : []),
  ];
  const found = fitting.length === 0 ? 'none' : `only ${fitting.length}`;
  return [
    `A run needs ${SPELL.nodes(nodes)} with ${needs.join(', ')}, and partition ${partition.name} has ${found}. ${NEVER}`,
  ];
}

function unknownPartition(name: string | null | undefined, { partitions, allPartitionNames }: Limits): string[] {
  if (!name || name.includes(',') || allPartitionNames?.includes(name) !== false) return [];
  const hint = didYouMean(
    name,
    partitions.map((known) => known.name),
  );
  return [`This cluster lists no partition "${name}". ${hint ?? ''}`.trim()];
}

/** Where a request goes beyond the site's limits. A dry run of sbatch passes most of these. */
export function limitWarnings(options: Options, demand: Demand, limits: Limits): string[] {
  const partition = partitionOf(options, limits);
  if (!partition) return unknownPartition(options.get('partition'), limits);
  const policy = policyOf(options, limits);
  const warnings = nodeWarnings(demand, partition);
  const overridden = limits.qos.get(policy.qos)?.overridden ?? [];
  const hasTime = options.has('time') || partition.hasDefaultTime;
  const asked = { ...demand, seconds: hasTime ? (demand.seconds ?? Infinity) : 0 };
  for (const amount of AMOUNTS) {
    const own = {
      owner: `partition ${partition.name}`,
      most: overridden.includes(amount) ? undefined : partition.caps[amount],
    };
    for (const { owner, most = Infinity } of [own, policy.capOn(amount)]) {
      if (asked[amount] <= most) continue;
      const [wanted, allowed] = [SPELL[amount](asked[amount]), `${owner} allows ${SPELL[amount](most)}`];
      warnings.push(
        amount === 'seconds' && !options.has('time')
          ? `A run gets ${wanted} by default, and ${allowed}. ${NEVER} Set a time limit.`
          : `A run asks for ${wanted}, and ${allowed}. ${NEVER}`,
      );
    }
  }
  if (demand.nodes < partition.minNodes && options.has('nodes')) {
    warnings.push(
      `Partition ${partition.name} takes only jobs of ${SPELL.nodes(partition.minNodes)} or more. ${NEVER}`,
    );
  }
  for (const kind of ['account', 'qos'] as const) {
    const name = policy[kind];
    const isBarred = partition.allowed[kind]?.includes(name) === false || partition.denied[kind].includes(name);
    // An allowed account's children are allowed too, and the tree is not ours to read.
    const isCertain = options.has(kind) || (kind === 'qos' && limits.associations.length > 0);
    // Of several QOS, any may take the job.
    if (isBarred && isCertain && !name.includes(','))
      warnings.push(
        `Partition ${partition.name} does not list the ${kind === 'qos' ? 'QOS' : kind} ${name} as allowed.`,
      );
  }
  if (partition.state !== 'UP')
    warnings.push(`Partition ${partition.name} is ${partition.state}, so nothing starts there now.`);
  return warnings;
}
