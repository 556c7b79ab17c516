import { setTimeout as delay } from 'node:timers/promises';
import { Option, type Command } from 'commander';
import { describeSuggestion, sharesOf } from '../../contract/details';
import {
  formatBytes,
  inputError,
  JobdeckError,
  plural,
  REDUCTIONS,
  RESULT_FORMATS,
  toProblem,
} from '../../contract/common';
import type { Reduction, ResultFormat } from '../../contract/common';
import {
  describeIndices,
  goalOf,
  groupResults,
  joinResults,
  rank,
  resultCsv,
  resultRecords,
} from '../../contract/sweeps';
import type { Compared, Objective, ResultCell } from '../../contract/sweeps';
import { fromFolder } from '../../platform/storage/user-file';
import { listed, RUNS_OPTION, wholeNumber } from './arguments';
import { print, printTable, warn } from './output';
import type { Session } from './session';
import { connectFor, sweepCommand } from './sweep-session';

const PROGRESS_MS = 100;
const RANKS_SHOWN = 10;

interface ResultOptions {
  csv?: boolean;
  group?: string[];
  reduce?: Reduction | 'all' | 'best';
  format?: ResultFormat;
  pattern?: string;
  file?: string;
}

/** The sweep's table, from the cluster if that can be read. */
async function tableOf(
  session: Session,
  id: string,
  reduce: ResultOptions['reduce'],
  way: object = {},
  like = id,
): Promise<Compared> {
  const { api } = session;
  const { results: earlier } = await api.getDefinition({ sweep: id });
  if (Object.keys(way).length > 0) await api.setResultSpec({ sweep: id, spec: { ...way, reduce: earlier.reduce } });
  const unreachable = await connectFor(session, id)
    .then(() => api.refreshSweep({ sweep: id }))
    .then(({ problem: doubt }) => (warn(doubt ? [doubt.message] : []), null), toProblem);
  const table = await api.readResults({ sweep: id, reduce, like, fetch: unreachable === null });
  const problem = unreachable ?? table.problem;
  if (problem?.field !== undefined) await api.setResultSpec({ sweep: id, spec: earlier });
  if (problem && (problem.field !== undefined || !table.columns.some(({ role }) => role === 'value')))
    throw JobdeckError.from(problem);
  const warnings = problem ? [`These are the results that were fetched earlier. ${problem.message}`] : table.warnings;
  const [sweep, { clusters }] = await Promise.all([api.getSweep({ sweep: id }), api.listClusters({})]);
  const cluster = clusters.find((one) => one.id === sweep.cluster)?.name ?? sweep.cluster;
  return { sweep, cluster, table: { ...table, warnings } };
}

async function results(session: Session, ids: string[], { csv, reduce, group, ...way }: ResultOptions): Promise<void> {
  const [first = '', ...others] = new Set(ids);
  for (const sweep of ids) await session.api.getSweep({ sweep });
  if (csv && session.json) throw inputError('Choose one of --csv and --json.');
  if (reduce === 'best') await objectiveOf(session, first);
  const parts: [Compared, ...Compared[]] = [await tableOf(session, first, reduce, way)];
  for (const id of others) parts.push(await tableOf(session, id, reduce, way, first));
  const joined = joinResults(parts);
  const table = group ? groupResults(joined, group) : joined;
  const left = parts.flatMap(({ sweep }) => sweep.runs).filter(({ state }) => group && state !== 'completed').length;
  warn([
    ...joined.warnings,
    ...(left > 0 ? [`The means leave out ${plural(left, 'run')} that did not complete.`] : []),
  ]);
  const names = table.columns.map(({ name }) => name);
  session.show(session.json && resultRecords(table), () =>
    csv ? print(resultCsv(table).slice(0, -1)) : printTable(names, table.rows),
  );
}

async function objectiveOf(session: Session, id: string): Promise<Objective> {
  const { objective } = await session.api.getDefinition({ sweep: id });
  if (!objective)
    throw inputError(`The sweep ${id} has no objective, so no run is the best.`, {
      hint: 'Give its file one, as in objective: { minimize: val_loss }, or choose "Best is" beside its chart.',
    });
  return objective;
}

