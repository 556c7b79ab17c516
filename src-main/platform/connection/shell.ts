import { randomBytes } from 'node:crypto';
import { failure, type JobdeckError } from '../../contract/common';

const DEFAULT_TIMEOUT_SECONDS = 60;
/** What `timeout` exits with after TERM, and after KILL. */
const TIMED_OUT = [124, 137];

/** dash calls every failed write an I/O error. */
const FULL_DISK = /No space left|quota exceeded|(printf|echo): I\/O error/i;

export interface Command {
  /** What it is for, worded to fit "… failed": `Listing jobs`. */
  label: string;
  /** POSIX shell. It runs in the home folder. */
  script: string;
  /** What the activity log and errors have in place of a script that holds the user's own text. */
  shown?: string;
  /** Its standard input, empty by default. With one, the script must stay under 100 kB. */
  input?: Buffer;
  /** Its output is a file's content: it is not logged, and never passes through a temporary file. */
  bulk?: boolean;
  timeoutSeconds?: number;
}

export interface Outcome {
  stdout: Buffer;
  stderr: string;
  exitCode: number;
}

/** Runs scripts on a cluster. It throws if the link fails or time runs out, and leaves exit codes to the caller. */
export interface Shell {
  run(command: Command): Promise<Outcome>;
}

/** The script as one compound command, so that `sh` reads all of it before any part can consume its input. */
export function enclosed(script: string): string {
  return `{ :\n${script}\n} </dev/null\n`;
}

/** Text that no output holds by chance, for framing. */
export function newMarker(): string {
  return `jobdeck${randomBytes(12).toString('hex')}`;
}

export function abridged(text: string, length = 4000): string {
  return text.length > length ? `${text.slice(0, length)}\n… (${text.length - length} more characters)` : text;
}

export const shownScript = ({ script, shown = script }: Command, length?: number): string => abridged(shown, length);

export function commandFailure(command: Command, outcome: Outcome, hint?: string): JobdeckError {
  const lines = outcome.stderr.split('\n').map((line) => line.replace(/^sh: (line )?\d+: /, '').trim());
  const cause = [...new Set(lines.filter(Boolean))].slice(0, 4).join('; ') || `exit status ${outcome.exitCode}`;
  return failure(`${command.label} failed: ${abridged(cause, 600)}`, {
    hint: hint ?? (FULL_DISK.test(outcome.stderr) ? 'The disk, or your quota on it, may be full.' : undefined),
    command: shownScript(command),
    output: abridged(outcome.stderr + outcome.stdout.subarray(0, command.bulk ? 0 : 4000).toString()),
  });
}

export function secondsFor(command: Command): number {
  return command.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
}

export function isTimedOut(command: Command, exitCode: number, startedAt: number): boolean {
  return TIMED_OUT.includes(exitCode) && Date.now() - startedAt >= secondsFor(command) * 1000;
}

export function timeoutFailure(command: Command): JobdeckError {
  return failure(`${command.label} got no answer within ${secondsFor(command)} s.`, {
    hint: 'The scheduler or the file system may be overloaded. Try again in a moment.',
    command: shownScript(command),
  });
}

export async function runForBytes(shell: Shell, command: Command): Promise<Buffer> {
  const outcome = await shell.run(command);
  if (outcome.exitCode !== 0) throw commandFailure(command, outcome);
  return outcome.stdout;
}

/** Runs a command that must succeed, and gives its output. */
export async function runForText(shell: Shell, command: Command): Promise<string> {
  return (await runForBytes(shell, command)).toString();
}

/** Runs several scripts in one round trip, and gives the output of each. Any of them may `exit` to fail the whole. */
export async function runSections<Name extends string>(
  shell: Shell,
  label: string,
  scripts: Record<Name, string>,
  bulk = false,
): Promise<Record<Name, string>> {
  const marker = newMarker();
  const entries = Object.entries<string>(scripts);
  const script = entries.map(([, part]) => `${part}\nprintf %s ${marker}`).join('\n');
  const outputs = (await runForText(shell, { label, script, bulk })).split(marker);
  return Object.fromEntries(entries.map(([name], index) => [name, outputs[index] ?? ''])) as Record<Name, string>;
}

/** A script that runs every line, and fails if one did. */
export const allOf = (lines: string[]): string =>
  ['status=0', ...lines.map((line) => `${line} </dev/null || status=$?`), 'exit $status'].join('\n');
