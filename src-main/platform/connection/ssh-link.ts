import type { LinkStatus, SshSettings } from '../../contract/clusters';
import { JobdeckError, toProblem, type Problem } from '../../contract/common';
import { SIGNS_IN_AGAIN } from '../../contract/interactive';
import type { Vault } from '../storage/secret-store';
import { ActivityLog } from './activity-log';
import type { Link } from './link';
import { readLoginEnvironment } from './login-environment';
import { startProgram, type Process, type Program } from './program';
import { RemoteShell } from './remote-shell';
import type { Command, Outcome } from './shell';
import { SignIn, type Ask } from './sign-in';
import { openTransport, type OpenedTransport } from './ssh/open-transport';
import { CANCELLED, connectionError, signInError, type Keepalive, type Transport } from './transport';

/** How long a link waits before it counts as dead, and before it is tried again. */
export interface LinkWaits {
  keepalive: Keepalive;
  /** Takes the place of the keepalive on a transport that has none. */
  heartbeat: { everyMs: number; patienceMs: number };
  wakePatienceMs: number;
  /** The pause after each failure in a row. The last one repeats. */
  retrySeconds: readonly number[];
}

export const LINK_WAITS: LinkWaits = {
  keepalive: { seconds: 12, count: 3 },
  heartbeat: { everyMs: 20_000, patienceMs: 30_000 },
  // Long enough for Wi-Fi to come back, since giving up may cost the user a second factor.
  wakePatienceMs: 8000,
  retrySeconds: [1, 2, 5, 10, 20, 40, 60, 120, 300],
};

const LAST_WORDS_MS = 5000;

const PING: Command = { label: 'Checking the link', script: ':', bulk: true };

interface Attempt {
  ready: Promise<{ shell: RemoteShell; description: string }>;
  /** Aborting it ends the attempt, or the connection that came of it. */
  abort: AbortController;
  attended: boolean;
}

