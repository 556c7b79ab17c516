import { execFileSync, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { closeSync, constants, mkdirSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { toProblem } from '../../../contract/common';
import { words } from '../quote';
import { newMarker } from '../shell';
import type { SignIn } from '../sign-in';
import { CANCELLED, signInError } from '../transport';
import askpass from './askpass.sh?raw';
import type { HostConfig } from './host-config';
import { answerPrompt, CHATTER, failureFrom } from './openssh-messages';

/** Ends ssh and its helpers when our end of its input closes, as it does even if Jobdeck is killed. */
const GUARD =
  'exec 3<&0; (read -r _ <&3; rm -rf "$0"; kill -s TERM 0) >/dev/null 2>&1 & ssh=$(command -v ssh); PATH=$0/bin:$PATH; exec "${ssh:-ssh}" "$@" 3<&-';

/** A private folder for one connection's socket, pipe and helper. Its path is short, as a socket's has to be. */
export function privateFolder(): string {
  const runtime = process.env.XDG_RUNTIME_DIR;
  const base = tmpdir().length < 60 ? tmpdir() : '/tmp';
  try {
    // Unlike /tmp on some systems, the runtime folder lets a script run.
    return mkdtempSync(join(runtime && runtime.length < 60 ? runtime : base, 'jobdeck-'));
  } catch {
    return mkdtempSync(join(base, 'jobdeck-'));
  }
}

/** Gives the ssh of a ProxyCommand our options too, so that it reports its sign-in and starts no step unasked. */
export function placeInnerSsh(folder: string, options: string[]): void {
  const script = `#!/bin/sh
for word; do shift; [ "$word" = -q ] || set -- "$@" "$word"; done
bin=\${0%/*} && PATH=\${PATH%%"$bin":*}\${PATH#*"$bin":}
exec ssh ${words(options)} "$@"
`;
  mkdirSync(join(folder, 'bin'));
  writeFileSync(join(folder, 'bin', 'ssh'), script, { mode: 0o700 });
}

/** The system's ssh holding a connection, with its prompts routed to the app. */
export class MasterProcess {
  /** Resolves with why it ended, as an error to throw if that was before signing in. */
  readonly ended: Promise<Error>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly marker = newMarker();
  private readonly answers: number;
  private running = true;
  private unread = '';
  private said = '';
  private typedSomething = false;
  private cause: Error | null = null;

  constructor(
    args: string[],
    folder: string,
    private readonly target: HostConfig,
    private readonly signIn: SignIn,
  ) {
    writeFileSync(join(folder, 'askpass'), askpass, { mode: 0o700 });
    execFileSync('mkfifo', ['-m', '600', join(folder, 'answers')]);
    // Open for reading too, so that neither opening nor writing ever waits for the helper.
    this.answers = openSync(join(folder, 'answers'), constants.O_RDWR);
    const env = {
      ...process.env,
      SSH_ASKPASS: join(folder, 'askpass'),
      SSH_ASKPASS_REQUIRE: 'force',
      // Before OpenSSH 8.4, the helper is used if there is a display and no terminal.
      DISPLAY: process.env.DISPLAY || 'none',
      JOBDECK_MARKER: this.marker,
    };
    this.child = spawn('sh', ['-c', GUARD, folder, ...args], { env, detached: true });
    this.child.stdin.on('error', () => undefined);
    this.child.stdout.resume();
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => this.hear(text));
    this.child.on('exit', () => this.stop());
    this.ended = new Promise((resolve) => {
      this.child.on('error', resolve).on('close', () => {
        closeSync(this.answers);
        rmSync(folder, { recursive: true, force: true });
        resolve(this.cause ?? failureFrom(this.said, target, this.typedSomething));
      });
    });
    if (signIn.signal.aborted) this.stop(signInError(CANCELLED));
    signIn.signal.addEventListener('abort', () => this.stop(signInError(CANCELLED)), { once: true });
  }

  /** What it last said, as the reason for a lost connection. */
  get lastWords(): string {
    if (/not responding/.test(this.said)) return 'the server stopped answering';
    return (
      this.said.replace(CHATTER, '').trim().split('\n').at(-1)?.replace(/\.$/, '') || 'the server closed the connection'
    );
  }

  /** Kills ssh before its helper: a helper that fails would make it send an empty answer, and cost failed attempts. */
  stop(cause: Error | null = null): void {
    if (!this.running || this.child.pid === undefined) return;
    this.running = false;
    this.cause = cause;
    try {
      process.kill(-this.child.pid, 'SIGKILL');
    } catch {
      // All of them have ended already.
    }
  }

  private hear(text: string): void {
    const parts = (this.unread + text).split(this.marker);
    // An odd number of markers means that a prompt is still arriving.
    this.unread = parts.length % 2 === 0 ? this.marker + (parts.pop() ?? '') : '';
    parts.forEach((part, index) => {
      if (index % 2 === 0) this.note(part.replaceAll('\r', ''));
      else
        this.respond(part).catch((error: unknown) =>
          this.stop(error instanceof Error ? error : new Error(toProblem(error).message)),
        );
    });
  }

  private note(text: string): void {
    const hosts = text.match(/^Authenticated to /gm) ?? [];
    hosts.forEach(() => this.signIn.passHost());
    if (hosts.length > 0) this.typedSomething = false;
    this.said = (hosts.length > 0 ? text.slice(text.lastIndexOf('Authenticated to ')) : this.said + text).slice(-8000);
    if (this.signIn.banner.length < 8000) this.signIn.banner += text.replace(CHATTER, '');
  }

  private async respond(framed: string): Promise<void> {
    const [kind, prompt] = [framed.slice(0, framed.indexOf(' ')), framed.slice(framed.indexOf(' ') + 1)];
    if (kind === 'none') return this.signIn.requirePresence(prompt.trim());
    const answer = await answerPrompt(prompt, this.target, this.signIn);
    this.typedSomething ||= !/^(Enter passphrase|The authenticity)/.test(prompt);
    if (this.running) writeSync(this.answers, `${answer.replace(/\n/g, '')}\n`);
  }
}
