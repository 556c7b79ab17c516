import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { epochSeconds, failure, formatDuration, inputError, JobdeckError, toProblem } from '../../contract/common';
import { ACCEPTS_SETUP, servesPage, type InteractiveJob } from '../../contract/interactive';
import { readSweepFile } from '../../features/sweeps/plan/sweep-file';
import { scaled } from '../../features/sweeps/track/pauses';
import { openBrowser } from '../../platform/open-address';
import { dataFolder } from '../../platform/storage/data-folder';
import { readUserFile } from '../../platform/storage/user-file';
import { keepForwarding } from './access-commands';
import { oneCluster, resourceSetting, wholeNumber } from './arguments';
import { attach, signingInIfNeeded } from './attach';
import { clusterCommand } from './command';
import { hasDisplay } from './launch-window';
import { note, print, printTable, shortList, warn } from './output';
import { interruptibly, withSession, type Session } from './session';
import { connectFor, sweepCommand } from './sweep-session';

const PAUSES_MS = { first: scaled(1000), last: scaled(30_000) };

interface StartOptions {
  cluster: string;
  set?: Record<string, string>;
  setup?: string[];
}

async function definitionIn(
  path: string,
): Promise<Record<string, unknown> & { resources?: object; setup?: string | undefined }> {
  if (!/\.(ya?ml|json)$/i.test(path)) return { script: await readUserFile(path, 'script') };
  const { files, ...definition } = (await readSweepFile(path)).definition;
  return { ...definition, ...(files.length > 0 && { files }) };
}

async function start(session: Session, what: string, { cluster: name, set, setup = [] }: StartOptions): Promise<void> {
  const kind = what === 'shell' || what === 'jupyter' ? what : 'command';
  const base = kind === 'command' ? await definitionIn(what) : {};
  const lines = [base.setup ?? [], setup].flat();
  const definition = { ...base, resources: { ...base.resources, ...set }, ...(lines.length > 0 && { setup: lines }) };
  const job = await session.api.startInteractive({ cluster: await session.connect(name), kind, definition });
  session.show(job, () =>
    print(`${job.id} is job ${job.jobId ?? '-'}. Open it with: jobdeck interactive open ${job.id}`),
  );
}

/** Without a name, only the clusters on which this computer knows of one that has not ended are asked. */
async function list(session: Session, name: string | undefined): Promise<void> {
  const { api } = session;
  const clusters = name ? [await session.cluster(name)] : (await api.listClusters({})).clusters;
  const remote = clusters.filter(({ ssh }) => ssh);
  const jobs: InteractiveJob[] = [];
  for (const { id: cluster, name: own } of clusters) {
    const known = await api.listInteractive({ cluster });
    const asks = remote.length <= 1 || known.some(({ ended }) => !ended);
    const ask = () => api.connect({ cluster }).then(() => api.listInteractive({ cluster, fresh: true }));
    const stale = (error: unknown): InteractiveJob[] => {
      if (name) throw error;
      warn([`${own} was not asked: ${toProblem(error).message}`]);
      return known;
    };
    if (!asks && remote.some(({ id }) => id === cluster))
      note(`For what other computers have started on ${own}, add: -c ${own}`);
    jobs.push(...(asks ? await ask().catch(stale) : known));
  }
  session.show(jobs, () =>
    printTable(
      ['ID', 'KIND', 'CLUSTER', 'JOB', 'STATE', 'NODES', 'TIME LEFT', 'REASON'],
      jobs.map(({ id, kind, cluster, jobId, state, nodes, endsAt, reason, problem }) => [
        ...[id, kind, clusters.find((one) => one.id === cluster)?.name ?? cluster, jobId, state, shortList(nodes)],
        endsAt === null ? null : formatDuration(Math.max(0, endsAt - epochSeconds())),
        problem?.message ?? reason,
      ]),
    ),
  );
}

/** Signs in for it. One that another computer has started is looked for first. */
async function connectTo(session: Session, id: string, name: string | undefined): Promise<void> {
  const { api } = session;
  const isKnown = (): Promise<boolean> => api.getSweep({ sweep: id }).then(Boolean, () => false);
  const { clusters } = await api.listClusters({});
  const remote = clusters.filter(({ ssh }) => ssh);
  const where = name ?? (remote.length === 1 ? remote[0]?.name : undefined);
  if (where && !(await isKnown())) await api.listInteractive({ cluster: await session.connect(where), fresh: true });
  if (!(await isKnown()))
    throw inputError(`There is no interactive job "${id}".`, {
      hint: 'If another computer has started it, name its cluster with -c.',
    });
  await connectFor(session, id);
}