/** Keeps one SSH connection to a cluster, and brings it back when that needs nobody's help. */
export class SshLink implements Link {
  status: LinkStatus = { state: 'offline' };
  readonly activity = new ActivityLog();
  onChange = (): void => undefined;
  private current: Attempt | null = null;
  private needsUser = false;
  private signedOut = false;
  private failures = 0;
  /** The next retry while the link is down, or its heartbeat while it is up. */
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly settings: SshSettings,
    private readonly vault: Vault,
    private readonly waits = LINK_WAITS,
  ) {}

  async run(command: Command): Promise<Outcome> {
    const shell = await this.shell();
    return this.activity.record(command, () => shell.run(command));
  }

  async start(program: Program, ask?: Ask): Promise<Process> {
    const { transport, exports } = await this.shell();
    const startOn = ({ spawn }: Transport) =>
      this.activity.recordStart(program, () => startProgram(spawn, program, exports));
    try {
      return await startOn(transport);
    } catch (error) {
      if (!ask || toProblem(error).field !== SIGNS_IN_AGAIN) throw error;
    }
    const abort = new AbortController();
    const end = (): void => abort.abort();
    void transport.closed.then(end);
    program.signal?.addEventListener('abort', end);
    try {
      const second = await this.signIn(new SignIn(ask, this.vault, abort.signal, () => undefined), true);
      const process = await startOn(second.transport);
      // What it has printed last may still be on its way.
      void process.ended.then(() => setTimeout(end, LAST_WORDS_MS).unref());
      return process;
    } catch (error) {
      end();
      throw error;
    }
  }

  async connect(ask: Ask): Promise<string> {
    this.signedOut = false;
    // An attempt that may not prompt can fail where this one would not.
    if (this.current?.attended === false) await this.current.ready.catch(() => undefined);
    return (await (this.current ?? this.attempt(ask)).ready).description;
  }

  disconnect(): void {
    this.signedOut = true;
    this.end({ state: 'offline' });
  }

  wake(): void {
    this.failures = 0;
    if (this.status.state === 'online') this.ping(this.waits.wakePatienceMs);
    else if (this.status.state === 'failed' && this.status.problem.kind === 'connection') this.attempt(null);
  }

  private async shell(): Promise<RemoteShell> {
    if (!this.current && 'problem' in this.status) throw JobdeckError.from(this.status.problem);
    if (!this.current && this.signedOut) throw signInError('You are signed out of this cluster.');
    return (await (this.current ?? this.attempt(null)).ready).shell;
  }

  private attempt(ask: Ask | null): Attempt {
    clearTimeout(this.timer);
    const abort = new AbortController();
    const attempt = { ready: this.open(ask, abort.signal), abort, attended: ask !== null };
    this.current = attempt;
    attempt.ready.catch((error: unknown) => this.fail(toProblem(error), abort.signal));
    return attempt;
  }

  private async open(ask: Ask | null, signal: AbortSignal): Attempt['ready'] {
    const signIn = new SignIn(ask, this.vault, signal, (step) => {
      if (!signal.aborted) this.setStatus({ state: 'connecting', step });
    });
    signIn.reportStep('Reading your SSH config');
    const { transport, description } = await this.signIn(signIn);
    signIn.reportStep('Starting a shell');
    const shell = await RemoteShell.start(transport, (channel) =>
      readLoginEnvironment(channel, this.settings.setup, this.activity),
    );
    if (signal.aborted) throw signInError(CANCELLED);
    void transport.closed.then((cause) => this.lose(cause, signal));
    const { everyMs, patienceMs } = this.waits.heartbeat;
    if (transport.lacksKeepalive) this.timer = setInterval(() => this.ping(patienceMs), everyMs).unref();
    this.failures = 0;
    this.setStatus({ state: 'online' });
    return { shell, description };
  }

  private async signIn(signIn: SignIn, isSecond = false): Promise<OpenedTransport> {
    const opening = openTransport(this.settings, signIn, this.waits.keepalive, !isSecond);
    const noted = opening.then(({ description }) => ({
      stdout: Buffer.from(`${signIn.banner}${description}\n`),
      stderr: '',
      exitCode: 0,
    }));
    const problem = await this.activity
      .record({ label: 'Signing in', script: `ssh ${this.settings.host}` }, () => noted)
      .then(() => null, toProblem);
    const wasRefused = problem?.kind === 'sign-in' && problem.message !== CANCELLED;
    const outcome = problem === null ? 'accepted' : wasRefused ? 'refused' : 'interrupted';
    // A keychain that fails only means being asked again.
    const { needsUser } = await signIn.finish(outcome).catch(() => ({ needsUser: true }));
    if (!isSecond) this.needsUser = needsUser || (this.needsUser && problem !== null);
    return opening;
  }

  private ping(patienceMs: number): void {
    const signal = this.current?.abort.signal;
    if (!signal) return;
    const timer = setTimeout(() => this.lose('the server stopped answering', signal), patienceMs).unref();
    const stop = (): void => clearTimeout(timer);
    this.run(PING).then(stop, stop);
  }

  private lose(cause: string, signal: AbortSignal): void {
    this.fail(connectionError(`The connection was lost: ${cause}.`).problem, signal);
  }

  private fail(problem: Problem, signal: AbortSignal): void {
    if (signal.aborted) return;
    // Sites lock accounts, so nothing that could fail a sign-in or send a push is ever tried unasked.
    const needsUser = problem.kind === 'sign-in' || this.needsUser;
    this.end({ state: needsUser ? 'needs-sign-in' : 'failed', problem });
    if (needsUser || problem.kind !== 'connection') return;
    const { retrySeconds } = this.waits;
    const seconds = retrySeconds[Math.min(this.failures++, retrySeconds.length - 1)] ?? 0;
    this.timer = setTimeout(() => this.attempt(null), seconds * 1000).unref();
  }

  private end(status: LinkStatus): void {
    clearTimeout(this.timer);
    this.current?.abort.abort();
    this.current = null;
    this.setStatus(status);
  }

  private setStatus(status: LinkStatus): void {
    this.status = status;
    this.onChange();
  }
}
