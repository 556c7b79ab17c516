import type { Site } from '../../contract/clusters';
import { compareNaturally } from '../../contract/jobs';
import { sqlText, textOf, type JsonObject } from './command';
import { byHost, distinct, gpuLevel, gpuModelProperty, isCore, propertyNames, type Resource } from './oarnodes';

/** OAR sets no limit of its own. This keeps one refusal or one lost reply small. */
export const MAX_ARRAY_SIZE = 1000;
const MOST_FILTER_VALUES = 300;
/** These number the resources, or are OAR's business, so nobody filters by them. */
const NOT_FILTERS = [
  'resource_id',
  'id',
  'core',
  'cpu',
  'thread',
  'state',
  'type',
  'drain',
  'desktop_computing',
  'besteffort',
  'deploy',
];

/** How a site lets jobs ask for hardware. */
export interface Hardware {
  /** The names of the levels in `-l`. */
  host: string;
  core: string;
  gpu: string | undefined;
  /** Where GPUs are no level: what picks the hosts that have one. */
  gpuCondition: string | undefined;
  gpuModel: { property: string; values: string[] } | undefined;
  /** Of each host. */
  coreCounts: number[];
  properties: string[];
}

export function hardwareOf(all: Resource[], major: number): Hardware {
  const cores = all.filter(isCore);
  const has = (name: string): boolean => cores.some((core) => core.get(name));
  const property = gpuModelProperty(cores);
  return {
    // OAR 3 takes only the levels that its settings name, and `host` is not among those that it comes with.
    host: major > 2 ? 'network_address' : has('host') ? 'host' : 'nodes',
    core: has('core') ? 'core' : 'resource_id',
    gpu: gpuLevel(cores),
    gpuCondition: distinct(cores, 'gpu').includes('YES') ? "gpu = 'YES'" : property && `${property} IS NOT NULL`,
    gpuModel: property ? { property, values: distinct(cores, property) } : undefined,
    coreCounts: [...byHost(cores).values()].map((own) => own.length),
    properties: [...(all[0]?.keys() ?? [])],
  };
}

const used = (field: string, jobs: JsonObject[]): string[] =>
  [...new Set(jobs.flatMap((job) => textOf(job[field]) ?? []))].sort(compareNaturally);

export const queuesIn = (jobs: JsonObject[]): string[] => [
  ...new Set(['default', 'besteffort', ...used('queue', jobs)]),
];

/** Users cannot list OAR's queues or their projects, so those that `jobs` have used are offered. */
export function siteOf(all: Resource[], jobs: JsonObject[], user: string, major: number): Site {
  const cores = all.filter(isCore);
  const { gpuModel, coreCounts, gpu } = hardwareOf(all, major);
  const gpuModels = gpuModel?.values ?? [];
  const filters = propertyNames(cores).flatMap((property) => {
    const values = distinct(cores, property);
    const isTwin = property === 'network_address' && distinct(cores, 'host').length > 0;
    if (
      NOT_FILTERS.includes(property) ||
      property === gpu ||
      isTwin ||
      values.length === 0 ||
      values.length > MOST_FILTER_VALUES
    )
      return [];
    return { property, choices: values.map((value) => ({ value, condition: `${property} = ${sqlText(value)}` })) };
  });
  return {
    partitions: queuesIn(jobs).map((name) => ({
      name,
      isDefault: false,
      maxSeconds: null,
      nodes: coreCounts.length,
      gpuModels,
    })),
    accounts: used(
      'project',
      jobs.filter((job) => job.owner === user),
    ).filter((project) => project !== 'default'),
    qos: [],
    gpuModels,
    features: [],
    filters,
    maxArraySize: MAX_ARRAY_SIZE,
  };
}
