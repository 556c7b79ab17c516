// Programs that stay connected to their user, unlike commands: terminals, and servers on standard input and output.
import type { Readable, Writable } from 'node:stream';
import { failure, JobdeckError, withoutEscapes } from '../../contract/common';
import { SIGNS_IN_AGAIN, type TerminalSize } from '../../contract/interactive';
import { abridged, newMarker } from './shell';

const START_SECONDS = 60;

/** Gives POSIX shell that runs a command line elsewhere, as in a job. Every login shell reads that line alike. */
export type Hop = (commandLine: string, hasTerminal: boolean) => string;

export interface Program {
  /** What it is for, worded to fit "… failed": `Opening a terminal`. */
  label: string;
  hop?: Hop | undefined;
  /** POSIX shell. It has started once `prepare` has passed. Neither is in any argument list or log. */
  prepare: string;
  run: string;
  /** Whether it brings its own environment, as a login shell does. */
  isLogin?: boolean;
  terminal?: TerminalSize | undefined;
  timeoutSeconds?: number;
  signal?: AbortSignal | undefined;
}

export interface Process {
  input: Writable;
  output: Readable;
  /** Null on a terminal. It must be read. */
  errors: Readable | null;
  /** Its exit status, or null if it was cut off. */
  ended: Promise<number | null>;
  resize(size: TerminalSize): void;
  close(): void;
}

export type Spawn = (commandLine: string, terminal?: TerminalSize) => Promise<Process>;

export const noSessionLeft = (): JobdeckError =>
  failure('The server allows no further session on this connection (MaxSessions).', {
    hint: 'Close a terminal, or sign in a second time for this one.',
    field: SIGNS_IN_AGAIN,
  });

/** Prints the marker, and then runs the script that it is sent. A terminal must neither echo nor change that. */
const loader = (marker: string, script: string): string =>
  `sh -c 'modes=$(stty -g 2>/dev/null) && stty raw -echo; printf %s ${marker}; script=$(head -c ${Buffer.byteLength(script)}); [ -z "$modes" ] || stty "$modes"; eval "$script"'`;

/** Gives null once the marker has come, and leaves what follows it unread. If it never does, gives what came instead. */
function awaitMarker({ output, ended }: Process, marker: string): Promise<string | null> {
  return new Promise((resolve) => {
    let heard = Buffer.alloc(0);
    const listen = (chunk: Buffer): void => {
      heard = Buffer.concat([heard.subarray(-4000), chunk]);
      const at = heard.indexOf(marker);
      if (at < 0) return;
      output.off('data', listen).pause();
      if (heard.length > at + marker.length) output.unshift(heard.subarray(at + marker.length));
      resolve(null);
    };
    output.on('data', listen).resume();
    void ended.then(() => setTimeout(() => resolve(heard.toString()), 50));
  });
}

/** `exports` are the lines that give the login's environment. */
export async function startProgram(spawn: Spawn, program: Program, exports = ''): Promise<Process> {
  const { label, hop, prepare, run, terminal, signal, timeoutSeconds = START_SECONDS } = program;
  const [first, second, last] = [newMarker(), newMarker(), newMarker()];
  const own = `${prepare}\nprintf %s ${last}\n${run}\n`;
  const outer = hop ? hop(loader(second, own), terminal !== undefined) : own;
  const withoutTerm = exports.replace(/^export TERM=.*$/m, '');
  const script = program.isLogin ? outer : `{ ${withoutTerm}\n:; } 2>/dev/null\n${outer}\n`;

  const process = await spawn(loader(first, script), terminal);
  let [errors, isLate] = ['', false];
  const noteErrors = (chunk: Buffer): string => (errors = (errors + chunk.toString()).slice(-4000));
  const close = (): void => process.close();
  const timer = setTimeout(() => {
    isLate = true;
    close();
  }, timeoutSeconds * 1000);
  process.input.on('error', () => undefined);
  process.errors?.on('data', noteErrors);
  signal?.addEventListener('abort', close);
  if (signal?.aborted) close();
  const stages = [[first, script], ...(hop ? [[second, own]] : []), [last, '']];
  try {
    for (const [marker = '', text] of stages) {
      const instead = await awaitMarker(process, marker);
      if (instead !== null) throw startFailure(label, `${instead}\n${errors}`, isLate ? timeoutSeconds : null);
      if (text) process.input.write(text);
    }
  } finally {
    clearTimeout(timer);
  }
  process.errors?.off('data', noteErrors).pause();
  return process;
}

function startFailure(label: string, said: string, lateSeconds: number | null): JobdeckError {
  const output = withoutEscapes(said).replaceAll('\r', '').trim();
  if (/Session open refused by peer/.test(output)) return noSessionLeft();
  const lines = output
    .split('\n')
    .filter((line) => line.trim() && !/^srun: error: \S+ task 0|onnection to \S+ closed/.test(line));
  const cause = lateSeconds
    ? `there was no answer within ${lateSeconds} s`
    : (lines.at(-1) ?? 'it ended without a word');
  return failure(
    `${label} failed: ${abridged(cause.replace(/^sh: (line )?\d+: /, ''), 600)}`,
    output ? { output } : {},
  );
}
