import type { OnPreempt } from '../../contract/sweeps';
import { didYouMean, fieldError, plural } from '../../contract/common';
import { sharingRequests, type Option } from '../requests';
import type { RequestMaker, RunResources } from '../submission';
import { sqlText } from './command';
import { parseOptions, readDirectives } from './directives';
import { hierarchyFor } from './hierarchy';
import { demandOf, parseResourceList, spellResourceList, spellWalltime, type ResourceList } from './resource-list';
import type { Hardware } from './site';

const PER_RUN = { name: '--name', workdir: '-d', stdout: '-O', stderr: '-E' };
const SHORTEST_RETURNING_SECONDS = 70;
/** Given twice, these count twice. */
export const REPEATABLE = ['-l', '-t', '-a'];
/** OAR 2 puts these into SQL unquoted, and then refuses the job without a reason. */
const NO_APOSTROPHE = { '--project': 'resources.account', '-q': 'resources.partition', '-t': 'resources.types' };

function gpuConditions({ gpus = 0, gpuModel = [] }: RunResources, hardware: Hardware, warnings: string[]): string[] {
  const { gpuModel: models, gpu, gpuCondition } = hardware;
  if (gpuModel.length > 0 && !models)
    throw fieldError('resources.gpuModel', 'cannot be asked for, since this cluster has no property for GPU models.');
  for (const model of gpuModel.filter((one) => !models?.values.includes(one))) {
    warnings.push(
      `No host has the GPU model "${model}". ${didYouMean(model, models?.values ?? []) ?? `The models are ${models?.values.join('; ') ?? ''}.`}`,
    );
  }
  if (gpus > 0 && !gpu && !gpuCondition) warnings.push('This cluster lists no GPUs, so none are asked for.');
  else if (gpus > 1 && !gpu)
    warnings.push(`This cluster does not count GPUs, so a run gets a host that has some, and not ${gpus} of its own.`);
  if (models && gpuModel.length > 0)
    return [
      `${models.property} ${gpuModel.length > 1 ? `IN (${gpuModel.map(sqlText).join(', ')})` : `= ${gpuModel.map(sqlText).join()}`}`,
    ];
  return gpus > 0 && !gpu && gpuCondition ? [gpuCondition] : [];
}

function sizeWarnings(
  { hosts, cpus }: ReturnType<typeof demandOf>,
  { coreCounts }: Hardware,
  list: ResourceList,
): string[] {
  const perHost = /^[^+]*core=\d+$/.test(list.hierarchy) ? cpus / hosts : 1;
  const fitting = coreCounts.filter((count) => count >= perHost).length;
  if (hosts > fitting)
    return [
      `A run needs ${plural(hosts, 'host')}${perHost > 1 ? ` with ${perHost} cores` : ''}, and this cluster has ${fitting}.`,
    ];
  const all = coreCounts.reduce((sum, count) => sum + count, 0);
  return hosts === 0 && cpus > all ? [`A run needs ${cpus} cores, and this cluster has ${all}.`] : [];
}

/** OAR refuses a filter on an unknown property only in the words of its database. */
function filterWarnings(filter: string, { properties }: Hardware): string[] {
  const names = filter.replace(/'[^']*'/g, "''").match(/\b[A-Za-z_]\w*(?=\s*(=|<|>|!=|(NOT\s+)?(IN|LIKE)\b))/gi) ?? [];
  const unknown = names.filter((name) => !/^not$/i.test(name) && !properties.includes(name.toLowerCase()));
  return unknown.map((name) => `This cluster has no property "${name}". ${didYouMean(name, properties) ?? ''}`.trim());
}

