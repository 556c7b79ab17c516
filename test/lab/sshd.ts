import { execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { startRelay } from './start-relay';

export const PASSWORD = 'correct horse';
/** One account per login shell, named after it. */
const SHELLS = ['bash', 'tcsh', 'zsh', 'fish'];
/** The folder of another OpenSSH than the machine's own. */
const NEWER = process.env.OPENSSH_FOLDER;
const FIRST_UID = 61001;
const OATH_KEY = '3132333435363738393031323334353637383930';

/** Below the ports that the system hands out by itself. Each has a twin `count` higher, which serves as its lock. */
const PORTS = { first: 20000, count: 5000 };

function listenOn(port: number) {
  const server = createServer().listen(port, '127.0.0.1').unref();
  return once(server, 'listening').then(
    () => server,
    (error: NodeJS.ErrnoException) => (error.code === 'EADDRINUSE' ? null : Promise.reject(error)),
  );
}

/** A port that no other test gets while this process lives, even while nothing listens on it. */
export async function freePort() {
  const from = randomInt(PORTS.count);
  for (let step = 0; step < PORTS.count; step += 1) {
    const port = PORTS.first + ((from + step) % PORTS.count);
    const probe = (await listenOn(port + PORTS.count)) && (await listenOn(port));
    if (!probe) continue;
    await once(probe.close(), 'close');
    return port;
  }
  throw new Error('No port is free.');
}

function descendantsOf(pid: number): number[] {
  const listing = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  const pairs = listing
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const below = (parent: number): number[] =>
    pairs.filter(([, ppid]) => ppid === parent).flatMap(([child]) => [child, ...below(child)]);
  return below(pid);
}

function readProc(pid: string, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

export function signalAll(pids: number[], signal: NodeJS.Signals) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It ended along with its parent.
    }
  }
}

/** Halts what `list` gives, and whatever that has started meanwhile. */
function freeze(list: () => number[]) {
  const halted = new Set<number>();
  for (let fresh = list(); fresh.length > 0; fresh = list().filter((pid) => !halted.has(pid))) {
    signalAll(fresh, 'SIGSTOP');
    for (const pid of fresh) halted.add(pid);
  }
  return [...halted];
}

/**
 * A real sshd on loopback, for one test. Its accounts and PAM rules exist only in a mount namespace of its own, so the
 * machine gains no user with a known password. It has no working SFTP. It needs root.
 */
export class Sshd {
  readonly folder = mkdtempSync('/tmp/jobdeck-sshd-');
  readonly knownHosts = this.path('known_hosts');
  address = '127.0.0.1';
  port = 0;
  log = '';
  /** Folders that look empty from inside this server, as on a machine with a disk of its own. */
  hidden: string[] = [];
  /** The command that the server is started through, if any. */
  launcher: string[] = [];
  private codesUsed = 0;
  private readonly frozen: number[] = [];
  private readonly stopRelays: (() => void)[] = [];
  private process?: ReturnType<typeof spawn>;

  constructor() {
    chmodSync(this.folder, 0o755);
    mkdirSync('/run/sshd', { recursive: true });
    const hash = execFileSync('openssl', ['passwd', '-6', '-stdin'], { input: PASSWORD, encoding: 'utf8' }).trim();
    const lines = (line: (name: string, uid: number) => string) =>
      SHELLS.map((name, index) => `${line(name, FIRST_UID + index)}\n`).join('');
    this.write(
      'etc/passwd',
      readFileSync('/etc/passwd', 'utf8') +
        lines((name, uid) => `${name}:x:${uid}:100::${this.path(name)}:/usr/bin/${name}`),
    );
    this.write(
      'etc/shadow',
      lines((name) => `${name}:${hash}:20000:0:99999:7:::`),
    );
    // In a container this file is a mount of its own, which an overlay does not show.
    this.write('etc/hosts', readFileSync('/etc/hosts'));
    SHELLS.forEach((name, index) => {
      mkdirSync(this.path(name));
      chownSync(this.path(name), FIRST_UID + index, 100);
    });
    this.write('authorized_keys', '');
    this.authorize(this.newKey('key'));
    this.newKey('host_key');
  }

