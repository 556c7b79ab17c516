import { clusterCommand } from './command';
import { InvalidArgumentError, type Command } from 'commander';
import { currentValue, didYouMean, formatBytes, formatDuration, inputError, parseMemory } from '../../contract/common';
import { describeGpus, fitOf, freeResourcesIn, hasProperty } from '../../contract/nodes';
import type { ClusterNode, NodeRequest } from '../../contract/nodes';
import { listed, wholeNumber } from './arguments';
import { print, printTable } from './output';
import { addPolicyCommands } from './policy-commands';
import { withSession, type Session } from './session';

interface Options extends NodeRequest {
  cluster: string;
  property?: string[];
  partition?: string;
  feature?: string[];
  where?: [name: string, value: string][];
  now?: boolean;
  jobs?: string;
}

function bytes(text: string): number {
  const amount = parseMemory(text);
  if (amount === null) throw new InvalidArgumentError('Write an amount such as 500M or 64G.');
  return amount;
}

function pair(text: string, earlier: [string, string][] = []): [string, string][] {
  const [, name, value = ''] = /^([^=]+)=(.*)$/.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write it as PROPERTY=VALUE.');
  return [...earlier, [name, value]];
}

/** A typo must not read as "nothing is free". */
function mustBeAmong(names: string[], name: string, what: string): void {
  const known = [...new Set(names)];
  if (known.includes(name)) return;
  const some = known.slice(0, 40).join(', ') + (known.length > 40 ? ' and more' : '');
  throw inputError(`The nodes have no ${what} "${name}".`, {
    hint: `${didYouMean(name, known) ?? ''} They have ${some || 'none'}.`.trim(),
  });
}

function withProperties(all: ClusterNode[], options: Options): ClusterNode[] {
  const { property = [], where = [], partition, feature = [] } = options;
  for (const name of [...property, ...where.map(([own]) => own)])
    mustBeAmong(Object.keys(all[0]?.properties ?? {}), name, 'property');
  const wanted = [
    ...(partition === undefined ? [] : [['partitions', partition] as const]),
    ...feature.map((value) => ['features', value] as const),
    ...where,
  ];
  for (const [name, value] of wanted) {
    const values = all.flatMap((node) => node.properties[name] ?? []);
    mustBeAmong(values, value, name.replace(/^(partition|feature)s$/, '$1'));
  }
  return all.filter((node) => wanted.every(([name, value]) => hasProperty(node, name, value)));
}

function describeMemory({ memory }: ClusterNode): string | null {
  return memory && [memory.used, memory.total].flatMap((part) => (part === null ? [] : formatBytes(part))).join('/');
}

async function listNodes(session: Session, options: Options): Promise<void> {
  const { cpus, memory, gpus, gpuModel, now, property = [] } = options;
  const all = await session.api.listNodes({ cluster: await session.connect(options.cluster) });
  const models = freeResourcesIn(all).gpus.flatMap(({ model }) => model ?? []);
  if (gpuModel !== undefined) mustBeAmong(models, gpuModel, 'GPU model');
  const asks = [cpus, memory, gpus, gpuModel, now].some((part) => part !== undefined);
  const nodes = withProperties(all, options)
    .map((node) => ({ ...node, fits: asks ? fitOf(node, options) : undefined }))
    .filter(({ fits }) => (now ? fits === 'now' : fits !== 'no'));
  session.show(nodes, () => {
    printTable(
      ['NODE', 'STATE', ...(asks ? ['FITS'] : []), 'CPUS USED', 'MEMORY', 'GPUS USED', 'REASON', ...property],
      nodes.map((node) => [
        node.name,
        node.state,
        ...(node.fits ? [node.fits] : []),
        `${node.cpus.used}/${node.cpus.total}`,
        describeMemory(node),
        describeGpus(node),
        node.reason,
        ...property.map((name) => node.properties[name]?.join(' | ') ?? null),
      ]),
    );
    const free = freeResourcesIn(nodes);
    const supplies = [{ ...free.cpus, model: 'CPUs' }, ...free.gpus];
    print(`\nFree: ${supplies.map(({ free, total, model }) => `${free} of ${total} ${model ?? 'GPUs'}`).join(', ')}`);
  });
}

async function listJobsOn(session: Session, name: string, node: string): Promise<void> {
  const cluster = await session.connect(name);
  const names = (await session.api.listNodes({ cluster })).map((one) => one.name);
  mustBeAmong(names, node, 'name');
  const { jobs } = currentValue(await session.api.readNodeJobs({ cluster, node }));
  const rows = jobs.map((job) => [
    ...[job.id, job.user, job.name, job.state, job.cpus, job.gpus],
    ...[job.elapsedSeconds, job.timeLimitSeconds].map((span) => (span === null ? null : formatDuration(span))),
  ]);
  session.show(jobs, () => printTable(['ID', 'USER', 'NAME', 'STATE', 'CPUS', 'GPUS', 'ELAPSED', 'LIMIT'], rows));
}

export function addNodeCommands(program: Command): void {
  clusterCommand(program, 'nodes', 'list the nodes, with their states and what is in use')
    .option('-p, --property <name...>', 'add a column; --json has them all', listed)
    .option('--partition <name>', 'only those in this partition')
    .option('--feature <name...>', 'only those with all these features', listed)
    .option('--where <property=value...>', 'only those with these properties', pair)
    .option('--cpus <count>', 'only those that fit this many CPUs, now or when empty', wholeNumber)
    .option('--memory <amount>', 'the same for memory, such as 64G', bytes)
    .option('--gpus <count>', 'the same for GPUs', wholeNumber)
    .option('--gpu-model <name>', 'the same for GPUs of this model')
    .option('--now', 'only those that fit now')
    .option('--jobs <node>', "list all users' jobs on this node instead")
    .action((options: Options) =>
      withSession(program, (session) =>
        options.jobs === undefined ? listNodes(session, options) : listJobsOn(session, options.cluster, options.jobs),
      ),
    );
  addPolicyCommands(program);
}
