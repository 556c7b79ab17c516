import type { Site } from '../../contract/clusters';
import type { OnPreempt } from '../../contract/sweep-definition';
import { formatDuration } from '../../contract/units';
import { fieldError } from '../../contract/validation';
import { sharingRequests, type Option } from '../requests';
import type { RequestMaker, RunResources } from '../scheduler';
import { demandOf } from './demand';
import { parseOptions, readDirectives, spellOption, type Options } from './directives';
import { limitWarnings, partitionOf, type Limits } from './limits';
import { gpusInGres } from './values';

/** sbatch refuses two options of one group, so the one that wins must remove the others. */
const RIVALS = [
  ['mem', 'mem-per-cpu', 'mem-per-gpu'],
  ['cpus-per-task', 'cpus-per-gpu'],
  ['exclusive', 'oversubscribe'],
  ['requeue', 'no-requeue'],
];
const GPU_OPTIONS = ['gpus', 'gpus-per-node', 'gpus-per-task', 'gpus-per-socket'];

function set(options: Options, name: string, value: string | number | null | undefined): void {
  if (value === undefined) return;
  for (const rival of RIVALS.find((group) => group.includes(name)) ?? []) options.delete(rival);
  options.set(name, value === null ? null : String(value));
}

function applyGpus(options: Options, { gpus, gpuModel: models = [] }: RunResources, site: Site): void {
  if (gpus === undefined && models.length === 0) return;
  const gres = options.get('gres')?.split(',') ?? [];
  const isGpu = (item: string): boolean => /^gpu(:|$)/.test(item);
  const inGres = gres.find(isGpu)?.slice('gpu:'.length);
  const inOption = GPU_OPTIONS.find((name) => options.has(name));
  const asked = gpusInGres(`gpu:${inGres ?? options.get(inOption ?? '') ?? ''}`);
  const count = gpus ?? asked.count;
  // What the script says about the other half stands: its model, or its count and what that is a count per.
  const request = [models.length === 0 ? asked.models[0] : models.length === 1 && models[0], count]
    .filter(Boolean)
    .join(':');
  const option = gpus === undefined && inGres === undefined ? inOption : undefined;
  for (const name of ['gres', ...GPU_OPTIONS]) options.delete(name);

  const kept = gres.filter((item) => !isGpu(item));
  if (option) options.set(option, request);
  else if (count > 0) kept.push(`gpu:${request}`);
  if (kept.length > 0) options.set('gres', kept.join(','));
  if (count === 0 || models.length < 2) return;
  // A request names one GPU type at most. A choice of several works only through node features.
  const missing = models.find((model) => !site.features.includes(model));
  if (missing !== undefined) {
    throw fieldError('resources.gpuModel', `can name only one model here, since no node has the feature "${missing}".`);
  }
  const constraint = options.get('constraint');
  options.set('constraint', constraint ? `(${constraint})&(${models.join('|')})` : models.join('|'));
}

function applyResources(options: Options, resources: RunResources, site: Site): void {
  const { time, memory, exclusive } = resources;
  set(options, 'partition', resources.partition);
  set(options, 'account', resources.account);
  set(options, 'qos', resources.qos);
  set(options, 'nodes', resources.nodes);
  set(options, 'ntasks', resources.tasks);
  set(options, 'ntasks-per-node', resources.tasksPerNode);
  set(options, 'cpus-per-task', resources.cpus);
  set(options, 'constraint', resources.constraint);
  if (time !== undefined) set(options, 'time', time === Infinity ? 'UNLIMITED' : formatDuration(time));
  if (memory !== undefined) {
    const megabytes = Math.ceil(memory / 2 ** 20);
    set(options, 'mem', megabytes % 1024 === 0 ? `${megabytes / 1024}G` : `${megabytes}M`);
  }
  if (exclusive) set(options, 'exclusive', null);
  if (exclusive === false) options.delete('exclusive');
  applyGpus(options, resources, site);
  for (const { name, value } of parseOptions(resources.extra?.join(' ') ?? '', 'resources.extra', 'resources.extra')) {
    set(options, name, value);
  }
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
  if (onPreempt) set(options, onPreempt.requeue ? 'requeue' : 'no-requeue', null);
  return [];
}

const PER_RUN = { name: 'job-name', workdir: 'chdir', stdout: 'output', stderr: 'error' };

/** Gives what merges a script's directives with each run's resources. */
export function requests(script: string, site: Site, limits: Limits, onPreempt?: OnPreempt): RequestMaker {
  const directives = readDirectives(script);
  const merge = (given: Option[], resources: RunResources) => {
    const options: Options = new Map();
    for (const { name, value } of given) set(options, name, value);
    applyResources(options, resources, site);
    const warnings = [...directives.warnings, ...applyOnPreempt(options, onPreempt)];
    const demand = demandOf(options, partitionOf(options, limits));
    return {
      given: [...options].map(([name, value]) => ({ name, value })),
      demand,
      partition: options.get('partition') ?? undefined,
      warnings: [...warnings, ...limitWarnings(options, demand, limits), ...memoryWarnings(resources)],
    };
  };
  const makeRequest = sharingRequests(directives.options, PER_RUN, merge, (option) => [spellOption(option)]);
  return (resources, fill) => {
    const request = makeRequest(resources, fill);
    // Given only --output, Slurm sends the errors there too.
    if (request.logs.stdout) request.logs.stderr ??= request.logs.stdout;
    return request;
  };
}