  path(name: string) {
    return join(this.folder, name);
  }

  write(name: string, content: string | Buffer, mode = 0o644) {
    mkdirSync(join(this.path(name), '..'), { recursive: true });
    writeFileSync(this.path(name), content, { mode });
    return this.path(name);
  }

  newKey(name: string, options: string[] = []) {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', name, ...options, '-f', this.path(name)]);
    return this.path(name);
  }

  publicKey(name: string) {
    return readFileSync(this.path(`${name}.pub`), 'utf8');
  }

  fingerprint(name = 'host_key') {
    return execFileSync('ssh-keygen', ['-l', '-f', this.path(`${name}.pub`)], { encoding: 'utf8' }).split(' ')[1];
  }

  authorize(key: string) {
    writeFileSync(this.path('authorized_keys'), readFileSync(`${key}.pub`), { flag: 'a' });
  }

  /** Makes the named host key the only one on file. */
  trust(name = 'host_key') {
    this.write('known_hosts', `[${this.address}]:${this.port} ${this.publicKey(name)}`);
  }

  /** The Host block of an alias for this server. `lines` come first, and so win. */
  hostBlock(alias: string, lines: string[] = []) {
    const identity = lines.some((line) => line.startsWith('IdentityFile')) ? [] : [`IdentityFile ${this.path('key')}`];
    const defaults = [
      'User bash',
      `HostName ${this.address}`,
      `Port ${this.port}`,
      `UserKnownHostsFile ${this.knownHosts}`,
      'IdentityAgent none',
      'GlobalKnownHostsFile /dev/null',
    ];
    return `Host ${alias}\n${[...lines, ...identity, ...defaults].map((line) => `  ${line}\n`).join('')}`;
  }

  /** Writes an SSH config in which this server is the host "box". */
  clientConfig(lines: string[] = []) {
    return this.write('ssh_config', this.hostBlock('box', lines));
  }

