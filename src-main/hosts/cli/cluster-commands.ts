import { SCHEDULERS } from '../../schedulers/registry';
import { resolve } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { CHECK_LABELS, TRANSPORTS, type CheckResult, type TransportName } from '../../contract/clusters';
import { JobdeckError } from '../../contract/common';
import { readUserFile } from '../../platform/storage/user-file';
import { wholeNumber } from './arguments';
import { print, printJson, printTable, warn } from './output';
import { withSession, type Session } from './session';

interface AddOptions {
  ssh: string;
  sshConfig?: string;
  identity?: string;
  setup?: string;
  jump?: string;
  transport?: TransportName;
  scheduler?: string;
  slurmCluster?: string;
  root?: string;
  poll?: number;
  worker?: { host: string; slots: number }[];
}

/** A pool has no controller to spare. */
const POOL_POLL_SECONDS = 10;

function workerWithSlots(text: string, earlier: AddOptions['worker'] = []): AddOptions['worker'] {
  const [, host, slots = ''] = /^(.+):(\d+)$/.exec(text) ?? [];
  if (host === undefined) throw new InvalidArgumentError('Write it as HOST:SLOTS, such as gpu1:4 or me@gpu1:2222:4.');
  return [...earlier, { host, slots: wholeNumber(slots) }];
}

const MARKS: Record<CheckResult['outcome'], string> = {
  passed: 'ok',
  warning: 'warning',
  failed: 'FAILED',
  skipped: 'skipped',
};
const absolute = (path: string | undefined): string | null =>
  path === undefined ? null : path.startsWith('~') ? path : resolve(path);

async function add(session: Session, name: string, options: AddOptions): Promise<void> {
  const ssh = {
    host: options.ssh,
    configFile: absolute(options.sshConfig),
    identityFile: absolute(options.identity),
    setup: options.setup,
    jump: options.jump,
    transport: options.transport,
  };
  const { worker: workers, root, slurmCluster } = options;
  const { scheduler = workers && 'pool', poll: pollSeconds = workers && POOL_POLL_SECONDS } = options;
  const settings = { name, ssh, scheduler, slurmCluster, root, pollSeconds, roster: workers && { workers } };
  const profile = await session.api.saveCluster({ settings });
  session.show(profile, () => print(`Saved ${profile.name}. Try it with: jobdeck cluster check ${profile.name}`));
}

async function list(session: Session): Promise<void> {
  const { clusters, problem } = await session.api.listClusters({});
  if (problem) throw JobdeckError.from(problem);
  const profiles = clusters.map(({ link: _link, detected: _detected, ...profile }) => profile);
  session.show(profiles, () =>
    printTable(
      ['NAME', 'HOST', 'SCHEDULER', 'POLL', 'ROOT'],
      profiles.map(({ name, ssh, scheduler, pollSeconds, root }) => [
        name,
        ssh?.host ?? 'this computer',
        scheduler ?? 'detected',
        pollSeconds === 0 ? 'manual' : `${pollSeconds} s`,
        root ?? 'default',
      ]),
    ),
  );
}

async function check(session: Session, name: string): Promise<void> {
  const steps = await session.api.checkCluster({ cluster: (await session.cluster(name)).id });
  const failed = steps.find(({ outcome }) => outcome === 'failed');
  if (failed && session.unanswered)
    Object.assign(failed, { detail: session.unanswered.message, problem: session.unanswered.problem });
  session.show({ name, ok: !failed, steps }, () =>
    printTable(
      ['CHECK', 'RESULT', 'DETAIL'],
      steps.map((result) => [CHECK_LABELS[result.step], MARKS[result.outcome], result === failed ? '' : result.detail]),
    ),
  );
  // The command was right even where the profile is not.
  if (failed?.problem) throw JobdeckError.from({ ...failed.problem, kind: 'failed' });
}

async function remove(session: Session, name: string): Promise<void> {
  await session.api.removeCluster({ cluster: (await session.cluster(name)).id });
  session.show({ removed: name }, () =>
    print(`Removed ${name} and its saved history. Its jobs and files on the cluster are untouched.`),
  );
}

async function exportProfiles(session: Session, names: string[]): Promise<void> {
  const chosen = await Promise.all(names.map(async (name) => (await session.cluster(name)).id));
  const { text, leftOut } = await session.api.exportProfiles({ clusters: names.length > 0 ? chosen : undefined });
  printJson(JSON.parse(text));
  warn(leftOut);
}

async function importProfiles(session: Session, path: string): Promise<void> {
  const added = await session.api.importProfiles({ text: await readUserFile(path, 'file'), save: true });
  session.show(added, () => {
    if (added.length === 0) print('Every cluster in that file is saved already.');
    else
      printTable(
        ['ADDED', 'HOST', 'JUMP', 'SET-UP LINE'],
        added.map(({ name, ssh }) => [name, ssh?.host ?? null, ssh?.jump ?? null, ssh?.setup ?? null]),
      );
  });
}

export function addClusterCommands(program: Command): void {
  const cluster = program.command('cluster').description('keep profiles of clusters');
  cluster
    .command('add <name>')
    .description('save a cluster')
    .requiredOption('--ssh <host>', 'an alias from the SSH config, or [user@]host[:port]')
    .option('--ssh-config <file>', 'an SSH config other than ~/.ssh/config')
    .option('--identity <file>', 'a private key, if the SSH config names none')
    .option('--jump <host>', 'hosts to pass first, as for ssh -J')
    .addOption(new Option('--transport <name>', 'chosen by what the host needs unless given').choices(TRANSPORTS))
    .option('--setup <line>', 'runs in your login shell first, such as "module load slurm"')
    .addOption(new Option('--scheduler <kind>', 'detected unless given').choices(SCHEDULERS.map(({ kind }) => kind)))
    .option('--slurm-cluster <name>', 'where the login reaches several Slurm clusters, the one to use')
    .option('--worker <host:slots>', 'a worker of a pool, as the head reaches it; repeat it for more', workerWithSlots)
    .option('--root <folder>', 'where sweeps go on the cluster (default: ~/jobdeck)')
    .option(
      '--poll <seconds>',
      'how often the app asks the scheduler; 0 is manual (default: 60, with workers 10)',
      wholeNumber,
    )
    .action((name: string, options: AddOptions) => withSession(program, (session) => add(session, name, options)));
  cluster
    .command('list')
    .description('list the saved clusters')
    .action(() => withSession(program, list));
  cluster
    .command('check <name>')
    .description('try everything that Jobdeck needs from a cluster')
    .action((name: string) => withSession(program, (session) => check(session, name)));
  cluster
    .command('remove <name>')
    .description('forget a cluster')
    .action((name: string) => withSession(program, (session) => remove(session, name)));
  cluster
    .command('export [name...]')
    .description('print profiles as a file to pass on; it holds your set-up lines, but no password or key')
    .action((names: string[]) => withSession(program, (session) => exportProfiles(session, names)));
  cluster
    .command('import <file>')
    .description('add the profiles of such a file')
    .action((path: string) => withSession(program, (session) => importProfiles(session, path)));
}
