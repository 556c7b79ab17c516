import { clusterCommand, defaultCluster } from './command';
import type { Command } from 'commander';
import { LOCAL_CLUSTER } from '../../contract/clusters';
import {
  findingsIn,
  formatEnergy,
  formatMetric,
  METRIC_NAMES,
  streamNames,
  type Telemetry,
} from '../../contract/telemetry';
import { inputError, JobdeckError, plural, toProblem } from '../../contract/common';
import type { TelemetrySource } from '../../contract/api/telemetry';
import { listed, oneCluster, wholeNumber } from './arguments';
import { print, printTable, warn } from './output';
import { withSession, type Session } from './session';

interface Options {
  cluster?: string | undefined;
  job?: string;
  points?: number;
  columns?: string[];
}

async function sourceOf(session: Session, typed: string | undefined, options: Options): Promise<TelemetrySource> {
  const { job, columns } = options;
  if (typed === undefined) {
    if (options.cluster !== undefined && job !== undefined)
      return { cluster: await session.connect(options.cluster), job };
    throw inputError('Name a file, or a cluster and a job.', {
      hint: 'jobdeck telemetry PATH, or jobdeck telemetry -c NAME --job ID',
    });
  }
  const cluster = await session.connect(options.cluster ?? LOCAL_CLUSTER);
  const { path, isFolder } = await session.api.locatePath({ cluster, path: typed });
  if (isFolder && job !== undefined) return { cluster, dataset: path, datasetJob: job };
  if (isFolder)
    throw inputError(`${typed} is a folder.`, { hint: 'If it is a dataset, name one of its jobs with --job.' });
  if (job !== undefined) throw inputError(`--job goes with a dataset's folder, and ${typed} is a file.`);
  return { cluster, path, columns };
}

/** The window asks for the names of a file's columns. Here the error offers them. */
async function withColumnsOffered(session: Session, source: TelemetrySource, error: unknown): Promise<never> {
  const problem = toProblem(error);
  if (problem.field !== 'columns' || !('path' in source) || source.columns) throw error;
  const { guesses } = await session.api.previewColumns(source);
  throw JobdeckError.from({
    ...problem,
    hint: `Name its columns, with - for one to skip. They look like: --columns=${guesses.join()}`,
  });
}

function printForPeople(telemetry: Telemetry): void {
  const { streams, totals } = telemetry;
  const names = streamNames(streams);
  const rows = streams.flatMap(({ metrics, unavailable, samples }, index) =>
    METRIC_NAMES.flatMap((name) => {
      const metric = metrics[name];
      const figures =
        metric && [metric.min, metric.mean, metric.p95, metric.max].map((value) => formatMetric(name, value));
      return figures || unavailable.includes(name)
        ? [[names[index] ?? '', name, samples, ...(figures ?? ['not available'])]]
        : [];
    }),
  );
  if (rows.length > 0) printTable(['STREAM', 'METRIC', 'SAMPLES', 'MIN', 'MEAN', 'P95', 'MAX'], rows);
  else if (totals.length > 0) print(totals.map((total) => total.join(': ')).join('\n'));
  else print('No samples.');
  const joules = streams.reduce((sum, { energyJoules }) => sum + (energyJoules ?? 0), 0);
  if (joules > 0) print(`GPU energy: ${formatEnergy(joules)}`);
  for (const { summary, evidence } of findingsIn(telemetry)) print(`${summary} ${evidence}`);
}

async function printTelemetry(session: Session, typed: string | undefined, options: Options): Promise<void> {
  const source = await sourceOf(session, typed, options);
  const read = (points: number | undefined) =>
    session.api.readTelemetry({ source, points }).catch((error: unknown) => withColumnsOffered(session, source, error));
  const { problem, readAt: _, ...telemetry } = await read(options.points);
  if (problem) throw JobdeckError.from(problem);
  warn([
    ...telemetry.notes,
    ...(telemetry.skippedRows > 0 ? [`Skipped ${plural(telemetry.skippedRows, 'row')} that could not be read.`] : []),
  ]);
  // The trend of memory needs its curve.
  const hasTrend =
    options.points === undefined && telemetry.allocation?.isLive && telemetry.allocation.memoryBytesPerNode;
  const studied = hasTrend ? await read(200) : telemetry;
  session.show({ ...telemetry, findings: findingsIn(studied) }, () => printForPeople(studied));
}

export function addTelemetryCommand(program: Command): void {
  program
    .command('telemetry')
    .description('show the CPU, memory and GPU use of a job, or in a file')
    .argument('[path]', "a file of samples, or with --job a dataset's folder")
    .option('-c, --cluster <name>', 'the cluster of the job, or of the path', oneCluster)
    .option('--job <id>', 'a job of that cluster or dataset')
    .option('--points <count>', 'with --json, up to this many points per metric', wholeNumber)
    .option('--columns <names>', 'the columns of a file without a header', listed)
    .action(async (path: string | undefined, options: Options) => {
      const cluster =
        options.cluster ?? (path === undefined && options.job ? await defaultCluster(program) : undefined);
      await withSession(program, (session) => printTelemetry(session, path, { ...options, cluster }));
    });

  clusterCommand(program, 'record <id>', 'begin to sample a running job that Jobdeck did not submit').action(
    (job: string, { cluster }: { cluster: string }) =>
      withSession(program, async (session) => {
        const message = await session.api.startRecording({ cluster: await session.connect(cluster), job });
        session.show({ id: job, message }, () => print(message));
      }),
  );
}
