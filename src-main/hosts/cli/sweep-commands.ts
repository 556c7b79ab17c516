import { clusterCommand } from './command';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { countsInWords } from '../../contract/jobs';
import { isoMinute, toProblem } from '../../contract/common';
import {
  describeStuck,
  hasSucceeded,
  isInDoubt,
  isSearching,
  runsToChoose,
  submitsAutomatically,
  type Sweep,
} from '../../contract/sweeps';
import { scaled } from '../../features/sweeps/track/pauses';
import { RUNS_OPTION } from './arguments';
import { addDebugCommand } from './interactive-commands';
import { addRunLogCommand } from './log-commands';
import { print, printTable, showProgress, warn } from './output';
import { addRepairCommands } from './repair-commands';
import { addResultCommands } from './result-commands';
import { ReportedFailure, withSession, type Session } from './session';
import { AGAIN_OPTION, resumably, submitOnce } from './submitting';
import { holdupWarning, showPlan, showSweep, silenceWarning } from './sweep-output';
import { connectFor, sweepCommand, withSweepFile } from './sweep-session';

const WAIT_PAUSES_MS = { first: scaled(1000), last: scaled(5000) };
const CONFIRMING_PAUSES_MS = [300, 1000, 2000, 4000, 8000, 16_000];

interface FileOptions {
  cluster: string;
  trial?: boolean;
  again?: boolean;
}

async function list(session: Session): Promise<void> {
  const { api } = session;
  const { sweeps: all, problems } = await api.listSweeps({});
  const summaries = all.filter(({ isInteractive }) => !isInteractive);
  warn(problems.map(({ message }) => message));
  const sweeps = await Promise.all(
    summaries.map(({ id: sweep, active, holdup }) =>
      (active || isInDoubt(holdup)
        ? api.refreshSweep({ sweep, askScheduler: isInDoubt(holdup) })
        : api.getSweep({ sweep })
      ).catch((error: unknown) => {
        warn([`${sweep} is shown as last seen. ${toProblem(error).message}`]);
        return api.getSweep({ sweep });
      }),
    ),
  );
  const { clusters } = await api.listClusters({});
  const rows = sweeps.map(({ id, cluster, createdAt, counts }) => [
    id,
    clusters.find((known) => known.id === cluster)?.name ?? cluster,
    isoMinute(createdAt),
    countsInWords(counts),
  ]);
  session.show(sweeps, () =>
    rows.length > 0 ? printTable(['ID', 'CLUSTER', 'SUBMITTED', 'RUNS'], rows) : print('No sweeps.'),
  );
}

/** A job lingers for a moment after its script, and only then may the scheduler say that it ran out of memory. */
async function confirmed({ api }: Session, ended: Sweep): Promise<Sweep> {
  let sweep = ended;
  for (const pause of CONFIRMING_PAUSES_MS) {
    if (sweep.problem || !sweep.runs.some((run) => run.isUnconfirmed)) break;
    await delay(pause);
    sweep = await api.refreshSweep({ sweep: sweep.id });
  }
  return sweep;
}

const isMoving = (sweep: Sweep): boolean =>
  sweep.active || sweep.isRetrying || submitsAutomatically(sweep.holdup) || isSearching(sweep);

