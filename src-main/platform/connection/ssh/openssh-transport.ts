import { spawn } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { SshSettings } from '../../../contract/clusters';
import { errorCode, failure } from '../../../contract/common';
import { spawnLocally } from '../local-process';
import type { Spawn } from '../program';
import { newMarker } from '../shell';
import type { SignIn } from '../sign-in';
import { connectionError, SIGN_IN_SILENCE_SECONDS, type Channel, type Keepalive, type Transport } from '../transport';
import { hasLiveMaster } from './choose-transport';
import { defaultConfigFile, expandHome } from './config-file';
import { hasSshProxy, sshArguments, type HostConfig, type Route } from './host-config';
import { failureFrom } from './openssh-messages';
import { MasterProcess, placeInnerSsh, privateFolder } from './openssh-process';
import { unreachable } from './sockets';

const asArguments = (options: string[]): string[] => options.flatMap((option) => ['-o', option]);

/** Switches off what a config meant for a terminal would add to our session. */
const PLAIN_SESSION = [
  '-x',
  ...asArguments([
    'IgnoreUnknown=*',
    'RemoteCommand=none',
    'ClearAllForwardings=yes',
    'PermitLocalCommand=no',
    'ControlPersist=no',
  ]),
];
/** If the master refuses a session, ssh would sign in afresh. This makes it fail instead. */
const ONLY_THROUGH_MASTER = asArguments(['ControlMaster=no', 'ProxyCommand=false', 'BatchMode=yes']);
const SESSION_PATIENCE_MS = 45_000;

interface Session extends Channel {
  ended: Promise<unknown>;
}

/** Starts `sh` through an ssh of its own, and resolves once that answers. */
function openSession(args: string[], signal: AbortSignal, explain: (stderr: string) => Error): Promise<Session> {
  return new Promise((resolve, reject) => {
    const child = spawn('ssh', ['-T', ...PLAIN_SESSION, ...args, 'sh'], {
      windowsHide: true,
      detached: process.platform !== 'win32',
    });
    const close = (): void => void child.kill('SIGKILL');
    const timer = setTimeout(close, SESSION_PATIENCE_MS);
    const marker = newMarker();
    let [heard, stderr] = ['', ''];
    const ended = new Promise((settle) => child.on('exit', settle).on('error', settle));
    const listen = (chunk: Buffer): void => {
      heard = heard.slice(-marker.length) + chunk.toString('latin1');
      if (!heard.includes(marker)) return;
      clearTimeout(timer);
      child.stdout.off('data', listen);
      resolve({ input: child.stdin, output: child.stdout, close, ended });
    };
    signal.addEventListener('abort', close);
    child.stdout.on('data', listen);
    child.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-4000)));
    child.stdin.on('error', () => undefined).write(`echo ${marker}\n`);
    child.on('error', (error) =>
      reject(errorCode(error) === 'ENOENT' ? failure('This computer has no "ssh" program.') : error),
    );
    void ended.then(async () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', close);
      // A master holds our pipes too, so they may never close by themselves.
      await delay(20);
      reject(explain(stderr));
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    });
  });
}

/** A master blocks on a terminal that is not read, and with it every session. On a pipe it does not. */
const THROUGH_PIPE = 'exec 4>&1; exit "$({ { "$@" 3>&- 4>&-; echo $? >&3; } | cat >&4 3>&-; } 3>&1)"';

/** Each in an ssh of its own. That exits with 255 if it was cut off, as a program may too. */
const spawnWith =
  (args: string[], signal: AbortSignal): Spawn =>
  async (commandLine, terminal) => {
    const mode = terminal ? ['-tt', '-e', 'none'] : ['-T'];
    const options = [...mode, ...asArguments(['LogLevel=ERROR']), ...PLAIN_SESSION, ...args, commandLine];
    const [file = '', ...rest] =
      process.platform === 'win32' ? ['ssh.exe'] : terminal ? ['sh', '-c', THROUGH_PIPE, 'sh', 'ssh'] : ['ssh'];
    const child = await spawnLocally(file, [...rest, ...options], terminal, process.cwd());
    const close = (): void => child.close();
    signal.addEventListener('abort', close);
    const ended = child.ended.then(async (status) => {
      signal.removeEventListener('abort', close);
      if (status === 255 || status === null) await delay(1000, null, { signal }).catch(() => null);
      return signal.aborted ? null : status;
    });
    return { ...child, ended };
  };

const refusedSession = (stderr: string): Error =>
  connectionError(`The server refused to start a shell: ${stderr.trim().split('\n')[0] ?? ''}`);