async function untilRunning({ interactive }: Session, id: string, signal: AbortSignal): Promise<InteractiveJob> {
  let said = '';
  for (let pause = PAUSES_MS.first; ; pause = Math.min(pause * 1.5, PAUSES_MS.last)) {
    const job = await interactive.jobs.refreshed(id);
    if (job.problem) {
      note(job.problem.output ?? '');
      throw JobdeckError.from(job.problem);
    }
    if (job.ended) throw failure(`${id} has ended as ${job.state}.`);
    if (job.state === 'running') return job;
    const news = `${id} is ${job.state}${job.reason ? ` (${job.reason})` : ''}.`;
    if (news !== said) note((said = news));
    await delay(pause, null, { signal });
  }
}

async function open(session: Session, id: string, command: string[] = []): Promise<void> {
  const { cluster, jobId, kind, endsAt, warnsAt } = await interruptibly((signal) => untilRunning(session, id, signal));
  const warnOfEnd = (): boolean =>
    process.stderr.write(
      `\r\njobdeck: ${id} ends in ${formatDuration(Math.max(0, (endsAt ?? 0) - epochSeconds()))}. Save your work.\r\n`,
    );
  // A timer takes no more than 24 days.
  if (warnsAt !== null) setTimeout(warnOfEnd, Math.min(2 ** 31 - 1, (warnsAt - epochSeconds()) * 1000)).unref();
  if (!servesPage({ kind }) || command.length > 0) return attach(session, { cluster, interactive: id }, command);
  const url = await signingInIfNeeded((signsInAgain) => session.api.openInteractive({ id, signsInAgain }));
  session.show({ url }, () => print(url));
  note('Ctrl-C closes this address. The job goes on.');
  if (process.stdout.isTTY && hasDisplay()) await openBrowser(url, dataFolder());
  await keepForwarding(session, cluster, jobId ?? '');
}

export function addInteractiveCommands(program: Command): void {
  const group = program.command('interactive').description('run a shell, a notebook or a server as a job, and open it');
  clusterCommand(
    group,
    'start <what>',
    'submit "shell", "jupyter", or a script or sweep file that serves a page on {port}',
  )
    .option('--set <resource=value>', 'such as gpus=1 or time=4:00:00; can be repeated', resourceSetting)
    .option(
      '--setup <line>',
      'a set-up line, or the name of a saved set-up; can be repeated',
      (line: string, earlier?: string[]) => [...(earlier ?? []), line],
    )
    .action((what: string, options: StartOptions) => withSession(program, (session) => start(session, what, options)));
  const command = (usage: string, description: string): Command =>
    group.command(usage).description(description).option('-c, --cluster <name>', 'the cluster to look on', oneCluster);
  command('list', 'list them, with those that other computers have started').action(
    ({ cluster }: { cluster?: string }) => withSession(program, (session) => list(session, cluster)),
  );
  command('open <id> [command...]', 'wait until it runs, and open its page or its terminal').action(
    (id: string, line: string[], { cluster }: { cluster?: string }) =>
      withSession(program, async (session) => {
        await connectTo(session, id, cluster);
        await open(session, id, line);
      }),
  );
  command('stop <id>', 'cancel its job').action((id: string, { cluster }: { cluster?: string }) =>
    withSession(program, async (session) => {
      await connectTo(session, id, cluster);
      await session.interactive.jobs.get(id);
      await session.api.cancelSweep({ sweep: id });
      session.show(await session.interactive.jobs.get(id), () => print(`Stopped ${id}.`));
    }),
  );
}

interface DebugOptions {
  run: number;
  keep?: boolean;
  yes?: boolean;
}

async function debug(session: Session, sweep: string, line: string[], { run, keep, yes }: DebugOptions): Promise<void> {
  await connectFor(session, sweep);
  const { id, warning } = await session.api.debugRun({ sweep, run, acceptsSetup: yes }).catch((error: unknown) => {
    const problem = toProblem(error);
    throw problem.field === ACCEPTS_SETUP ? JobdeckError.from({ ...problem, hint: 'To go ahead, add --yes.' }) : error;
  });
  warn(warning ? [warning] : []);
  try {
    await open(session, id, line);
  } finally {
    // After a lost link, it can be opened again.
    if (!keep) await session.api.cancelSweep({ sweep: id }).catch(() => undefined);
  }
}

export function addDebugCommand(group: Command): void {
  sweepCommand(
    group,
    'debug <id> [command...]',
    "open a terminal in a new job with a run's resources, set-up and files",
    (session, sweep, command) => debug(session, sweep, command.args.slice(1), command.opts()),
  )
    .requiredOption('--run <number>', 'which run', wholeNumber)
    .option('--keep', 'leave the job running when the terminal ends')
    .option('--yes', 'run its set-up lines even in a folder that holds what the run wrote');
}
