import { randomUUID } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';
import type { Process } from '../../platform/connection/program';
import type { Emit } from '../../contract/api/calls';
import { inputError, toProblem } from '../../contract/common';
import type { Place, Terminal, TerminalSize } from '../../contract/interactive';

/** In characters: how far the output may be ahead of the window, and how much is kept for a window that reloads. */
const MOST_AHEAD = 128 * 1024;
const KEPT = 256 * 1024;
/** After a pause, output is passed on at once. While it streams, it is gathered for so long. */
const GATHER_MS = 8;
const PROMPT_QUIET_MS = 400;

/** Starts the shell, and gives what is to be typed into it. */
export type Opener = (
  size: TerminalSize,
  signal: AbortSignal,
) => Promise<{ process: Process; typed?: string | undefined }>;

class Session {
  text = '';
  end = 0;
  private unsent = '';
  private confirmed = 0;
  private process: Process | null = null;
  private gathering: NodeJS.Timeout | null = null;
  private size: TerminalSize | null = null;
  private readonly abort = new AbortController();

  constructor(
    public terminal: Terminal,
    private readonly open: Opener,
    private readonly emit: Emit,
    private readonly onChange: () => void,
  ) {}

  private async run(size: TerminalSize): Promise<void> {
    const change = (changes: Partial<Terminal>): void => {
      this.terminal = { ...this.terminal, ...changes };
      this.onChange();
    };
    try {
      const { process, typed } = await this.open(size, this.abort.signal);
      const decoder = new StringDecoder();
      this.process = process;
      process.output.on('data', (bytes: Buffer) => this.take(decoder.write(bytes))).resume();
      catchUpAtPrompt(process, () => this.size ?? size, typed);
      change({ state: 'open' });
      const exitCode = await process.ended;
      const lost = { kind: 'connection', message: 'The connection was lost, and this shell with it.' } as const;
      change({ state: 'ended', exitCode, problem: exitCode === null ? lost : null });
    } catch (error) {
      change({ state: 'ended', problem: toProblem(error) });
    }
  }

  confirm(end: number): void {
    this.confirmed = Math.max(this.confirmed, end);
    if (this.end - this.confirmed < MOST_AHEAD) this.process?.output.resume();
  }

  write(bytes: Buffer): void {
    if (this.terminal.state === 'open') this.process?.input.write(bytes);
  }

  resize(size: TerminalSize): void {
    if (!this.size) void this.run(size);
    else if (this.terminal.state === 'open') this.process?.resize(size);
    this.size = size;
  }

  close(): void {
    this.abort.abort();
  }

  private take(text: string): void {
    if (this.abort.signal.aborted) return;
    this.unsent += text;
    if (this.end + this.unsent.length - this.confirmed >= MOST_AHEAD) this.process?.output.pause();
    if (!this.gathering) this.send();
  }

  private send(): void {
    const text = this.unsent;
    this.gathering = text ? setTimeout(() => this.send(), GATHER_MS) : null;
    if (!text) return;
    [this.unsent, this.text, this.end] = ['', (this.text + text).slice(-KEPT), this.end + text.length];
    this.emit({ type: 'terminal-output', id: this.terminal.id, text, end: this.end });
  }
}

/**
 * Gives a new shell the size that its window has by now, and what is to be typed. Any sooner, bash could miss the size,
 * and the text would be shown twice.
 */
export function catchUpAtPrompt(process: Process, size: () => TerminalSize, typed: string | undefined): void {
  const { input, output } = process;
  let timer: NodeJS.Timeout | undefined;
  const wait = (): void => {
    clearTimeout(timer);
    timer = setTimeout(catchUp, PROMPT_QUIET_MS).unref();
  };
  const catchUp = (): void => {
    output.off('data', wait);
    process.resize(size());
    if (typed) input.write(typed);
  };
  output.on('data', wait);
}

/** The terminals of the window. */
export class Terminals {
  private sessions: Session[] = [];

  constructor(private readonly emit: Emit) {}

  list(): Terminal[] {
    return this.sessions.map(({ terminal }) => terminal);
  }

  get(id: string): Session {
    const session = this.sessions.find(({ terminal }) => terminal.id === id);
    if (!session) throw inputError('This terminal was closed.');
    return session;
  }

  open(place: Place, title: string, open: Opener, replaces?: string): Terminal {
    const terminal: Terminal = { id: randomUUID(), place, title, state: 'opening', exitCode: null, problem: null };
    const session = new Session(terminal, open, this.emit, () => this.announce());
    const earlier = this.sessions.find((one) => one.terminal.id === replaces);
    earlier?.close();
    this.sessions = earlier
      ? this.sessions.map((one) => (one === earlier ? session : one))
      : [...this.sessions, session];
    this.announce();
    return terminal;
  }

  close(id: string): void {
    this.get(id).close();
    this.sessions = this.sessions.filter(({ terminal }) => terminal.id !== id);
    this.announce();
  }

  closeAll(): void {
    for (const session of this.sessions.splice(0)) session.close();
  }

  private announce(): void {
    this.emit({ type: 'terminals', terminals: this.list() });
  }
}
