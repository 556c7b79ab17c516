import { chunks, groupBy } from '../../contract/common';
import type { Shell } from '../../platform/connection/shell';
import { compareNaturally } from '../../contract/jobs';
import { takesJobs, type ClusterNode, type NodeCondition } from '../../contract/nodes';
import { isObject, numberOf, runForJson, sqlAmong, textOf } from './command';

/** One of OAR's resources, as a rule a core, with every property as text. */
export type Resource = ReadonlyMap<string, string | null>;

const LABEL = 'Listing the resources';
const LIFETIME_MS = 3600_000;
const IDS_PER_COMMAND = 2000;
/** What OAR keeps for itself. */
// prettier-ignore
const BOOKKEEPING = [
  'available_upto', 'cpuset', 'expiry_date', 'finaud_decision', 'jobs', 'last_available_upto', 'last_job_date',
  'next_finaud_decision', 'next_state', 'scheduler_priority', 'state_num', 'suspended_jobs',
];
/** Sites number their GPUs under one of these names. */
const GPU_NUMBERS = ['gpu', 'gpudevice', 'gpu_device'];
const GPU_MODELS = ['gpu_model', 'gpumodel', 'gpu_type'];

const hostOf = (resource: Resource): string => resource.get('network_address') ?? resource.get('host') ?? '';
export const isCore = (resource: Resource): boolean => (resource.get('type') ?? 'default') === 'default';

export function distinct(resources: Resource[], name: string): string[] {
  return [...new Set(resources.flatMap((resource) => resource.get(name) ?? []))].sort(compareNaturally);
}

export function propertyNames(resources: Resource[]): string[] {
  return [...(resources[0]?.keys() ?? [])].filter((name) => !BOOKKEEPING.includes(name)).sort();
}

export const gpuModelProperty = (resources: Resource[]): string | undefined =>
  GPU_MODELS.find((name) => resources[0]?.has(name));
/** The level of the hierarchy at which GPUs can be asked for, where the site has one. */
export const gpuLevel = (resources: Resource[]): string | undefined =>
  GPU_NUMBERS.find((name) => resources.some((resource) => (numberOf(resource.get(name)) ?? 0) > 0));

/** The model of each GPU among these resources, by a name for it. Where a site only marks hosts as having GPUs, each counts as one. */
export function gpusIn(resources: Resource[]): Map<string, string | null> {
  const [level, model] = [gpuLevel(resources), gpuModelProperty(resources)];
  const hasGpu = (resource: Resource): boolean => {
    const marks = [...GPU_NUMBERS, ...GPU_MODELS].flatMap((name) => resource.get(name) ?? []);
    return marks.some((mark) => !/^(no|none|0|-1)$/i.test(mark)) && resource.get('gpu') !== 'NO';
  };
  return new Map(
    resources
      .filter(hasGpu)
      .map((resource) => [`${hostOf(resource)} ${resource.get(level ?? '') ?? ''}`, resource.get(model ?? '') ?? null]),
  );
}

export const byHost = (resources: Resource[]): Map<string, Resource[]> => groupBy(resources.filter(hostOf), hostOf);

/** A node that is switched off to save power comes back when a job needs it. */
const isAsleep = (core: Resource): boolean =>
  core.get('state') === 'Absent' && (numberOf(core.get('available_upto')) ?? 0) * 1000 > Date.now();

const BEST_FIRST: NodeCondition[] = ['up', 'asleep', 'draining', 'down'];

function conditionOf(core: Resource): NodeCondition {
  const state = core.get('state') ?? '';
  if (state !== 'Alive' && !isAsleep(core)) return ['Absent', 'Suspected', 'Dead'].includes(state) ? 'down' : 'unknown';
  if (core.get('drain') === 'YES') return 'draining';
  return isAsleep(core) ? 'asleep' : 'up';
}

/** OAR does not hand out memory, but most sites note it. They give no unit: a number too small for MB is GB. */
function memoryOf(core: Resource | undefined): ClusterNode['memory'] {
  const amount = numberOf(core?.get('memnode') ?? core?.get('mem'));
  return amount ? { total: amount * 1024 ** (amount > 2048 ? 2 : 3), used: null } : null;
}

