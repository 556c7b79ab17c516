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
import { resultCsv, resultRecords } from '../../contract/sweeps';
import { fromFolder } from '../../platform/storage/user-file';
import { RUNS_OPTION } from './arguments';
import { print, printTable, warn } from './output';
import type { Session } from './session';
import { connectFor, sweepCommand } from './sweep-session';

const PROGRESS_MS = 100;

interface ResultOptions {
  csv?: boolean;
  reduce?: Reduction | 'all';
  format?: ResultFormat;
  pattern?: string;
  file?: string;
}

async function results(session: Session, sweep: string, { csv, reduce, ...way }: ResultOptions): Promise<void> {
  const { api } = session;
  await api.getSweep({ sweep });
  if (csv && session.json) throw inputError('Choose one of --csv and --json.');
  const { results: earlier } = await api.getDefinition({ sweep });
  if (Object.keys(way).length > 0) await api.setResultSpec({ sweep, spec: { ...way, reduce: earlier.reduce } });
  const unreachable = await connectFor(session, sweep)
    .then(() => api.refreshSweep({ sweep }))
    .then(({ problem: doubt }) => (warn(doubt ? [doubt.message] : []), null), toProblem);
  const table = await api.readResults({ sweep, reduce, fetch: unreachable === null });
  const problem = unreachable ?? table.problem;
  if (problem?.field !== undefined) await api.setResultSpec({ sweep, spec: earlier });
  if (problem && (problem.field !== undefined || !table.columns.some(({ role }) => role === 'value')))
    throw JobdeckError.from(problem);
  warn(problem ? [`These are the results that were fetched earlier. ${problem.message}`] : table.warnings);
  const names = table.columns.map(({ name }) => name);
  session.show(session.json && resultRecords(table), () =>
    csv ? print(resultCsv(table).slice(0, -1)) : printTable(names, table.rows),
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

  sweepCommand(group, 'results <id>', "show one table of the runs' parameters and values", (session, id, command) =>
    results(session, id, command.opts()),
  )
    .option('--csv', 'print CSV')
    .addOption(
      new Option('--reduce <how>', 'what stands for a value that a run prints many times').choices([
        ...REDUCTIONS,
        'all',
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