  /** `settings` come first, and so win. `auth` replaces PAM's password rule. */
  async start(settings: string[] = [], auth = ['auth required pam_unix.so nodelay']) {
    this.port ||= await freePort();
    if (!existsSync(this.knownHosts)) this.trust();
    this.write(
      'pam.d/sshd',
      [...auth, 'account required pam_permit.so', 'session required pam_permit.so', ''].join('\n'),
    );
    const defaults = [
      `ListenAddress ${this.address}:${this.port}`,
      `HostKey ${this.path('host_key')}`,
      `AuthorizedKeysFile ${this.path('authorized_keys')}`,
      `AllowUsers ${SHELLS.join(' ')}`,
      'Subsystem sftp /usr/bin/false',
      ...(NEWER
        ? [`SshdSessionPath ${NEWER}/sshd-session`, `SshdAuthPath ${NEWER}/sshd-auth`, 'PerSourcePenalties no']
        : []),
      ...[
        'PidFile none',
        'StrictModes no',
        'UsePAM yes',
        'LogLevel VERBOSE',
        'PasswordAuthentication no',
        'KbdInteractiveAuthentication no',
      ],
    ];
    this.write('sshd_config', [...settings, ...defaults, ''].join('\n'));
    const script = `set -e
      # An overlay, since a bind mount on /etc/passwd is lost when the machine adds a user, and the accounts with it.
      mount -t overlay -o "lowerdir=$PWD/etc:/etc" overlay /etc
      mount --bind pam.d /etc/pam.d
      for folder; do mount -t tmpfs -o mode=755 none "$folder"; done
      exec ${NEWER ?? '/usr/sbin'}/sshd -D -e -f "$PWD/sshd_config"`;
    const [program, ...args] = [...this.launcher, 'unshare', '--mount', 'sh', '-c', script, 'sh', ...this.hidden];
    const child = spawn(program, args, {
      cwd: this.folder,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.process = child;
    await new Promise<void>((resolve, reject) => {
      child.on('exit', () => reject(new Error(`sshd ended:\n${this.log}`)));
      child.stderr.on('data', (chunk) => {
        this.log += chunk;
        if (String(chunk).includes('Server listening')) resolve();
      });
    });
    return this;
  }

  /** PAM rules that ask for a time-based code, of which `code` gives valid ones. */
  codeRules() {
    const users = this.write('users.oath', SHELLS.map((name) => `HOTP/T30/6 ${name} - ${OATH_KEY}\n`).join(''), 0o600);
    return [`auth requisite pam_oath.so usersfile=${users} window=30 digits=6`];
  }

  /** A code that has not been used yet. */
  code() {
    const time = Math.floor(Date.now() / 1000) + 30 * this.codesUsed++;
    return execFileSync('oathtool', ['--totp', `--now=@${time}`, OATH_KEY], { encoding: 'utf8' }).trim();
  }

  /** A port that leads here with this round trip added. */
  async relay(roundTripMs: number) {
    const { port, stop } = await startRelay(this.port, roundTripMs);
    this.stopRelays.push(stop);
    writeFileSync(this.knownHosts, `[127.0.0.1]:${port} ${this.publicKey('host_key')}`, { flag: 'a' });
    return port;
  }

  /** The processes of its accounts, orphans included. Their home in this server's folder tells them from all others. */
  private accountProcesses() {
    return readdirSync('/proc')
      .filter((pid) => /^\d+$/.test(pid) && `\0${readProc(pid, 'environ')}`.includes(`\0HOME=${this.folder}/`))
      .map((pid) => ({ pid: Number(pid), command: readProc(pid, 'cmdline').replaceAll('\0', ' ') }));
  }

  /** What its accounts are running, a command per line. */
  commands() {
    return this.accountProcesses()
      .map(({ command }) => command)
      .join('\n');
  }

  processesLike(pattern: RegExp) {
    return this.accountProcesses().flatMap(({ pid, command }) => (pattern.test(command) ? pid : []));
  }

  private descendants() {
    return this.process?.pid ? descendantsOf(this.process.pid) : [];
  }

  /** The sshd processes of its open connections, without the commands that they run. */
  connectionServers() {
    const isSshd = (pid: number) => readProc(String(pid), 'comm').startsWith('sshd');
    return this.descendants().filter(isSshd);
  }

  count(pattern: RegExp) {
    return this.log.split('\n').filter((line) => pattern.test(line)).length;
  }

  /** Signals every open connection: SIGKILL cuts them, and SIGSTOP freezes them. The listener goes on. */
  signalConnections(signal: NodeJS.Signals) {
    signalAll(this.descendants(), signal);
  }

  /** Ends the listener, and signals what `list` gives. The listener halts first, so that no connection slips in. */
  private async shutDown(list: () => number[], signal: NodeJS.Signals) {
    const listener = this.process;
    listener?.kill('SIGSTOP');
    const pids = freeze(list);
    signalAll(pids, signal);
    if (listener?.kill('SIGKILL')) await once(listener, 'exit');
    this.process = undefined;
    return pids;
  }

  stop() {
    return this.shutDown(() => this.descendants(), 'SIGKILL');
  }

  /** Halts all that its accounts run until `thaw`, as when a laptop sleeps. */
  sleep() {
    this.frozen.push(...freeze(() => this.processesLike(/^/)));
  }

  thaw() {
    signalAll(this.frozen.splice(0), 'SIGCONT');
  }

  /** Ends all that runs on it, as a power cut would: no process lives to see another end. */
  async switchOff() {
    const all = () => [...this.descendants(), ...this.frozen.splice(0), ...this.processesLike(/^/)];
    // A process in the middle of an exec shows no environment, and is found in a later round.
    while ((await this.shutDown(all, 'SIGKILL')).length > 0);
  }

  async remove() {
    for (const stop of this.stopRelays) stop();
    await this.switchOff();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
