import { countsInWords, isFailure } from '../../contract/jobs';
import {
  describeCost,
  describeSearch,
  describeSilence,
  describeStuck,
  submitsAutomatically,
} from '../../contract/sweeps';
import type { Run, Sweep, SweepDefinition } from '../../contract/sweeps';
import { formatDuration, isoMinute, newToken, plural } from '../../contract/common';
import { print, printJsonWithRuns, printTable, shortList, warn, type Cell } from './output';
import type { Session } from './session';

const PLANNED_ROWS = 1000;
const RUNS_PER_PAGE = 200;
/** Only `status` lists more. */
const RUNS_LISTED = 50;

export function silenceWarning({ runs }: Sweep): string[] {
  const silent = runs.filter((run) => run.noNewsSince !== undefined);
  if (silent.length === 0) return [];
  const { message, hint } = describeSilence(
    silent.length,
    isoMinute(Math.min(...silent.flatMap((run) => run.noNewsSince ?? []))),
  );
  const ids = silent.map((run) => run.jobId).join(' ');
  return [`${message} ${hint} If it is gone for good: jobdeck pool run-elsewhere -c NAME ${ids}`];
}

/** Why runs are not moving. */
export function holdupWarning(sweep: Sweep): string[] {
  const { id, counts, holdup } = sweep;
  const stuck = describeStuck(sweep);
  if (stuck) return [`${stuck.message} ${stuck.hint}`];
  if (!holdup) return [];
  const how = submitsAutomatically(holdup)
    ? `They are submitted automatically while the app is open or "jobdeck sweep wait ${id}" runs. Otherwise:`
    : 'Send with:';
  return [`${plural(counts.unsent, 'run')} not submitted yet: ${holdup.reason}.\n${how} jobdeck sweep resume ${id}`];
}

function searchWarning(sweep: Sweep): string[] {
  const { message, hint } = describeSearch(sweep, sweep.active) ?? {};
  const commands = `jobdeck sweep extend ${sweep.id} FILE, or jobdeck sweep resume ${sweep.id}`;
  return message ? [`${message}\n${sweep.search?.state === 'running' ? (hint ?? '') : `To go on: ${commands}`}`] : [];
}

function printRuns(sweep: Sweep, runs: Run[]): void {
  const optional: [string, boolean, (run: Run) => Cell][] = [
    ['REPEAT', sweep.runs.some(({ repeat }) => repeat > 0), ({ repeat }) => repeat],
    [
      'GIVEN',
      runs.some(({ overrides }) => overrides),
      ({ overrides = {} }) =>
        Object.entries(overrides)
          .map((pair) => pair.join('='))
          .join(' '),
    ],
  ];
  const extras = optional.filter(([, isShown]) => isShown);
  const names = [...(sweep.hasNamedRuns ? ['NAME'] : []), ...sweep.parameterNames, ...extras.map(([name]) => name)];
  printTable(
    ['RUN', ...names, 'STATE', 'JOB', 'EXIT', 'TIME', 'NODES', 'REASON'],
    runs.map((run) => [
      run.index,
      ...(sweep.hasNamedRuns ? [run.name] : []),
      ...sweep.parameterNames.map((name) => run.parameters[name] ?? null),
      ...extras.map(([, , cellOf]) => cellOf(run)),
      run.state,
      run.jobId,
      run.exitCode,
      run.startedAt === null || (run.ended && run.endedAt === null)
        ? null
        : formatDuration((run.endedAt ?? sweep.updatedAt) - run.startedAt),
      shortList(run.nodes),
      run.state === 'unsent' && run.reason === sweep.holdup?.reason ? null : run.reason,
    ]),
  );
}

/** Of a large sweep, only the failures are listed, unless `listsAll` is set. */
export function showSweep(session: Session, sweep: Sweep, listsAll = false): void {
  session.show(sweep, () => {
    print(`${sweep.id}: ${countsInWords(sweep.counts)}\n${sweep.directory}\n`);
    const isWhole = listsAll || sweep.runs.length <= RUNS_LISTED;
    const failed = sweep.runs.filter(({ ended, state }) => ended && isFailure(state));
    if (isWhole) printRuns(sweep, sweep.runs);
    else if (failed.length > 0) printRuns(sweep, failed.slice(0, RUNS_LISTED));
    if (!isWhole && failed.length > RUNS_LISTED) print(`… and ${failed.length - RUNS_LISTED} more that failed.`);
    if (!isWhole) print(`To list every run: jobdeck sweep status ${sweep.id}`);
    if (sweep.counts.timeout > 0)
      print(`\nTo give those that timed out more time: jobdeck sweep retry ${sweep.id} --state timeout --time TIME`);
  });
  const problems = sweep.problem ? [sweep.problem.message] : [];
  warn([...problems, ...silenceWarning(sweep), ...holdupWarning(sweep), ...searchWarning(sweep)]);
}

export async function showPlan(session: Session, cluster: string, definition: SweepDefinition): Promise<void> {
  const [token, count] = [newToken(), session.json ? RUNS_PER_PAGE : PLANNED_ROWS];
  const pageFrom = (first: number) => session.api.planSweep({ cluster, definition, page: { token, first, count } });
  const plan = await pageFrom(0);
  warn(plan.warnings);
  if (session.json)
    return printJsonWithRuns(plan, async (first) => (first < plan.runCount ? (await pageFrom(first)).runs : []));
  const names = Object.keys(plan.runs[0]?.parameters ?? {});
  const rows = plan.runs.map(({ index, parameters, options }) => [
    index,
    ...Object.values(parameters),
    options.join(' '),
  ]);
  printTable(['RUN', ...names, 'OPTIONS'], rows);
  if (plan.runCount > rows.length)
    print(`… and ${plural(plan.runCount - rows.length, 'more run')}, which --json lists.`);
  const more = (plan.searchRuns ?? plan.runCount) - plan.runCount;
  const packed = plan.jobs < plan.runCount ? `, packed into ${plural(plan.jobs, 'job')},` : '';
  const later = more > 0 ? `, and ${more} more that the search chooses from their results` : '';
  print(
    `\n${plural(plan.runCount, 'run')}${packed} in ${plural(plan.submissions, 'submission')}${later}. ${describeCost(plan)}.`,
  );
  print(`The script of run 0:\n\n${plan.runs[0]?.script.trimEnd() ?? ''}`);
}
