import type { Site } from '../../contract/clusters';
import { fieldError } from '../../contract/common';
import type { RunResources } from '../submission';
import type { Options } from './directives';
import { GPU_OPTIONS } from './option-names';
import { gpusInGres } from './values';

const isGpu = (item: string): boolean => /^gpu(:|$)/.test(item);
const gresIn = (options: Options): string[] => options.get('gres')?.split(',') ?? [];

/** What the options ask for, such as `a100:2`, by option. Those that count per node come first. */
export function gpuRequestsIn(options: Options): Map<string, string> {
  const inGres = gresIn(options).find(isGpu)?.slice('gpu:'.length);
  const others = GPU_OPTIONS.filter((name) => options.has(name)).map(
    (name) => [name, options.get(name) ?? ''] as const,
  );
  return new Map([...(inGres === undefined ? [] : [['gres', inGres] as const]), ...others]);
}

/** Null removes it. */
export function setGpuRequest(options: Options, name: string, request: string | null): void {
  const others = name === 'gres' ? gresIn(options).filter((item) => !isGpu(item)) : [];
  const items = [...others, ...(request === null ? [] : [name === 'gres' ? `gpu:${request}` : request])];
  options.delete(name);
  if (items.length > 0) options.set(name, items.join(','));
}

/** Changes the count or the model in the options that already ask for GPUs, so that each keeps what it counts per. Gives the warnings. */
export function applyGpus(options: Options, { gpus, gpuModel: models = [] }: RunResources, site: Site): string[] {
  if (gpus === undefined && models.length === 0) return [];
  const requests = gpuRequestsIn(options);
  const [counted = 'gres'] = requests.keys();
  for (const [name, request] of requests.size > 0 ? requests : [['gres', '']]) {
    const asked = gpusInGres(`gpu:${request}`);
    const model = models.length === 0 ? asked.models[0] : models.length === 1 && models[0];
    const count = name === counted ? (gpus ?? asked.count) : asked.count;
    setGpuRequest(options, name, gpus === 0 ? null : [model, count].filter(Boolean).join(':'));
  }
  if (gpus === 0) return [];
  if (models.length > 1) {
    // A request names one GPU type at most. A choice of several works only through node features.
    const missing = models.find((model) => !site.features.includes(model));
    if (missing !== undefined)
      throw fieldError(
        'resources.gpuModel',
        `can name only one model here, since no node has the feature "${missing}".`,
      );
    const constraint = options.get('constraint');
    options.set('constraint', constraint ? `(${constraint})&(${models.join('|')})` : models.join('|'));
  }
  if (gpus === undefined || counted === 'gres' || counted === 'gpus-per-node') return [];
  const per = counted === 'gpus' ? 'for the whole job' : counted.replace('gpus-per-', 'per ');
  return [`The number of GPUs counts ${per}, as the script's --${counted} does, and not per node.`];
}
