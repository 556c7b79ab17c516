import { clusterCommand } from './command';
import type { Command } from 'commander';
import { countsInWords, countStates, type Job } from '../../contract/jobs';
import {
  dayOf,
  decodeJobs,
  entryOf,
  foldHistory,
  formatHours,
  jobsCsv,
  jobsSince,
  mergeInto,
  weeksCsv,
  weeksOf,
} from '../../contract/history';
import type { HistoryEntry, Week } from '../../contract/history';
import { LONGEST_SPAN_SECONDS } from '../../contract/api/jobs';
import { epochSeconds, formatDuration, inputError, isoMinute, JobdeckError, toProblem } from '../../contract/common';
import { span } from './arguments';
import { print, printTable, warn, type Cell } from './output';
import { withSession, type Session } from './session';

const DEFAULT_SECONDS = 30 * 86400;

interface HistoryOptions {
  cluster: string;
  since?: number;
  weeks?: boolean;
  csv?: boolean;
  expand?: boolean;
}

/** Out of reach, a cluster still has the history that was saved. */
async function loadJobs(session: Session, name: string, sinceSeconds: number): Promise<Map<string, Job>> {
  const input = { cluster: (await session.cluster(name)).id, sinceSeconds };
  const saved = await session.api.readHistory(input);
  const fetched = await session
    .connect(name)
    .then(() => session.api.fetchHistory(input))
    .catch((error: unknown) => ({ ...saved, problem: toProblem(session.unanswered ?? error) }));
  const jobs = mergeInto(new Map(), [...decodeJobs(saved.jobs), ...decodeJobs(fetched.jobs)]);
  const { problem } = fetched;
  if (problem && jobs.size === 0) throw JobdeckError.from(problem);
  warn(fetched.warnings);
  if (problem) warn([`The history may be incomplete. ${problem.message} ${problem.hint ?? ''}`.trim()]);
  return jobs;
}

function cellsOf({ job, tasks, attempts, totalSeconds, coreHours, gpuHours }: HistoryEntry): Cell[] {
  return [
    job.id,
    job.runName ?? job.name,
    job.tasks > 1 ? countsInWords(countStates(tasks)) : job.state + (job.exitCode ? ` (${job.exitCode})` : ''),
    job.endedAt === null ? null : isoMinute(job.endedAt),
    attempts,
    formatDuration(totalSeconds),
    formatHours(coreHours),
    gpuHours > 0 ? formatHours(gpuHours) : null,
  ];
}

function showWeeks(session: Session, weeks: Week[]): void {
  session.show(weeks, () =>
    printTable(
      ['WEEK OF', 'ATTEMPTS', 'CORE-HOURS', 'GPU-HOURS'],
      weeks.map((week) => [dayOf(week.start), week.attempts, formatHours(week.coreHours), formatHours(week.gpuHours)]),
    ),
  );
}

function showEntries(session: Session, entries: HistoryEntry[]): void {
  const header = ['ID', 'NAME', 'STATE', 'ENDED', 'ATTEMPTS', 'TOTAL TIME', 'CORE-HOURS', 'GPU-HOURS'];
  session.show(session.json && entries.map(({ job, tasks, ...totals }) => ({ ...job, ...totals })), () =>
    entries.length > 0 ? printTable(header, entries.map(cellsOf)) : print('No jobs.'),
  );
}

async function showHistory(session: Session, options: HistoryOptions): Promise<void> {
  const { since = DEFAULT_SECONDS, csv } = options;
  if (csv && session.json) throw inputError('Choose one of --csv and --json.');
  if (since > LONGEST_SPAN_SECONDS) throw inputError('--since reaches back ten years at most.');
  const from = epochSeconds() - since;
  const jobs = jobsSince(await loadJobs(session, options.cluster, since), from);
  const weeks = options.weeks && weeksOf(jobs, from, epochSeconds());
  if (csv) print((weeks ? weeksCsv(weeks) : jobsCsv(jobs)).slice(0, -1));
  else if (weeks) showWeeks(session, weeks);
  else showEntries(session, options.expand ? jobs.map((job) => entryOf(job)) : foldHistory(jobs));
}

export function addHistoryCommands(program: Command): void {
  clusterCommand(program, 'history', 'list the jobs that you have run, with their attempts and hours')
    .option('--since <span>', 'how far back, such as 7d (default: 30d)', span)
    .option('--weeks', 'core-hours and GPU-hours by week')
    .option('--expand', 'a row for each task of an array')
    .option('--csv', 'print CSV, with a row for each task')
    .action((options: HistoryOptions) => withSession(program, (session) => showHistory(session, options)));
}
