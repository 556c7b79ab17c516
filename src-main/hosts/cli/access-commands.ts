import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { inputError } from '../../contract/common';
import { reachThroughApp } from '../../features/interactive/app-socket';
import { words } from '../../platform/connection/quote';
import { dataFolder } from '../../platform/storage/data-folder';
import { jobIds, portNumber } from './arguments';
import { attach, signingInIfNeeded } from './attach';
import { clusterCommand } from './command';
import { note, print, warn } from './output';
import { interrupted, withSession, type Session } from './session';

const JOB_CHECK_MS = 60_000;

function oneJob(text: string): string {
  const [id = '', ...others] = jobIds(text);
  if (others.length > 0) throw inputError('Name one job, or one task of an array.');
  return id;
}

/** Keeps the process's forwards open until it is interrupted, or their job has ended. */
export async function keepForwarding({ api }: Session, cluster: string, job: string): Promise<void> {
  const stop = new AbortController();
  void interrupted().then(() => stop.abort());
  while (await delay(JOB_CHECK_MS, true, { signal: stop.signal }).catch(() => false)) {
    // A link that is down comes back by itself.
    const found = await api.queryJobs({ cluster, ids: [job] }).catch(() => null);
    if (found?.jobs.every(({ ended }) => ended)) return note(`Job ${job} has ended.`);
  }
}

async function forward(
  session: Session,
  job: string,
  port: number,
  options: { cluster: string; local?: number },
): Promise<void> {
  const cluster = await session.connect(options.cluster);
  const opened = await signingInIfNeeded((signsInAgain) =>
    session.api.forwardPort({ cluster, job, port, localPort: options.local, signsInAgain }),
  );
  const url = `http://127.0.0.1:${opened.localPort}/`;
  session.show({ ...opened, url }, () => print(`${url} leads to port ${port} of job ${job}. Ctrl-C stops it.`));
  const probe = await session.interactive.tunnels.connect({ cluster, job }, { port }).catch(() => null);
  if (probe) probe.end().resume();
  else warn([`Nothing answers on port ${port} of that job yet.`]);
  await keepForwarding(session, cluster, job);
}

async function sshConfig(session: Session, job: string, name: string): Promise<void> {
  const cluster = await session.connect(name);
  const command = [process.execPath, process.argv[1] ?? 'jobdeck', 'ssh-proxy', '-c', name, job];
  const home = process.env.JOBDECK_HOME ? ['env', `JOBDECK_HOME=${dataFolder()}`] : [];
  const line =
    process.platform === 'win32' ? command.map((word) => `"${word}"`).join(' ') : words([...home, ...command]);
  const entry = await session.interactive.sshEntryOf({ cluster, job }, [`ProxyCommand ${line.replaceAll('%', '%%')}`]);
  session.show(entry, () => print(entry.text.trimEnd()));
}

async function sshProxy(session: Session, job: string, name: string): Promise<void> {
  const address = { cluster: (await session.cluster(name)).id, job };
  const signIn = async (): Promise<Duplex> => {
    await session.connect(name);
    return signingInIfNeeded((signsInAgain) => session.interactive.sshServerOf({ ...address, signsInAgain }));
  };
  const server = (await reachThroughApp(dataFolder(), address)) ?? (await signIn());
  process.stdin.pipe(server).pipe(process.stdout);
  await Promise.race([once(server, 'close'), once(process.stdin, 'end'), interrupted()]);
  process.stdin.unpipe(server).pause();
  server.destroy();
}

export function addAccessCommands(program: Command): void {
  const command = (usage: string, description: string): Command => clusterCommand(program, usage, description);
  command(
    'shell [job] [command...]',
    'open a terminal on the login node or in a job, or run the command after -- there',
  )
    .option('--worker <name>', 'on this worker of a pool')
    .action((first: string | undefined, rest: string[], { cluster, worker }: { cluster: string; worker?: string }) => {
      // Commander does not say on which side of "--" a word was.
      const { rawArgs } = program as Command & { rawArgs: string[] };
      const line = rawArgs.includes('--') ? rawArgs.slice(rawArgs.indexOf('--') + 1) : [];
      const named = [first ?? [], ...rest].flat().slice(0, rest.length + Number(first !== undefined) - line.length);
      if (named.length > 1)
        throw inputError('Put -- before the command, as in: jobdeck shell -c NAME 812 -- nvidia-smi');
      const job = named[0] === undefined ? undefined : oneJob(named[0]);
      return withSession(program, async (session) =>
        attach(session, { cluster: await session.connect(cluster), job, worker }, line),
      );
    });
  command('forward <job>', 'forward a port of a running job to this computer, until interrupted')
    .argument('<port>', 'in the job', portNumber)
    .option('--local <port>', 'the port here (default: the same, or else a free one)', portNumber)
    .action((job: string, port: number, options: { cluster: string; local?: number }) =>
      withSession(program, (session) => forward(session, oneJob(job), port, options)),
    );
  command(
    'ssh-config <job>',
    'print a Host entry with which ssh, scp, rsync and VS Code get into a running job',
  ).action((job: string, { cluster }: { cluster: string }) =>
    withSession(program, (session) => sshConfig(session, oneJob(job), cluster)),
  );
  command('ssh-proxy <job>', 'the ProxyCommand of such an entry').action(
    (job: string, { cluster }: { cluster: string }) =>
      withSession(program, (session) => sshProxy(session, oneJob(job), cluster)),
  );
}
