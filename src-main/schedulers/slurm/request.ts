import type { Site } from '../../contract/clusters';
import type { OnPreempt } from '../../contract/sweeps';
import { formatDuration } from '../../contract/common';
import { sharingRequests, type Option } from '../requests';
import type { RequestMaker, RunResources } from '../submission';
import { demandOf } from './demand';
import { forSweep, readDirectives, spellOption, splitOptions, type Options } from './directives';
import type { Environment } from './environment';
import { applyGpus, gpuRequestsIn, setGpuRequest } from './gpu-request';
import { limitWarnings, partitionOf, type Limits } from './limits';

export const MEMORY_OPTIONS = ['mem', 'mem-per-cpu', 'mem-per-gpu'];
/** sbatch refuses two options of one group, so the one that wins must remove the others. */
const EXCLUSIVE_OPTIONS = [
  MEMORY_OPTIONS,
  ['cpus-per-task', 'cpus-per-gpu'],
  ['exclusive', 'oversubscribe'],
  ['requeue', 'no-requeue'],
];

export function setOption(options: Options, name: string, value: string | number | null | undefined): void {
  if (value === undefined) return;
  for (const other of EXCLUSIVE_OPTIONS.find((group) => group.includes(name)) ?? []) options.delete(other);
  options.set(name, value === null ? null : String(value));
}

/** Gives the warnings. */
export function applyResources(
  options: Options,
  resources: RunResources,
  site: Site,
  cluster: string | null,
): string[] {
  const { time, memory, exclusive } = resources;
  setOption(options, 'partition', resources.partition);
  setOption(options, 'account', resources.account);
  setOption(options, 'qos', resources.qos);
  setOption(options, 'nodes', resources.nodes);
  setOption(options, 'ntasks', resources.tasks);
  setOption(options, 'ntasks-per-node', resources.tasksPerNode);
  setOption(options, 'cpus-per-task', resources.cpus);
  setOption(options, 'constraint', resources.constraint);
  if (time !== undefined) setOption(options, 'time', time === Infinity ? 'UNLIMITED' : formatDuration(time));
  if (memory !== undefined) {
    const megabytes = Math.ceil(memory / 2 ** 20);
    setOption(options, 'mem', megabytes % 1024 === 0 ? `${megabytes / 1024}G` : `${megabytes}M`);
  }
  if (exclusive) setOption(options, 'exclusive', null);
  if (exclusive === false) options.delete('exclusive');
  const field = 'resources.extra';
  const extra = forSweep(splitOptions(resources.extra?.join(' ') ?? '', field, field), field, field, cluster);
  const extraGpus = gpuRequestsIn(new Map(extra.map(({ name, value }) => [name, value])));
  // sbatch refuses two counts per node.
  if (extraGpus.has('gpus-per-node')) setGpuRequest(options, 'gres', null);
  if (extraGpus.has('gres')) options.delete('gpus-per-node');
  for (const { name, value } of extra) setOption(options, name, value);
  return applyGpus(options, extraGpus.size > 0 ? { gpuModel: resources.gpuModel } : resources, site);
}

function memoryWarnings({ memory = 0 }: RunResources): string[] {
  const megabytes = memory / 2 ** 20;
  return megabytes > 0 && megabytes <= 64
    ? [`The memory is only ${megabytes} megabytes. For gigabytes, write ${megabytes}G.`]
    : [];
}

/** Gives the warnings. A site can make `--no-requeue` the default, so the other is said too. */
function applyOnPreempt(options: Options, onPreempt: OnPreempt | undefined): string[] {
  if (onPreempt?.requeue && options.has('no-requeue'))
    return ['With --no-requeue, a run that is preempted is warned and does not come back.'];
  // The script's own can have a value.
  if (onPreempt && !(onPreempt.requeue && options.has('requeue')))
    setOption(options, onPreempt.requeue ? 'requeue' : 'no-requeue', null);
  return [];
}

const PER_RUN = { name: 'job-name', workdir: 'chdir', stdout: 'output', stderr: 'error' };

/** Gives what merges a script's directives with each run's resources. */
export function requests(
  script: string,
  site: Site,
  limits: Limits,
  { cluster, defaults }: Environment,
  onPreempt?: OnPreempt,
): RequestMaker {
  const directives = readDirectives(script, cluster);
  const merge = (given: Option[], resources: RunResources) => {
    const options: Options = new Map();
    for (const { name, value } of given) setOption(options, name, value);
    const warnings = [
      ...directives.warnings,
      ...applyResources(options, resources, site, cluster),
      ...applyOnPreempt(options, onPreempt),
    ];
    const effective = new Map([...defaults, ...options]);
    const demand = demandOf(effective, partitionOf(effective, limits));
    return {
      given: [...options].map(([name, value]) => ({ name, value })),
      demand,
      partition: effective.get('partition') ?? undefined,
      warnings: [...warnings, ...limitWarnings(effective, demand, limits), ...memoryWarnings(resources)],
    };
  };
  const makeRequest = sharingRequests(directives.options, PER_RUN, merge, (option) => [spellOption(option)]);
  return (resources, fill) => {
    const request = makeRequest(resources, fill);
    // Given only --output, Slurm sends the errors there too.
    if (request.logs.stdout) request.logs.stderr ??= request.logs.stdout;
    const mode = request.options.find((option) => option.startsWith('--open-mode='))?.slice('--open-mode='.length);
    if (mode !== undefined) request.openMode = /^a/i.test(mode) ? 'append' : 'truncate';
    return request;
  };
}
