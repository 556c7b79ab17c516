import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import {
  CHECK_LABELS,
  SCHEDULER_KINDS,
  TRANSPORTS,
  type CheckResult,
  type SchedulerKind,
  type TransportName,
} from '../../contract/clusters';
import { inputError, JobdeckError } from '../../contract/problem';
import { plural } from '../../contract/units';
import { readUserFile } from '../../storage/user-file';
import { CLUSTER_OPTION, wholeNumber } from './arguments';
import { print, printJson, printTable } from './output';
import { withSession, type Session } from './session';

interface AddOptions {
  ssh: string;
  sshConfig?: string;
  identity?: string;
  setup?: string;
  jump?: string;
  transport?: TransportName;
  scheduler?: SchedulerKind;
  root?: string;
  poll?: number;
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
  const settings = { name, ssh, scheduler: options.scheduler, root: options.root, pollSeconds: options.poll };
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
  session.show({ removed: name }, () => print(`Removed ${name}. Its jobs and files on the cluster are untouched.`));
}

async function exportProfiles(session: Session, names: string[]): Promise<void> {
  const chosen = await Promise.all(names.map(async (name) => (await session.cluster(name)).id));
  printJson(JSON.parse(await session.api.exportProfiles({ clusters: names.length > 0 ? chosen : undefined })));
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

async function resize(session: Session, name: string, slots: number): Promise<void> {
  const cluster = await session.connect(name);
  const { scheduler } = await session.api.describeSite({ cluster });
  if (!scheduler.capabilities.slots) throw inputError(`${scheduler.label} decides how many jobs run on ${name}.`);
  await session.api.saveCluster({ cluster, settings: { ...(await session.cluster(name)), slots } });
  await session.api.refresh({ cluster });
  session.show({ slots }, () => print(`${name} runs ${plural(slots, 'job')} at a time.`));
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
    .addOption(new Option('--scheduler <kind>', 'detected unless given').choices(SCHEDULER_KINDS))
    .option('--root <folder>', 'where sweeps go on the cluster (default: ~/jobdeck)')
    .option('--poll <seconds>', 'how often the app asks the scheduler; 0 is manual (default: 60)', wholeNumber)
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
    .description('print profiles as a file to pass on; it holds no secrets')
    .action((names: string[]) => withSession(program, (session) => exportProfiles(session, names)));
  cluster
    .command('import <file>')
    .description('add the profiles of such a file')
    .action((path: string) => withSession(program, (session) => importProfiles(session, path)));

  program
    .command('resize')
    .description('set how many jobs this computer, or a plain machine, runs at once')
    .requiredOption(...CLUSTER_OPTION)
    .argument('<slots>', '0 lets running jobs finish and starts no more', wholeNumber)
    .action((slots: number, options: { cluster: string }) =>
      withSession(program, (session) => resize(session, options.cluster, slots)),
    );
}