export function nodesOf(resources: Resource[]): ClusterNode[] {
  const names = propertyNames(resources).filter(
    (name) => !['resource_id', 'id', 'core', 'thread', 'state'].includes(name),
  );
  return [...byHost(resources.filter(isCore))].map(([name, cores]) => {
    const busy = cores.filter((core) => core.get('jobs'));
    const [gpus, busyGpus] = [gpusIn(cores), gpusIn(busy)];
    const countOf = (some: typeof gpus, model: string | null): number =>
      [...some.values()].filter((own) => own === model).length;
    const isDraining = cores.every((core) => core.get('drain') === 'YES');
    const conditions = new Set(cores.map(conditionOf));
    const condition = BEST_FIRST.find((one) => conditions.has(one)) ?? 'unknown';
    // Single cores can be out of service. On a node that takes jobs they would count as free.
    const counted = takesJobs(condition)
      ? cores.filter((core) => core.get('jobs') || takesJobs(conditionOf(core)))
      : cores;
    return {
      name,
      state: [
        ...new Set(cores.map((core) => (isAsleep(core) ? 'Standby' : (core.get('state') ?? 'unknown')))),
        ...(isDraining ? ['draining'] : []),
      ].join(', '),
      condition,
      available: takesJobs(condition),
      reason: null,
      reasonAt: null,
      cpus: { total: counted.length, used: busy.length },
      memory: memoryOf(cores[0]),
      load: null,
      gpus: [...new Set(gpus.values())].map((model) => ({
        model,
        total: countOf(gpus, model),
        used: countOf(busyGpus, model),
      })),
      properties: Object.fromEntries(names.map((property) => [property, distinct(cores, property)])),
    };
  });
}

/** The site's resources. Their properties hardly change, so each is read once in a while, and only when it is needed. */
export class Resources {
  private known = new Map<number, Resource>();
  private isWhole = false;
  private since = Date.now();

  constructor(
    private readonly shell: Shell,
    private readonly major: number,
  ) {}

  /** With the state that each has now. */
  async read(): Promise<Resource[]> {
    const resources = await this.fetch(['oarnodes -J']);
    [this.known, this.isWhole, this.since] = [resources, true, Date.now()];
    return [...resources.values()];
  }

  async all(): Promise<Resource[]> {
    this.expire();
    return this.isWhole ? [...this.known.values()] : this.read();
  }

  /** Has at least these, and at least one. */
  async including(ids: number[]): Promise<ReadonlyMap<number, Resource>> {
    this.expire();
    const missing = ids.filter((id) => !this.known.has(id));
    if (missing.length === 0 && this.known.size > 0) return this.known;
    if (this.major > 2) return this.read().then(() => this.known);
    const conditions = chunks([...new Set(missing)], IDS_PER_COMMAND).map((some) => sqlAmong('resource_id', some));
    const lines = (missing.length > 0 ? conditions : ['resource_id = (SELECT MIN(resource_id) FROM resources)']).map(
      (condition) => `oarnodes -J --sql '${condition}'`,
    );
    const found = await this.fetch(lines);
    for (const [id, resource] of found) this.known.set(id, resource);
    return this.known;
  }

  private expire(): void {
    if (Date.now() - this.since > LIFETIME_MS)
      [this.known, this.isWhole, this.since] = [new Map<number, Resource>(), false, Date.now()];
  }

  /** OAR 2 gives an object by id, and OAR 3 a list. */
  private async fetch(lines: string[]): Promise<Map<number, Resource>> {
    const resources = (await runForJson(this.shell, LABEL, lines))
      .flatMap((reply): unknown[] => Object.values(reply))
      .filter(isObject);
    return new Map(
      resources.map((resource) => [
        numberOf(resource.resource_id ?? resource.id) ?? 0,
        new Map(
          Object.entries(resource).map(([name, value]) => [name, textOf(Array.isArray(value) ? value.join() : value)]),
        ),
      ]),
    );
  }
}
