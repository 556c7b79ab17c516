import type { LinkStatus, SshSettings } from '../contract/clusters';
import { JobdeckError, toProblem, type Problem } from '../contract/problem';
import type { Link } from './link';
import { RemoteShell } from './remote-shell';
import type { Command, Outcome } from './shell';
import { SignIn, type Ask } from './sign-in';
import { openTransport } from './ssh/open-transport';
import { connectionError, signInError } from './transport';

const RETRY_SECONDS = [1, 2, 5, 10, 20, 40, 60, 120, 300];

interface Session {
  shell: RemoteShell;
  account: string;
}

/** Keeps one SSH connection to a cluster, and brings it back when that needs nobody's help. */
export class SshLink implements Link {
  status: LinkStatus = { state: 'offline' };
  onChange = (): void => undefined;
  private current: { session: Promise<Session>; abort: AbortController; attended: boolean } | null = null;
  private readonly passphrases = new Map<string, string>();
  private neededPerson = false;
  private signedOut = false;
  private failures = 0;
  private retryTimer: NodeJS.Timeout | undefined;

  constructor(private readonly settings: SshSettings) {}

  async run(command: Command): Promise<Outcome> {
    if (!this.current) {
      if ('problem' in this.status) throw JobdeckError.from(this.status.problem);
      if (this.signedOut) throw signInError('You are signed out of this cluster.');
    }
    const { shell } = await (this.current?.session ?? this.start(null));
    return shell.run(command);
  }

  async connect(ask: Ask): Promise<string> {
    this.signedOut = false;
    // An attempt that may not prompt can fail where this one would not.
    if (this.current?.attended === false) await this.current.session.catch(() => undefined);
    return (await (this.current?.session ?? this.start(ask))).account;
  }

  disconnect(): void {
    this.signedOut = true;
    this.end({ state: 'offline' });
  }

  private start(ask: Ask | null): Promise<Session> {
    clearTimeout(this.retryTimer);
    const abort = new AbortController();
    const session = this.open(ask, abort.signal);
    this.current = { session, abort, attended: ask !== null };
    session.catch((error: unknown) => this.fail(toProblem(error), abort.signal));
    return session;
  }

  private async open(ask: Ask | null, signal: AbortSignal): Promise<Session> {
    const signIn = new SignIn(ask, this.passphrases, signal, (step) => {
      if (!signal.aborted) this.setStatus({ state: 'connecting', step });
    });
    try {
      signIn.reportStep('Reading your SSH config');
      const { transport, account } = await openTransport(this.settings, signIn);
      signIn.reportStep('Starting a shell');
      const shell = await RemoteShell.start(transport, this.settings.setup);
      if (signal.aborted) throw signInError('Signing in was cancelled.');
      void transport.closed.then((cause) =>
        this.fail(connectionError(`The connection was lost: ${cause}.`).problem, signal),
      );
      this.neededPerson = signIn.neededPerson;
      this.failures = 0;
      this.setStatus({ state: 'online' });
      return { shell, account };
    } catch (error) {
      this.neededPerson ||= signIn.neededPerson;
      throw error;
    }
  }

  private fail(problem: Problem, signal: AbortSignal): void {
    if (signal.aborted) return;
    // Sites lock accounts, so nothing that involves a password or a push is ever tried unasked.
    const needsUser = problem.kind === 'sign-in' || this.neededPerson;
    this.end({ state: needsUser ? 'needs-sign-in' : 'failed', problem });
    if (needsUser || problem.kind !== 'connection') return;
    const seconds = RETRY_SECONDS[Math.min(this.failures++, RETRY_SECONDS.length - 1)] ?? 0;
    this.retryTimer = setTimeout(() => void this.start(null), seconds * 1000).unref();
  }

  private end(status: LinkStatus): void {
    clearTimeout(this.retryTimer);
    this.current?.abort.abort();
    this.current = null;
    this.setStatus(status);
  }

  private setStatus(status: LinkStatus): void {
    this.status = status;
    this.onChange();
  }
}
