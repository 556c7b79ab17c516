import protocol from './shell-channel.sh?raw';
import { MarkerSplitter } from './marker-splitter';
import { quote } from './quote';
import { enclosed, isTimedOut, newMarker, secondsFor, timeoutFailure, type Command, type Outcome } from './shell';
import { connectionError, type Channel } from './transport';

/** How long past its limit a command may stay silent before the channel is given up. */
const PATIENCE_SECONDS = 5;

/** One long-lived `sh` that serves one framed request at a time. Whatever a login prints is left outside the frames. */
export class ShellChannel {
  alive = true;
  private request: { onData(chunk: Buffer): void; fail(error: Error): void } | null = null;

  constructor(private readonly channel: Channel) {
    channel.output.on('data', (chunk: Buffer) => this.request?.onData(chunk));
    channel.output.on('close', () => this.close());
    channel.output.on('error', () => this.close());
    channel.input.on('error', () => this.close());
    channel.input.write(protocol);
  }

  /** Applies `export` lines to this shell, for every later request. */
  setEnvironment(exports: string): void {
    this.channel.input.write(`command eval ${quote(exports)} </dev/null >/dev/null 2>&1\n`);
  }

  run(command: Command): Promise<Outcome> {
    const { script, input } = command;
    const call = input
      ? `jobdeck_feed ${secondsFor(command)} ${quote(script)} ${input.length}`
      : `jobdeck_run ${secondsFor(command)} ${quote(enclosed(script))}`;
    return this.call(command, call);
  }

  /** Starts a command, and answers within a second whether or not it has ended. */
  start(command: Command): Promise<Outcome> {
    return this.call(command, `jobdeck_yield ${secondsFor(command)} ${quote(enclosed(command.script))} ${newMarker()}`);
  }

  /** Asks again about a command that any channel has started. */
  look(command: Command, path: string): Promise<Outcome> {
    return this.call(command, `jobdeck_collect ${quote(path)}`);
  }

  private call(command: Command, call: string): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      const seconds = secondsFor(command);
      const marker = newMarker();
      let { input } = command;
      const splitter = new MarkerSplitter(marker);
      const startedAt = Date.now();
      const timer = setTimeout(() => this.close(timeoutFailure(command)), (seconds + PATIENCE_SECONDS) * 1000);
      const finish = (): void => {
        clearTimeout(timer);
        this.request = null;
      };
      this.request = {
        fail: (error) => {
          finish();
          reject(error);
        },
        onData: (chunk) => {
          splitter.push(chunk);
          // Sent any sooner, the bytes could land in the shell's own buffer along with the request.
          if (input && splitter.parts.length > 0) {
            this.channel.input.write(input);
            input = undefined;
          }
          const [, stdout, trailer] = splitter.parts;
          if (!stdout || !trailer) return;
          finish();
          const [status, ...errors] = trailer.toString().split('\n');
          const exitCode = Number(status);
          if (isTimedOut(command, exitCode, startedAt)) reject(timeoutFailure(command));
          else resolve({ stdout, stderr: errors.join('\n'), exitCode });
        },
      };
      if (this.alive) this.channel.input.write(`jobdeck_frame ${marker} ${call}\n`);
      else this.close();
    });
  }

  close(cause: Error = connectionError('The connection closed before the command finished.')): void {
    this.request?.fail(cause);
    if (!this.alive) return;
    this.alive = false;
    this.channel.close();
  }
}
