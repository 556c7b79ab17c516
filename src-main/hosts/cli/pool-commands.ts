import { clusterCommand } from './command';
import { InvalidArgumentError, type Command } from 'commander';
import { currentValue, formatBytes, formatDuration, inputError, JobdeckError, plural } from '../../contract/common';
import { describeModels, describeProbe, type PoolStatus, type Worker } from '../../contract/clusters';
import { wholeNumber } from './arguments';
import { print, printTable, warn, type Cell } from './output';
import { withSession, type Session } from './session';

interface Options {
  cluster: string;
  gpuEach?: boolean;
}

function cellsOf(worker: Worker, now: number): Cell[] {
  const { name, isHead, state, running, slots, heardAt, machine, assignsGpus, sharesFolder } = worker;
  return [
    isHead ? `${name} (head)` : name,
    state,
    `${running}/${slots}`,
    machine?.cores ?? null,
    machine?.memoryBytes ? formatBytes(machine.memoryBytes) : null,
    describeModels(machine?.gpus ?? []) + (assignsGpus ? ', one per run' : ''),
    sharesFolder === null ? null : sharesFolder ? 'shared' : 'copied',
    heardAt === null ? 'never' : `${formatDuration(now - heardAt)} ago`,
  ];
}

function showPool(session: Session, status: PoolStatus): void {
  const { workers, now, paused, waiting } = status;
  const problems = [status.problem, ...workers.map(({ problem }) => problem)];
  warn(problems.flatMap((problem) => (problem ? `${problem.message}\n  ${problem.hint ?? ''}` : [])));
  session.show(status, () => {
    printTable(
      ['WORKER', 'STATE', 'RUNNING', 'CORES', 'MEMORY', 'GPUS', 'FOLDER', 'HEARD'],
      workers.map((worker) => cellsOf(worker, now)),
    );
    print(`\n${plural(waiting, 'run')} waiting.${paused ? ' The pool is paused.' : ''}`);
  });
}

/** With a number of slots, a worker that does not answer is added all the same. */
async function add(session: Session, host: string, given: number | undefined, options: Options): Promise<void> {
  const cluster = await session.connect(options.cluster);
  const probe = await session.api.probeWorker({ cluster, host });
  const problem = probe.problem ?? probe.headProblem;
  if (problem && given === undefined) throw JobdeckError.from(problem);
  const slots = given ?? probe.proposedSlots ?? 1;
  const status = await session.api.addWorker({ cluster, host, slots, assignsGpus: options.gpuEach });
  if (!session.json && !probe.problem) print(`${describeProbe(probe)}\nIt has ${plural(slots, 'slot')}.\n`);
  showPool(session, status);
}

/** Without a name it is the head, unless the pool was set up for that only to dispatch. */
async function workerToResize(session: Session, name: string, cluster: string): Promise<string | undefined> {
  const { slots, roster } = await session.cluster(name);
  if (slots !== null || !roster?.workers.length) return undefined;
  const names = currentValue(await session.api.readPool({ cluster })).workers.flatMap((worker) =>
    worker.isHead ? [] : worker.name,
  );
  if (names.length <= 1) return names[0];
  throw inputError(`Name the worker to resize: ${names.join(', ')}, or head.`);
}

async function resize(session: Session, named: string | undefined, slots: number, options: Options): Promise<void> {
  const cluster = await session.connect(options.cluster);
  const worker = named ?? (await workerToResize(session, options.cluster, cluster));
  const { workers } = await session.api.changeWorker({ cluster, worker, slots, assignsGpus: options.gpuEach });
  const subject = worker ?? (workers.length > 1 ? `The head of ${options.cluster}` : options.cluster);
  session.show({ slots, worker }, () => print(`${subject} runs ${plural(slots, 'job')} at a time.`));
}

function slotsIn(command: Command, text: string): number {
  try {
    return wholeNumber(text);
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    return command.error(`error: the number of slots, '${text}', is invalid. ${error.message}`);
  }
}

const withGpuOptions = (command: Command): Command =>
  command
    .option('--gpu-each', 'give each run one GPU (default: where there is one for each slot)')
    .option('--no-gpu-each', 'let each run see all GPUs');

export function addPoolCommands(program: Command): void {
  withGpuOptions(
    clusterCommand(program, 'resize', 'set how many jobs this computer, or a machine of a pool, runs at once'),
  )
    .usage('[-c <name>] [worker] <slots>')
    .argument('<worker>', 'can be left out for the head')
    .argument('[slots]', '0 lets running jobs finish and starts no more')
    .action((first: string, second: string | undefined, options: Options, command: Command) => {
      const slots = slotsIn(command, second ?? first);
      return withSession(program, (session) => resize(session, second && first, slots, options));
    });

  const pool = program.command('pool').description('run plain machines as one cluster');
  const command = (usage: string, description: string): Command => clusterCommand(pool, usage, description);
  const showing = ({ cluster }: Options, work: (session: Session, cluster: string) => Promise<PoolStatus>) =>
    withSession(program, async (session) => showPool(session, await work(session, await session.connect(cluster))));

  command('status', 'list the workers, what they run, and when they were last heard from').action((options: Options) =>
    showing(options, async ({ api }, cluster) => currentValue(await api.readPool({ cluster }))),
  );
  withGpuOptions(command('add', 'check a machine from the head, and add it as a worker'))
    .argument('<host>', "an alias from the head's SSH config, or [user@]host[:port]")
    .argument('[slots]', 'by default one per GPU, or else one per core', wholeNumber)
    .action((host: string, slots: number | undefined, options: Options) =>
      withSession(program, (session) => add(session, host, slots, options)),
    );
  command('remove <worker>', 'remove a worker; its runs finish first').action((worker: string, options: Options) =>
    showing(options, ({ api }, cluster) => api.removeWorker({ cluster, worker })),
  );
  const pausing = (paused: boolean) => (worker: string | undefined, options: Options) =>
    showing(options, ({ api }, cluster) =>
      worker === undefined ? api.pausePool({ cluster, paused }) : api.changeWorker({ cluster, worker, paused }),
    );
  command('pause [worker]', 'start no more runs, in the pool or on one worker; those that run go on').action(
    pausing(true),
  );
  command('resume [worker]', 'start runs again').action(pausing(false));
  command('run-elsewhere <ids...>', 'give up jobs of which there is no news, and start them again').action(
    (ids: string[], options: Options) =>
      withSession(program, async (session) => {
        const count = await session.api.runElsewhere({ cluster: await session.connect(options.cluster), ids });
        session.show({ count }, () => print(`Put ${plural(count, 'job')} back in the queue.`));
      }),
  );
  command('cancel', 'cancel every waiting and running job').action((options: Options) =>
    withSession(program, async (session) => {
      const count = await session.api.cancelEverything({ cluster: await session.connect(options.cluster) });
      session.show({ count }, () => print(`Cancelled ${plural(count, 'job')} on ${options.cluster}.`));
    }),
  );
}