/** Uses a master connection that the user opened, which is left as it is afterwards. */
export function borrowMaster(settings: SshSettings, socket: string, signal: AbortSignal): Transport {
  // ssh takes no -J beside a ProxyCommand. Without its jump hosts, %C would name another socket.
  const args = [
    '-S',
    socket.replaceAll('%', '%%'),
    ...ONLY_THROUGH_MASTER,
    ...sshArguments({ ...settings, jump: null }),
  ];
  const abort = new AbortController();
  let lose: (cause: string) => void;
  const closed = new Promise<string>((resolve) => (lose = resolve));
  const close = (): void => lose('it was closed');
  void closed.then(() => abort.abort());
  signal.addEventListener('abort', close, { once: true });
  const open = async (): Promise<Channel> => {
    const session = await openSession(args, abort.signal, refusedSession);
    void session.ended.then(async () => {
      if (!abort.signal.aborted && !(await hasLiveMaster(sshArguments(settings)))) lose('your ControlMaster has ended');
    });
    return session;
  };
  return { open, spawn: spawnWith(args, abort.signal), closed, close, lacksKeepalive: true };
}

async function connectionOptions(
  route: Route,
  target: HostConfig,
  signIn: SignIn,
  keepalive: Keepalive,
): Promise<string[]> {
  return [
    'LogLevel=VERBOSE',
    `ConnectTimeout=${target.connectTimeoutSeconds}`,
    `ServerAliveInterval=${keepalive.seconds}`,
    `ServerAliveCountMax=${keepalive.count}`,
    // "no" would also let a changed key through.
    ...(route.every(({ onNewHostKey }) => onNewHostKey === 'accept') ? ['StrictHostKeyChecking=accept-new'] : []),
    ...((await signIn.mayUsePasswords()) ? [] : ['KbdInteractiveAuthentication=no', 'PasswordAuthentication=no']),
  ];
}

/** Windows' ssh can neither share a connection nor be relied on to use a helper: one session, and no prompts. */
export async function connectWithOneSession(
  settings: SshSettings,
  route: Route,
  signIn: SignIn,
  keepalive: Keepalive,
): Promise<Transport> {
  const target = route.at(-1) ?? route[0];
  const options = asArguments([
    'BatchMode=yes',
    'ControlPath=none',
    ...(await connectionOptions(route, target, signIn, keepalive)),
  ]);
  const session = await openSession([...options, ...sshArguments(settings)], signIn.signal, (stderr) =>
    failureFrom(stderr, target, false),
  );
  const unused = [session];
  return {
    open: () => Promise.resolve(unused.pop() ?? Promise.reject(connectionError('This ssh has one session only.'))),
    spawn: spawnWith([...options, ...sshArguments(settings)], signIn.signal),
    closed: session.ended.then(() => 'ssh ended'),
    close: () => session.close(),
  };
}

/** Options given with -o do not reach the ssh of a jump host, but a config does. This one puts them before the user's. */
function configWith(options: string[], { configFile }: SshSettings, folder: string): string {
  const files = configFile ? [expandHome(configFile)] : [defaultConfigFile(), '/etc/ssh/ssh_config'];
  const lines = [...options, 'ControlMaster=no', ...files.map((file) => `Include "${file}"`)];
  writeFileSync(join(folder, 'config'), `${lines.join('\n')}\n`, { mode: 0o600 });
  return join(folder, 'config');
}

/** Signs in once with the system's ssh, as a master of our own through which every shell then goes. */
export async function connectWithOpenSsh(
  settings: SshSettings,
  route: Route,
  signIn: SignIn,
  keepalive: Keepalive,
): Promise<Transport> {
  if (process.platform === 'win32') return connectWithOneSession(settings, route, signIn, keepalive);
  const target = route.at(-1) ?? route[0];
  signIn.reportStep(`Signing in as ${target.user}@${target.hostName}`);
  const options = await connectionOptions(route, target, signIn, keepalive);
  const folder = privateFolder();
  const socket = join(folder, 'socket');
  const aim = sshArguments(
    route.length > 1 ? { ...settings, configFile: configWith(options, settings, folder) } : settings,
  );
  const own = asArguments([...options, 'ControlMaster=yes', 'ForkAfterAuthentication=no']);
  if (route.some(hasSshProxy)) placeInnerSsh(folder, asArguments(options));
  signIn.startClock();
  const master = new MasterProcess(
    ['-T', ...PLAIN_SESSION, ...own, '-N', '-S', socket, ...aim],
    folder,
    target,
    signIn,
  );

  // The socket appears once it has signed in.
  for (let silentMs = 0; !existsSync(socket); silentMs = signIn.waitingForUser ? 0 : silentMs + 20) {
    if (silentMs > SIGN_IN_SILENCE_SECONDS * 1000) master.stop(unreachable(target, 'ETIMEDOUT'));
    const cause = await Promise.race([master.ended, delay(20, null)]);
    if (cause) throw cause;
  }
  const abort = new AbortController();
  const closed = master.ended.then(() => master.lastWords);
  void closed.then(() => abort.abort());
  // The master knows the way, so its sessions need no config.
  const args = ['-F', '/dev/null', '-S', socket, ...ONLY_THROUGH_MASTER, '--', target.hostName];
  return {
    open: () => openSession(args, abort.signal, refusedSession),
    spawn: spawnWith(args, abort.signal),
    closed,
    close: () => master.stop(),
  };
}