export function merge(directives: Option[], resources: RunResources, hardware: Hardware, onPreempt?: OnPreempt) {
  const { partition, account, constraint, types, time } = resources;
  if (time === Infinity) throw fieldError('resources.time', 'must be a time, since every job here has a walltime.');
  let options = directives;
  const set = (name: string, values: (string | null)[]): void => {
    if (values.length > 0)
      options = [...options.filter((option) => option.name !== name), ...values.map((value) => ({ name, value }))];
  };
  const valuesOf = (name: string): string[] =>
    options.flatMap((option) => (option.name === name ? (option.value ?? []) : []));
  for (const [name, value] of Object.entries({ '-q': partition, '--project': account, '-p': constraint }))
    set(name, value ? [value] : []);
  // Types add up, but one with a value, such as inner=12, can have only one.
  const addTypes = (added: string[]): void => {
    const kind = (type: string): string => type.replace(/=.*/s, '');
    const kept = valuesOf('-t').filter((type) => !added.map(kind).includes(kind(type)));
    set('-t', [...new Set([...kept, ...added])]);
  };
  addTypes(types ?? []);
  const extra = parseOptions(resources.extra?.join(' ') ?? '', 'resources.extra');
  for (const { name } of extra) {
    const values = extra.filter((option) => option.name === name).map(({ value }) => value);
    if (name === '-t') addTypes(values.filter((value) => value !== null));
    else set(name, REPEATABLE.includes(name) ? values : values.slice(-1));
  }
  for (const [name, field] of Object.entries(NO_APOSTROPHE)) {
    const value = valuesOf(name).find((one) => one.includes("'"));
    if (value === undefined) continue;
    const has = (option: Option): boolean => option.name === name && option.value === value;
    const where = extra.some(has) ? 'resources.extra' : directives.some(has) ? 'script' : field;
    throw fieldError(where, `has an apostrophe in ${name} "${value}", which OAR cannot take.`);
  }

  const warnings: string[] = [];
  const own = valuesOf('-l').map(parseResourceList);
  // To OAR, a walltime on a line of its own is a second choice of resources, which is never what is meant.
  const walltime = own.find(({ hierarchy }) => hierarchy === '')?.walltime ?? null;
  const shaped = own.filter(({ hierarchy }) => hierarchy !== '');
  const lists = (shaped.length > 0 ? shaped : [{ hierarchy: '', walltime }]).map((list) => ({
    hierarchy: hierarchyFor(resources, list.hierarchy, hardware, warnings),
    walltime: time === undefined ? (list.walltime ?? walltime) : spellWalltime(time),
  }));
  for (const list of lists.filter((one) => !/^[\d:]*$/.test(one.walltime ?? '')))
    warnings.push(`oarsub cannot read "walltime=${list.walltime ?? ''}" in -l. It comes last, as in walltime=2:30:00.`);
  set('-l', [...new Set(lists.map(spellResourceList))].filter(Boolean));
  const conditions = [...valuesOf('-p').slice(-1), ...gpuConditions(resources, hardware, warnings)];
  set('-p', conditions.length > 1 ? [conditions.map((condition) => `(${condition})`).join(' AND ')] : conditions);

  const [first = { hierarchy: '', walltime: null }] = lists;
  const demand = demandOf(first, hardware);
  if (onPreempt) {
    // The wrapper expects the usual signal, and works out the same grace.
    options = options.filter(({ name, value }) => name !== '--signal' && !(name === '-t' && value === 'idempotent'));
    set('--checkpoint', [
      String(Math.max(1, Math.min(onPreempt.warnSeconds, Math.floor((demand.seconds ?? Infinity) / 2)))),
    ]);
    if (onPreempt.requeue) addTypes(['idempotent']);
    if (onPreempt.requeue && (demand.seconds ?? Infinity) < SHORTEST_RETURNING_SECONDS)
      warnings.push(
        'OAR resubmits a job only after its first minute, so these runs do not come back from their walltime.',
      );
  }
  return {
    given: options,
    partition: valuesOf('-q').at(-1),
    demand: {
      cpus: demand.cpus,
      gpus: demand.gpus || (resources.gpus ?? 0) * Math.max(1, demand.hosts),
      seconds: demand.seconds,
    },
    warnings: [
      ...warnings,
      ...sizeWarnings(demand, hardware, first),
      ...filterWarnings(valuesOf('-p').join(' '), hardware),
    ],
  };
}

/** Gives what merges a script's `#OAR` lines with each run's resources. */
export function requests(script: string, hardware: Hardware, onPreempt?: OnPreempt): RequestMaker {
  return sharingRequests(
    readDirectives(script),
    PER_RUN,
    (directives, resources) => merge(directives, resources, hardware, onPreempt),
    ({ name, value }) => (value === null ? [name] : [name, value]),
  );
}
