import { Option, type Command } from 'commander';
import { countsInWords, STATES } from '../../contract/jobs';
import { LOCAL_CLUSTER } from '../../contract/clusters';
import {
  DATASET_SORTS,
  NODE_METRIC_NAMES,
  type Dataset,
  type DatasetSort,
  type Spread,
} from '../../contract/telemetry';
import type { DatasetFilter } from '../../contract/api/telemetry';
import { didYouMean, formatBytes, formatDuration, inputError, plural } from '../../contract/common';
import { oneCluster, wholeNumber } from './arguments';
import { note, print, printTable, shortList, warn } from './output';
import { withSession, type Session } from './session';

interface Options extends DatasetFilter {
  cluster?: string;
  jobs?: boolean;
  nodes?: boolean;
  node?: string;
  sort: DatasetSort;
  descending?: boolean;
  limit: number;
  offset: number;
  points?: number;
}
interface Location {
  cluster: string;
  folder: string;
}

const span = (seconds: number | null): string | null => (seconds === null ? null : formatDuration(seconds));
const utc = (seconds: number | null): string | null =>
  seconds === null ? null : new Date(seconds * 1000).toISOString().slice(0, 16).replace('T', ' ');
const rounded = (value: number | null): number | null => (value === null ? null : Number(value.toFixed(2)));

async function printCounts(session: Session, location: Location, dataset: Dataset): Promise<void> {
  const { wait, run } = await session.api.measureDataset({ ...location, filter: {} });
  const count = (number: number): string => number.toLocaleString('en');
  const spread = ({ median, p95 }: Spread) =>
    span(median) && `median ${span(median) ?? ''}, 95 % within ${span(p95) ?? ''}`;
  const [first, last] = [utc(dataset.firstSubmittedAt), utc(dataset.lastSubmittedAt)];
  const facts: [string, string | null][] = [
    ['Jobs', count(dataset.jobs) + (dataset.users > 0 ? `, of ${plural(dataset.users, 'user')}` : '')],
    ['GPU jobs', dataset.log && `${count(dataset.gpuJobs)} requested one, ${count(dataset.gpuAllocatedJobs)} got one`],
    ['Submitted', first && `${first} to ${last ?? ''} UTC`],
    ['States', dataset.log && countsInWords(dataset.states)],
    ['Wait time', spread(wait)],
    ['Run time', spread(run)],
    [
      'Telemetry',
      `${plural(dataset.jobsWithCpuFiles, 'job')} with CPU files, ${count(dataset.jobsWithGpuFiles)} with GPU files`,
    ],
    ['Labels', dataset.labels.map(({ label, jobs }) => `${label} (${count(jobs)})`).join(', ')],
    ['Node data', dataset.hasNodeData ? 'present' : 'absent'],
  ];
  session.show({ ...dataset, wait, run }, () =>
    print(facts.flatMap(([name, value]) => (value ? `${name.padEnd(11)}${value}` : [])).join('\n')),
  );
}

async function printJobs(session: Session, location: Location, filter: DatasetFilter, options: Options): Promise<void> {
  const { sort: key, descending = false, offset, limit } = options;
  const jobs = await session.api.listDatasetJobs({ ...location, filter, sort: { key, descending }, offset, limit });
  const rows = jobs.map((job) => [
    ...[job.id, job.state, utc(job.submittedAt), span(job.waitSeconds), span(job.elapsedSeconds), job.cpus, job.gpus],
    job.memoryBytesPerNode === null ? null : formatBytes(job.memoryBytesPerNode),
    [job.hasCpuFiles && 'cpu', job.gpuFiles > 0 && 'gpu'].filter(Boolean).join(),
    ...[job.label, shortList(job.nodes)],
  ]);
  const header = ['ID', 'STATE', 'SUBMITTED', 'WAIT', 'RUN', 'CPUS', 'GPUS', 'MEM/NODE', 'FILES', 'LABEL', 'NODES'];
  session.show(jobs, () => (jobs.length > 0 ? printTable(header, rows) : print('No job matches.')));
  const { jobs: matching } =
    jobs.length < limit ? { jobs: 0 } : await session.api.measureDataset({ ...location, filter });
  if (matching > offset + limit) note(`These are ${limit} of ${plural(matching, 'job')}. See --limit and --offset.`);
}

