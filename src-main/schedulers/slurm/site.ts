import { runSections, type Shell } from '../../platform/connection/shell';
import type { Partition, Site } from '../../contract/clusters';
import { compareNaturally } from '../../contract/jobs';
import { riskOf, type PreemptionPolicy } from '../../contract/preemption';
import type { SiteRules } from '../dialect';
import { PREAMBLE } from './command';
import type { Options } from './directives';
import type { Environment } from './environment';
import { mostFor, queueLimit, preemptionClassOf, type Limits } from './limits';
import { ASSOCIATION_FIELDS, parseLimits, QOS_FIELDS, type SiteOutput } from './limits-output';
import { parsePolicy, PREEMPTION_SETTINGS } from './preemption';
import { rowsOf, settingOf } from './records';
import { requests } from './request';
import { scriptReader } from './script-request';
import { gpusInGres, secondsOf, textOf } from './values';

export interface SiteReport {
  site: Site;
  limits: Limits;
  /** Without what the QOS say. */
  policy: PreemptionPolicy;
  /** Between two samples of a job's memory: Infinity for never, and null where the site measures nothing at all. */
  gatherSeconds: number | null;
  nodes: Map<string, Record<'host' | 'gpu_model' | 'features' | 'partitions', string[]>>;
}

const sorted = (values: Iterable<string>): string[] => [...new Set(values)].filter(Boolean).sort(compareNaturally);

function maxArraySizeIn(config: string): number {
  const size = Number(/^MaxArraySize\s*=\s*(\d+)/m.exec(config)?.[1] ?? 1001);
  return Math.min(size, Number(/max_array_tasks=(\d+)/.exec(config)?.[1] ?? Infinity));
}

function gatherSecondsIn(config: string): number | null {
  if (/none|null/.test(settingOf(config, 'JobAcctGatherType') ?? '')) return null;
  const [, seconds = '30'] = /(?:^|task=)(\d+)/.exec(settingOf(config, 'JobAcctGatherFrequency') ?? '') ?? [];
  return Number(seconds) || Infinity;
}

export function parseSite(output: SiteOutput): SiteReport {
  const nodes: SiteReport['nodes'] = new Map();
  const partitions = new Map<string, Partition>();
  for (const [host = '', marked = '', limit = '', gres = '', features = ''] of rowsOf(output.nodes)) {
    const name = marked.replace(/\*$/, '');
    const { models } = gpusInGres(gres);
    const node = nodes.get(host) ?? {
      host: [host],
      gpu_model: models,
      features: textOf(features)?.split(',') ?? [],
      partitions: [],
    };
    node.partitions.push(name);
    nodes.set(host, node);

    const partition = partitions.get(name) ?? {
      name,
      isDefault: marked !== name,
      maxSeconds: secondsOf(limit),
      nodes: 0,
      gpuModels: [],
    };
    partition.nodes += 1;
    if (models.length > 0) partition.gpuModels = sorted([...partition.gpuModels, ...models]);
    partitions.set(name, partition);
  }
  const associations = rowsOf(output.associations);
  const site = {
    partitions: [...partitions.values()].sort(
      (a, b) => Number(b.isDefault) - Number(a.isDefault) || compareNaturally(a.name, b.name),
    ),
    accounts: sorted(associations.map(([account = '']) => account)),
    qos: sorted(associations.flatMap(([, qos = '']) => qos.split(','))),
    gpuModels: sorted([...nodes.values()].flatMap((node) => node.gpu_model)),
    features: sorted([...nodes.values()].flatMap((node) => node.features)),
    filters: [],
    maxArraySize: maxArraySizeIn(output.config),
  };
  return {
    site,
    nodes,
    gatherSeconds: gatherSecondsIn(output.config),
    limits: parseLimits(output),
    policy: parsePolicy({ ...output, qos: null }),
  };
}

export function rulesOf({ site, limits, policy }: SiteReport, environment: Environment): SiteRules {
  const optionsIn = (spelled: string[]): Options =>
    new Map([...environment.defaults, ...spelled.map((option) => option.slice(2).split('=') as [string, string])]);
  const isSafe = (partition: string): boolean =>
    riskOf(policy, { partition, qos: null, mayRequeue: null, checkpointSeconds: null }).preemptible === false;
  return {
    maxArraySize: site.maxArraySize,
    choosesIndices: true,
    readScript: scriptReader(site, limits, environment),
    requests: (script, onPreempt) => requests(script, site, limits, environment, onPreempt),
    preemptionClass: (options) => preemptionClassOf(optionsIn(options), limits),
    // A submit plugin, or a change while it waits, can put a job into any partition.
    isPreemptible: () => policy.enabled !== false,
    safePartitions: policy.partitions.map(({ name }) => name).filter(isSafe),
    mostFor: (options) => mostFor(optionsIn(options), limits),
    queueLimit: (options) => queueLimit(optionsIn(options), limits),
  };
}

const PARTING = '--- next ---';
/** One database may serve several clusters. */
const HERE = '${cluster:+"cluster=$cluster"}';
const sacctmgr = (what: string, fields: string): string =>
  `sacctmgr --noheader --parsable2 show ${what} format=${fields} 2>/dev/null`;

/** Accounts and limits are optional: a site may have no database, or hide it. */
export async function readSite(shell: Shell): Promise<SiteReport> {
  const { database, ...output } = await runSections(shell, 'Reading the partitions and accounts', {
    nodes: `${PREAMBLE}\nsinfo --noheader --Node --Format='NodeList:|,Partition:|,Time:|,Gres:|,Features:|,CPUs:|,Memory:|' || exit`,
    partitions: 'scontrol --all --oneliner show partition 2>/dev/null',
    config: `config=$(scontrol show config 2>/dev/null)
echo "$config" | grep -E '^(MaxArraySize|SchedulerParameters|AccountingStorageEnforce|JobAcctGather|${PREEMPTION_SETTINGS})'
cluster=$(echo "$config" | sed -n 's/^ClusterName *= *//p')`,
    // Each takes a while to reach the database. As a pipeline they wait together, and still print in turn.
    database: `${sacctmgr('qos', QOS_FIELDS)} | {
  ${sacctmgr(`user "$(id -un)" ${HERE}`, 'DefaultAccount')} </dev/null | { ${sacctmgr(`assoc user="$(id -un)" ${HERE}`, ASSOCIATION_FIELDS)} </dev/null; echo ${PARTING}; cat; }
  echo ${PARTING}; cat
}`,
  });
  const [associations = '', defaultAccount = '', qos = ''] = database.split(PARTING);
  return parseSite({ ...output, associations, defaultAccount, qos });
}