async function best(session: Session, id: string, { top }: { top?: number }): Promise<void> {
  const objective = await objectiveOf(session, id);
  const { table } = await tableOf(session, id, 'best');
  const [{ name }, all] = [goalOf(objective), rank(table, objective)];
  const ranked = all.slice(0, top ?? (session.json ? undefined : RANKS_SHOWN));
  const printed = table.columns.flatMap((column) => (column.role === 'value' ? column.name : []));
  const left = ranked[0]?.missing ?? 0;
  warn([
    ...table.warnings,
    ...(all.length === 0
      ? [`No run has completed with a value of ${name}. They print: ${printed.join(', ') || 'nothing'}.`]
      : []),
    ...(left > 0 ? [`The mean of the best leaves out ${plural(left, 'run')} without a result.`] : []),
  ]);
  const hasRevisions = new Set(all.map(({ revision }) => revision)).size > 1;
  const shown = (cell: ResultCell): ResultCell => (typeof cell === 'number' ? Number(cell.toPrecision(6)) : cell);
  session.show(ranked, () =>
    printTable(
      [
        'RANK',
        ...Object.keys(all[0]?.parameters ?? {}),
        name,
        'DEVIATION',
        'RUNS',
        ...Object.keys(all[0]?.values ?? {}),
        ...(hasRevisions ? ['REVISION'] : []),
      ],
      ranked.map(({ parameters, mean, deviation, runs, missing, values, revision }, index) => [
        ...[
          index + 1,
          ...Object.values(parameters),
          shown(mean),
          shown(deviation),
          describeIndices(runs) + (missing > 0 ? ` (${missing} missing)` : ''),
        ],
        ...[...Object.values(values).map(shown), ...(hasRevisions ? [revision] : [])],
      ]),
    ),
  );
}

async function fetchFiles(
  session: Session,
  sweep: string,
  pattern: string,
  options: { to: string; runs?: number[] },
): Promise<void> {
  const { api } = session;
  const to = fromFolder('.', options.to);
  await connectFor(session, sweep);
  await api.fetchRunFiles({ sweep, pattern, runs: options.runs, to, existing: 'replace' });
  let [transfer] = await api.listTransfers({});
  while (transfer?.state === 'running') {
    await delay(PROGRESS_MS);
    [transfer] = await api.listTransfers({});
  }
  if (transfer?.problem) throw JobdeckError.from(transfer.problem);
  const { files = 0, totalBytes: bytes = 0, skipped = [] } = transfer ?? {};
  warn(skipped.map((why) => `Left out: ${why}`));
  session.show({ to, files, bytes, skipped }, () =>
    print(`Fetched ${plural(files, 'file')} (${formatBytes(bytes)}) into ${to}`),
  );
}

async function efficiency(session: Session, sweep: string): Promise<void> {
  await connectFor(session, sweep);
  await session.api.refreshSweep({ sweep });
  const found = await session.api.rateSweep({ sweep });
  const rows = sharesOf(found).map(({ name, shares, least, median, most }) => [
    name,
    shares.length,
    ...[least?.share, least && median, most?.share].map((share) =>
      share === undefined ? null : `${Math.round(share * 100)} %`,
    ),
  ]);
  session.show(found, () => {
    printTable(['USED', 'RUNS', 'LEAST', 'MEDIAN', 'MOST'], rows);
    if (describeSuggestion(found)) print(`Next time, ask for ${describeSuggestion(found)}.`);
  });
}

export function addResultCommands(group: Command): void {
  sweepCommand(group, 'efficiency <id>', 'compare what the runs used with what they asked for', efficiency);

  sweepCommand(group, 'best <id>', 'rank the configurations by the objective', (session, id, command) =>
    best(session, id, command.opts()),
  ).option('--top <count>', `how many (default: ${RANKS_SHOWN}, or all with --json)`, wholeNumber);

  sweepCommand(
    group,
    'results <id> [others...]',
    "show one table of the runs' parameters and values",
    async (session, _id, command) =>
      results(session, await Promise.all(command.args.map((name) => session.api.findSweep({ name }))), command.opts()),
  )
    .option('--group <names>', 'the mean and deviation over the runs that agree in these columns', listed)
    .option('--csv', 'print CSV')
    .addOption(
      new Option('--reduce <how>', 'what stands for a value that a run prints many times').choices([
        ...REDUCTIONS,
        'all',
        'best',
      ]),
    )
    .addOption(new Option('--format <format>', 'read the output this way from now on').choices(RESULT_FORMATS))
    .option('--pattern <regex>', 'read it with this regular expression from now on')
    .option('--file <path>', 'read this file of each run from now on');

  sweepCommand(
    group,
    'fetch <id> <pattern>',
    "download the runs' files into folders named by their parameters",
    (session, id, command) => fetchFiles(session, id, command.args[1] ?? '', command.opts()),
  )
    .requiredOption('--to <folder>', 'the local folder; files of the same names are replaced')
    .option(...RUNS_OPTION);
}