async function waitFor(session: Session, id: string): Promise<Sweep> {
  const { api } = session;
  const before = await api.getSweep({ sweep: id });
  let sweep = await api.refreshSweep({ sweep: id, send: true });
  if (sweep.holdup?.kind === 'interrupted') sweep = await api.resumeSweep({ sweep: id });
  const told = new Set(before.notices);
  let [hasWarned, wasSilent] = [false, false];
  for (let pause = WAIT_PAUSES_MS.first; ; pause = Math.min(pause * 1.1, WAIT_PAUSES_MS.last)) {
    if (!isMoving(sweep)) sweep = await confirmed(session, sweep);
    if (!isMoving(sweep)) return sweep;
    warn(sweep.notices.filter((notice) => !told.has(notice) && told.add(notice)));
    if (!hasWarned && (hasWarned = describeStuck(sweep) !== null)) warn(holdupWarning(sweep));
    const silence = silenceWarning(sweep);
    if (!wasSilent) warn(silence);
    wasSilent = silence.length > 0;
    await delay(pause);
    let news: string;
    try {
      sweep = await api.refreshSweep({ sweep: id, askScheduler: false, send: true });
      news = [countsInWords(sweep.counts), sweep.holdup?.reason].filter(Boolean).join('. ');
    } catch (error) {
      const { link } = (await api.listClusters({})).clusters.find((cluster) => cluster.id === sweep.cluster) ?? {};
      if (link?.state === 'needs-sign-in') await connectFor(session, id);
      // A lost link comes back by itself, and the runs go on meanwhile.
      else if (toProblem(error).kind !== 'connection') throw error;
      news = toProblem(error).message;
    }
    showProgress(sweep.runs.filter(({ ended }) => ended).length, sweep.search?.runs ?? sweep.runs.length, news);
  }
}

export function addSweepCommands(program: Command): void {
  const group = program.command('sweep').description('submit and follow parameter sweeps');
  const withFile = (
    name: string,
    description: string,
    work: (session: Session, path: string, options: FileOptions) => Promise<void>,
  ) =>
    clusterCommand(group, `${name} <file>`, description).action((path: string, options: FileOptions) =>
      withSession(program, (session) => work(session, path, options)),
    );
  const withSweep = (
    name: string,
    description: string,
    work: (session: Session, sweep: string, command: Command) => Promise<Sweep>,
  ) =>
    sweepCommand(group, `${name} <id>`, description, async (session, id, command) => {
      await connectFor(session, id);
      showSweep(session, await work(session, id, command));
    });

  // The file is read before signing in, so that a typo costs no second factor.
  withFile('plan', 'show the runs of a sweep file, and send nothing', (session, path, options) =>
    withSweepFile(session, path, async (definition) => {
      await showPlan(session, await session.connect(options.cluster), definition);
    }),
  );
  withFile('submit', 'submit a sweep file', (session, path, options) =>
    withSweepFile(session, path, async (definition) => {
      const cluster = await session.connect(options.cluster);
      const sweep = await submitOnce(session, cluster, definition, options);
      warn(sweep.notices);
      showSweep(session, sweep);
    }),
  )
    .option('--trial', 'send only the first run, and the rest on resume')
    .option(...AGAIN_OPTION);
  group
    .command('list')
    .description('list your sweeps, newest first')
    .action(() => withSession(program, list));
  sweepCommand(group, 'status <id>', 'show every run of a sweep', async (session, sweep) => {
    await connectFor(session, sweep);
    showSweep(session, await session.api.refreshSweep({ sweep }), true);
  });
  sweepCommand(
    group,
    'wait <id>',
    'wait until no run is left to finish; exit 1 unless all completed or were pruned',
    async (session, id) => {
      await connectFor(session, id);
      const sweep = await waitFor(session, id);
      showSweep(session, sweep);
      if (!sweep.runs.every(hasSucceeded) || runsToChoose(sweep) > 0) throw new ReportedFailure();
    },
  );
  withSweep(
    'resume',
    'submit the runs that are not queued yet, go on with a search, and in a pool repeat what a restart cut off',
    (session, sweep) => resumably(session, sweep, () => session.api.resumeSweep({ sweep })),
  );
  withSweep('cancel', 'cancel every run that has not ended', ({ api }, sweep, command) =>
    api.cancelSweep({ sweep, ...command.opts<{ runs?: number[] }>() }),
  ).option(...RUNS_OPTION);
  addRunLogCommand(group);
  addResultCommands(group);
  addRepairCommands(group);
  addDebugCommand(group);
}