async function printNodes(session: Session, location: Location): Promise<void> {
  const { nodes } = await session.api.listDatasetNodes({ ...location, withData: true });
  const rows = nodes.map((node) => [
    node.name,
    node.jobs,
    node.gpuJobs,
    node.samples,
    rounded(node.meanLoad),
    rounded(node.peakLoad),
  ]);
  session.show(nodes, () => printTable(['NODE', 'JOBS', 'GPU JOBS', 'SAMPLES', 'MEAN LOAD', 'PEAK LOAD'], rows));
}

async function printNode(
  session: Session,
  location: Location,
  node: string,
  points: number | undefined,
): Promise<void> {
  const data = await session.api.readDatasetNode({ ...location, node, points });
  if (data.samples === 0) {
    const { nodes } = await session.api.listDatasetNodes({ ...location, withData: true });
    const sampled = nodes.flatMap(({ name, samples }) => (samples ? name : []));
    throw inputError(`The node data has no sample of ${node}.`, {
      hint: didYouMean(node, sampled) ?? '--nodes lists the nodes.',
    });
  }
  if (data.skippedRows > 0)
    warn([`Skipped ${plural(data.skippedRows, 'row')} of the node data that could not be read.`]);
  const rows = NODE_METRIC_NAMES.flatMap((name) => {
    const metric = data.metrics[name];
    return metric ? [[name, ...[metric.min, metric.mean, metric.max].map(rounded)]] : [];
  });
  session.show(data, () => printTable(['METRIC', 'MIN', 'MEAN', 'MAX'], rows));
}

async function printDataset(session: Session, folder: string, options: Options): Promise<void> {
  const location = { cluster: await session.connect(options.cluster ?? LOCAL_CLUSTER), folder };
  if (options.node !== undefined) return printNode(session, location, options.node, options.points);
  const dataset = await session.api.openDataset(location);
  warn(dataset.warnings);
  const { gpu, withFiles, state, label, search } = options;
  const filter = { gpu, withFiles, state, label, search };
  if (options.nodes) return printNodes(session, location);
  if (options.jobs ?? Object.values(filter).some(Boolean)) return printJobs(session, location, filter, options);
  return printCounts(session, location, dataset);
}

export function addDatasetCommand(program: Command): void {
  const ofJobs = ['jobs', 'gpu', 'withFiles', 'state', 'label', 'search'];
  program
    .command('dataset <folder>')
    .description('count or list the jobs and nodes of a folder of the MIT Supercloud Dataset')
    .option('-c, --cluster <name>', 'the cluster that the folder is on (default: local)', oneCluster)
    .option('--jobs', 'list its jobs, as each of the next five options does')
    .option('--gpu', 'those that requested a GPU')
    .option('--with-files', 'those that have CPU or GPU files')
    .addOption(new Option('--state <state>', 'those in this state').choices(STATES))
    .option('--label <label>', 'those with this label')
    .option('--search <text>', 'those whose id begins so, or of this array, user or node')
    .addOption(new Option('--sort <column>', 'the order of the jobs').choices(DATASET_SORTS).default('submittedAt'))
    .option('--descending', 'the highest first')
    .option('--limit <count>', 'at most this many jobs', wholeNumber, 50)
    .option('--offset <count>', 'leave out this many jobs first', wholeNumber, 0)
    .addOption(new Option('--nodes', 'list its nodes, with their jobs and load').conflicts(ofJobs))
    .addOption(new Option('--node <name>', "one node's data").conflicts([...ofJobs, 'nodes']))
    .option('--points <count>', 'with --node and --json, up to this many points per metric', wholeNumber)
    .action((folder: string, options: Options) =>
      withSession(program, (session) => printDataset(session, folder, options)),
    );
}
