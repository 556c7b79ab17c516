import type { RunResources } from '../submission';
import { isHostLevel, partsOf, type Level, type Part } from './resource-list';
import type { Hardware } from './site';

/** Where a request names no host, these are taken to be parts of one, and all others to be groups of hosts. */
const WITHIN_A_HOST = /^(cpu|socket|numa\w*|gpu\w*|core|thread|resource_id)$/;

const spell = (levels: Level[]): string => levels.map(([name, count]) => `/${name}=${count}`).join('');
const product = (levels: Level[]): number => levels.reduce((all, [, count]) => all * (Number(count) || 1), 1);

/** The count of a level that comes to `total` under these levels. */
function share(total: number, name: string, above: Level[], warnings: string[]): Level {
  const count = Math.ceil(total / product(above));
  const got = count * product(above);
  if (got > total) warnings.push(`Under ${spell(above)} of -l, ${name}=${total} is rounded up to ${got} in all.`);
  return [name, String(count)];
}

/** Puts a level in place of the one that `fits`, or else before the first that `follows` it. */
function insertLevel(levels: Level[], fits: RegExp, follows: RegExp, make: (above: Level[]) => Level): Level[] {
  const own = levels.findIndex(([name]) => fits.test(name));
  const next = levels.findIndex(([name]) => follows.test(name));
  const at = own >= 0 ? own : next >= 0 ? next : levels.length;
  return [...levels.slice(0, at), make(levels.slice(0, at)), ...levels.slice(own >= 0 ? at + 1 : at)];
}

/** Sets GPUs and cores among the levels within a host. They are totals over `outer` too. */
function withinHost(
  own: Level[],
  outer: Level[],
  wanted: { gpus: number | undefined; cores: number | undefined },
  hardware: Hardware,
  warnings: string[],
): Level[] {
  const { gpu = '', core } = hardware;
  const isGpu = ([name]: Level): boolean => name === gpu;
  const ownCores = own.find(([name]) => name === core);
  const isCore = ownCores ? new RegExp(`^${core}$`) : /^(thread|resource_id)$/;
  let { cores } = wanted;
  let levels = own;
  if (wanted.gpus === 0) levels = own.filter((level) => !isGpu(level));
  else if (wanted.gpus !== undefined) {
    const { gpus } = wanted;
    levels = insertLevel(own, new RegExp(`^${gpu}$`), isCore, (above) => share(gpus, gpu, above, warnings));
    // A new level above the script's cores must not multiply them.
    if (ownCores && Number(ownCores[1]) && !own.some(isGpu))
      cores ??= product([...outer, ...own.slice(0, own.indexOf(ownCores) + 1)]);
  }
  if (cores === undefined) return levels;
  const total = cores;
  // Cores come in equal shares per GPU, which is no news to anyone.
  return insertLevel(levels, isCore, isCore, (above) =>
    share(total, core, [...outer, ...above], above.length > 0 && above.every(isGpu) ? [] : warnings),
  );
}

function resize(own: Level[], resources: RunResources, hardware: Hardware, warnings: string[]): Level[] {
  const { nodes, tasks, tasksPerNode, cpus, gpus, exclusive } = resources;
  const ownHost = own.find(([name]) => isHostLevel(name));
  const edge = ownHost ? own.indexOf(ownHost) : own.findIndex(([name]) => WITHIN_A_HOST.test(name));
  const groups = edge < 0 ? own : own.slice(0, edge);
  const inner = own.slice(groups.length + (ownHost ? 1 : 0));
  const largest = hardware.coreCounts.reduce((most, count) => Math.max(most, count), 1);

  let hosts = nodes ?? (tasks && tasksPerNode ? Math.ceil(tasks / tasksPerNode) : undefined);
  if (!ownHost) {
    // The cores of one task, and a run's GPUs, belong together.
    if (exclusive) hosts ??= Math.ceil(((tasks ?? 1) * (cpus ?? 1)) / largest);
    if (gpus || inner.some(([name]) => name === hardware.gpu) || (tasks ?? 1) === 1) hosts ??= product(groups);
  }
  const host: Level | undefined =
    hosts === undefined ? ownHost && [hardware.host, ownHost[1]] : share(hosts, hardware.host, groups, warnings);
  const upper = host ? [...groups, host] : groups;
  if (exclusive) {
    if (inner.length > 0) warnings.push(`An exclusive job takes whole hosts, so ${spell(inner)} of -l is dropped.`);
    return upper;
  }
  const perHost = tasksPerNode ?? (tasks && Math.ceil(tasks / (host ? product(upper) : 1)));
  const cores = (perHost ?? cpus) ? (perHost ?? 1) * (cpus ?? 1) : undefined;
  return [...upper, ...withinHost(inner, host ? [] : groups, { gpus, cores }, hardware, warnings)];
}

/** The hierarchy for portable resources. Filters, and the levels that they leave open, stay as the script has them. */
export function hierarchyFor(resources: RunResources, own: string, hardware: Hardware, warnings: string[]): string {
  const { nodes, tasks, tasksPerNode, cpus, exclusive } = resources;
  const parts = partsOf(own);
  const hasGpus = parts?.some(({ levels }) => levels.some(([name]) => name === hardware.gpu));
  const gpus = hardware.gpu ? (resources.gpus ?? (resources.gpuModel && !hasGpus ? 1 : undefined)) : undefined;
  if ((nodes ?? tasks ?? tasksPerNode ?? cpus ?? gpus) === undefined && !exclusive) {
    if (!parts) warnings.push(`oarsub cannot read "${own}" in -l. Write it as in {filter}/host=2/core=4.`);
    return own;
  }
  if (!parts) warnings.push(`oarsub cannot read "${own}" in -l, so it is dropped, and resources alone count.`);
  const [first = { filter: '', levels: [] }, ...others] = parts ?? [];
  const resized: Part = { ...first, levels: resize(first.levels, { ...resources, gpus }, hardware, warnings) };
  const hierarchy = [resized, ...others].map(({ filter, levels }) => filter + spell(levels)).join('+');
  if (others.length > 0) warnings.push(`-l has several parts, and resources sizes only the first: ${hierarchy}`);
  return hierarchy;
}
