import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { countsInWords } from '../../contract/arrays';
import { toProblem } from '../../contract/problem';
import type { SweepDefinition } from '../../contract/sweep-definition';
import type { Plan, Sweep } from '../../contract/sweeps';
import { formatDuration, plural } from '../../contract/units';
import { readSweepFile } from '../../sweeps/sweep-file';
import { CLUSTER_OPTION } from './arguments';
import { note, print, printTable, shortList, warn } from './output';
import { withSession, type Session } from './session';

const WAIT_PAUSES_MS = { first: 1000, last: 5000 };

function showSweep(session: Session, sweep: Sweep): void {
  session.show(sweep, () => {
    print(`${sweep.id}: ${countsInWords(sweep.counts)}\n${sweep.directory}\n`);
    printTable(
      ['RUN', ...sweep.parameterNames, 'STATE', 'JOB', 'EXIT', 'TIME', 'NODES', 'REASON'],
      sweep.runs.map((run) => [
        run.index,
        ...sweep.parameterNames.map((name) => run.parameters[name] ?? null),
        run.state,
        run.jobId,
        run.exitCode,
        run.startedAt === null || (run.ended && run.endedAt === null)
          ? null
          : formatDuration((run.endedAt ?? sweep.updatedAt) - run.startedAt),
        shortList(run.nodes),
        run.reason,
      ]),
    );
  });
  if (sweep.problem) warn([sweep.problem.message]);
  const unsent = sweep.runs.find(({ state }) => state === 'unsent');
  if (unsent)
    warn([
      `${plural(sweep.counts.unsent, 'run')} not sent: ${unsent.reason ?? ''}\nSend with: jobdeck sweep resume ${sweep.id}`,
    ]);
}

function showPlan(session: Session, plan: Plan): void {
  warn(plan.warnings);
  session.show(plan, () => {
    const names = Object.keys(plan.runs[0]?.parameters ?? {});
    const rows = plan.runs.map(({ index, parameters, options }) => [
      index,
      ...Object.values(parameters),
      options.join(' '),
    ]);
    printTable(['RUN', ...names, 'OPTIONS'], rows);
    print(`\n${plural(plan.runs.length, 'run')} in ${plural(plan.submissions, 'submission')}. The script of run 0:\n`);
    print(plan.runs[0]?.script.trimEnd() ?? '');
  });
}

/** The file is read before signing in, so that a typo costs no second factor. */
async function fromFile<T>(
  session: Session,
  path: string,
  clusterName: string,
  call: (input: { cluster: string; definition: SweepDefinition }) => Promise<T>,
): Promise<T> {
  const file = await readSweepFile(path);
  const cluster = await session.connect(clusterName);
  return call({ cluster, definition: file.definition }).catch((error: unknown) => {
    throw file.locate(error);
  });
}

async function connectFor({ api }: Session, sweep: string): Promise<void> {
  await api.connect({ cluster: (await api.getSweep({ sweep })).cluster });
}

async function list(session: Session): Promise<void> {
  const { api } = session;
  const { sweeps: summaries, problems } = await api.listSweeps({});
  warn(problems.map(({ message }) => message));
  const sweeps = await Promise.all(
    summaries.map(({ id: sweep, active }) =>
      (active ? api.refreshSweep({ sweep, askScheduler: false }) : api.getSweep({ sweep })).catch((error: unknown) => {
        warn([`${sweep} is shown as last seen. ${toProblem(error).message}`]);
        return api.getSweep({ sweep });
      }),
    ),
  );
  const { clusters } = await api.listClusters({});
  const rows = sweeps.map(({ id, cluster, createdAt, counts }) => [
    id,
    clusters.find((known) => known.id === cluster)?.name ?? cluster,
    new Date(createdAt * 1000).toLocaleString('sv').slice(0, 16),
    countsInWords(counts),
  ]);
  session.show(sweeps, () =>
    rows.length > 0 ? printTable(['ID', 'CLUSTER', 'SUBMITTED', 'RUNS'], rows) : print('No sweeps.'),
  );
}

async function waitFor(session: Session, id: string): Promise<Sweep> {
  const { api } = session;
  let sweep = await api.refreshSweep({ sweep: id });
  let said = '';
  for (let pause = WAIT_PAUSES_MS.first; ; pause = Math.min(pause * 1.1, WAIT_PAUSES_MS.last)) {
    if (!sweep.active && sweep.counts.unsent > 0) sweep = await api.resumeSweep({ sweep: id });
    if (!sweep.active) return sweep;
    await delay(pause);
    let news: string;
    try {
      sweep = await api.refreshSweep({ sweep: id, askScheduler: false });
      news = countsInWords(sweep.counts);
    } catch (error) {
      const { link } = (await api.listClusters({})).clusters.find((cluster) => cluster.id === sweep.cluster) ?? {};
      if (link?.state === 'needs-sign-in') await connectFor(session, id);
      // A lost link comes back by itself, and the runs go on meanwhile.
      else if (toProblem(error).kind !== 'connection') throw error;
      news = toProblem(error).message;
    }
    if (news !== said && process.stderr.isTTY) note(news);
    said = news;
  }
}

export function addSweepCommands(program: Command): void {
  const group = program.command('sweep').description('submit and follow parameter sweeps');
  const withFile = (
    name: string,
    description: string,
    work: (session: Session, path: string, cluster: string) => Promise<void>,
  ) =>
    group
      .command(`${name} <file>`)
      .description(description)
      .requiredOption(...CLUSTER_OPTION)
      .action((path: string, options: { cluster: string }) =>
        withSession(program, (session) => work(session, path, options.cluster)),
      );
  const withSweep = (name: string, description: string, work: (session: Session, sweep: string) => Promise<Sweep>) =>
    group
      .command(`${name} <id>`)
      .description(description)
      .action((id: string) =>
        withSession(program, async (session) => {
          await connectFor(session, id);
          showSweep(session, await work(session, id));
        }),
      );

  withFile('plan', 'show the runs of a sweep file, and send nothing', async (session, path, cluster) => {
    showPlan(session, await fromFile(session, path, cluster, session.api.planSweep));
  });
  withFile('submit', 'submit a sweep file', async (session, path, cluster) => {
    const sweep = await fromFile(session, path, cluster, session.api.submitSweep);
    warn(sweep.notices);
    showSweep(session, sweep);
  });
  group
    .command('list')
    .description('list your sweeps, newest first')
    .action(() => withSession(program, list));
  withSweep('status', 'show every run of a sweep', ({ api }, sweep) => api.refreshSweep({ sweep }));
  withSweep('wait', 'wait until no run is left to finish; exit 1 unless all completed', async (session, id) => {
    const sweep = await waitFor(session, id);
    if (sweep.counts.completed < sweep.runs.length) process.exitCode = 1;
    return sweep;
  });
  withSweep('resume', 'send the runs that are not queued yet', ({ api }, sweep) => api.resumeSweep({ sweep }));
  withSweep('cancel', 'cancel every run that has not ended', ({ api }, sweep) => api.cancelSweep({ sweep }));
}
