import { setTimeout as delay } from 'node:timers/promises';
import { clusterCommand } from './command';
import {
  countsInWords,
  countStates,
  foldArrays,
  LAUNCH_FAILED,
  waitsAfterPreemption,
  JOB_ACTIONS,
  serialOf,
} from '../../contract/jobs';
import type { FoldedJob, JobAction } from '../../contract/jobs';
import type { Command } from 'commander';
import {
  epochSeconds,
  formatDuration,
  isoMinute,
  isoSecond,
  plural,
  signalName,
  toProblem,
} from '../../contract/common';
import { DEFAULT_POLL_MS } from '../../features/sweeps/track/poll-pacer';
import { jobIds, listed, span } from './arguments';
import { print, printJson, printTable, shortList, warn, type Cell } from './output';
import { interruptibly, withSession, type Session } from './session';

interface JobsOptions {
  cluster: string;
  user?: string[];
  job?: string[];
  array?: string[];
  property?: string[];
  allUsers?: boolean;
  since?: number;
  expand?: boolean;
  watch?: boolean;
}

const ACTIONS: Record<JobAction, { description: string; done: string }> = {
  cancel: { description: 'cancel jobs or arrays', done: 'Cancelled' },
  hold: { description: 'keep waiting jobs from starting', done: 'Held' },
  release: { description: 'let held jobs start', done: 'Released' },
  requeue: { description: 'put jobs back in the queue, to run again from the start', done: 'Requeued' },
  checkpoint: { description: 'send running jobs their checkpoint signal', done: 'Signalled' },
};

function cellsOf({ job, tasks }: FoldedJob, withIndex: boolean): Cell[] {
  const time = (seconds: number | null): string => (seconds === null ? '-' : formatDuration(seconds));
  const detail = job.grace
    ? 'being preempted'
    : job.noNewsSince !== null
      ? 'no news'
      : waitsAfterPreemption(job)
        ? 'preempted'
        : job.state === 'unknown' && job.schedulerState;
  const state = detail ? `${job.state} (${detail})` : job.state;
  // In any other state, the signal is only the scheduler's means.
  const isKilled = job.state === 'failed' && job.reason !== LAUNCH_FAILED;
  const cause = isKilled && job.signal ? signalName(job.signal) : job.exitCode;
  return [
    job.id,
    ...(withIndex ? [job.arrayIndex && `${job.arrayId ?? ''}[${job.arrayIndex}]`] : []),
    job.runName ?? job.name,
    job.user,
    job.tasks > 1 && tasks.length > 1 ? countsInWords(countStates(tasks)) : state + (cause ? ` (${cause})` : ''),
    job.partition,
    shortList(job.nodes),
    job.gpus > 0 ? `${job.gpus} ${job.gpuModels.join(',')}` : null,
    `${time(job.elapsedSeconds)} / ${time(job.timeLimitSeconds)}`,
    [job.reason, job.predictedStartAt && `starts about ${isoMinute(job.predictedStartAt)}`].filter(Boolean).join('; '),
    ...Object.values(job.properties).map((values) => values.join(' | ')),
  ];
}

/** Gives what prints them. */
async function readJobs(session: Session, options: JobsOptions): Promise<() => void> {
  const cluster = await session.connect(options.cluster);
  const { jobs, warnings } = await session.api.queryJobs({
    cluster,
    users: options.user,
    ids: options.job,
    arrayIds: options.array,
    allUsers: options.allUsers,
    sinceSeconds: options.since,
    properties: options.property,
  });
  // A task that was asked for by its own id keeps it.
  const named = new Set(options.job);
  const isApart = (id: string): boolean => options.expand === true || named.has(id);
  const apart = jobs.filter(({ id }) => isApart(id)).map((job): FoldedJob => ({ job, tasks: [] }));
  const rows = options.expand
    ? apart
    : [...foldArrays(jobs.filter(({ id }) => !isApart(id))), ...apart].sort(
        (a, b) => serialOf(a.job.id) - serialOf(b.job.id),
      );
  // Where a task's id does not show its array and index, a column does.
  const withIndex = rows.some(({ job }) => job.arrayIndex !== null && job.id !== job.arrayId && !job.id.includes('_'));
  const { words } = (await session.cluster(options.cluster)).detected ?? {};
  const header = [
    'ID',
    ...(withIndex ? ['ARRAY'] : []),
    'NAME',
    'USER',
    'STATE',
    (words?.partition ?? 'partition').toUpperCase(),
    'NODES',
    'GPUS',
    'ELAPSED',
    'REASON',
    ...new Set(options.property),
  ];
  return () => {
    warn(warnings);
    if (session.json)
      printJson(
        rows.map(({ job }) => job),
        options.watch ? 0 : 2,
      );
    else if (rows.length === 0) print('No jobs.');
    else
      printTable(
        header,
        rows.map((row) => cellsOf(row, withIndex)),
      );
  };
}

/** At the profile's pace, since each round is a poll of the scheduler. */
async function watchJobs(session: Session, options: JobsOptions, signal: AbortSignal): Promise<void> {
  const seconds = (await session.cluster(options.cluster)).pollSeconds || DEFAULT_POLL_MS / 1000;
  for (let show = await readJobs(session, options); ;) {
    if (!session.json) {
      console.clear();
      print(`${options.cluster} at ${isoSecond(epochSeconds())}, every ${seconds} s\n`);
    }
    show();
    await delay(seconds * 1000, null, { signal });
    show = await readJobs(session, options).catch((error: unknown) => {
      // A refused sign-in must not be tried over and over.
      if (!['connection', 'failed'].includes(toProblem(error).kind)) throw error;
      return () => warn([toProblem(error).message]);
    });
  }
}

async function act(
  session: Session,
  action: JobAction,
  ids: string[],
  { cluster: name, array }: { cluster: string; array?: boolean },
): Promise<void> {
  const { count, warnings } = await session.api.actOnJobs({
    cluster: await session.connect(name),
    action,
    ids,
    asArrays: array,
  });
  warn(warnings);
  session.show({ action, ids, count }, () => print(`${ACTIONS[action].done} ${plural(count, 'job')} on ${name}.`));
}

export function addJobCommands(program: Command): void {
  clusterCommand(program, 'jobs', 'list your unfinished jobs, or those that the options name')
    .option('-u, --user <user...>', 'jobs of these users', listed)
    .option('-j, --job <id...>', 'these jobs, finished or not', jobIds)
    .option('-a, --array <id...>', 'these arrays, finished or not', jobIds)
    .option(
      '-p, --property <name...>',
      "add a property of the jobs' nodes, such as gpu_model, or a field of the jobs",
      listed,
    )
    .option('--all-users', 'jobs of everyone')
    .option('--since <span>', 'also jobs that ended within this time, such as 7d', span)
    .option('--expand', 'a row for each task of an array')
    .option('-w, --watch', 'list them again at each poll, until interrupted; with --json, a line each time')
    .action((options: JobsOptions) =>
      withSession(program, async (session) =>
        options.watch
          ? interruptibly((signal) => watchJobs(session, options, signal))
          : (await readJobs(session, options))(),
      ),
    );

  for (const action of JOB_ACTIONS) {
    clusterCommand(program, action, ACTIONS[action].description)
      .argument('<id...>', 'jobs, arrays, or tasks such as 80_2', jobIds)
      .aliases(action === 'release' ? ['resume'] : [])
      .option('--array', "the whole array, where its id is also its first job's")
      .action((ids: string[], options: { cluster: string }) =>
        withSession(program, (session) => act(session, action, ids, options)),
      );
  }
}
