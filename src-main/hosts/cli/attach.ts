import { finished } from 'node:stream/promises';
import { failure, toProblem } from '../../contract/common';
import { SIGNS_IN_AGAIN, type Place, type TerminalSize } from '../../contract/interactive';
import { catchUpAtPrompt } from '../../features/interactive/terminals';
import { note } from './output';
import { ExitStatus, interruptibly, type Session } from './session';

/** A command asks for just one thing, so a second sign-in needs no question of its own. */
export async function signingInIfNeeded<Value>(work: (signsInAgain: boolean) => Promise<Value>): Promise<Value> {
  try {
    return await work(false);
  } catch (error) {
    if (toProblem(error).field !== SIGNS_IN_AGAIN) throw error;
    note('The server allows no further session on one connection, so Jobdeck signs in a second time.');
    return work(true);
  }
}

/** Runs a shell or a command there on this program's own input and output, and ends with its exit status. */
export const attach = (session: Session, place: Place, command: string[] = []): Promise<void> =>
  interruptibly((signal) => runAttached(session, place, command, signal));

async function runAttached(
  { interactive }: Session,
  place: Place,
  command: string[],
  signal: AbortSignal,
): Promise<void> {
  const { stdin, stdout, stderr } = process;
  const size = (): TerminalSize => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 });
  const terminal = stdin.isTTY && stdout.isTTY ? size() : undefined;
  const typed =
    place.interactive && command.length === 0 ? await interactive.jobs.commandOf(place.interactive) : undefined;
  const label = command.length > 0 ? 'Starting the command' : 'Opening a terminal';
  const far = await signingInIfNeeded((signsInAgain) =>
    interactive.access.start(place, { label, command, terminal, signsInAgain, signal }),
  ).catch(async (error: unknown) => {
    const cause = await interactive.jobs.explained(place.interactive, error);
    if (cause !== error) note(toProblem(cause).output ?? '');
    throw cause;
  });
  const resize = (): void => far.resize(size());
  if (terminal) {
    stdin.setRawMode(true);
    stdout.on('resize', resize);
    catchUpAtPrompt(far, size, typed);
  }
  stdin.pipe(far.input);
  const outputs = [
    [far.output, stdout],
    [far.errors, stderr],
  ] as const;
  const drained = outputs.flatMap(([from, to]) =>
    from?.pipe(to, { end: false }) ? finished(from, { writable: false }).catch(() => undefined) : [],
  );
  const status = await far.ended;
  // After a hang-up there is no terminal to write to.
  if (!signal.aborted) await Promise.all(drained);
  if (terminal) stdin.on('error', () => undefined).setRawMode(false);
  stdout.off('resize', resize);
  stdin.unpipe(far.input).pause();
  if (status === null)
    throw failure(`The connection was lost${(place.job ?? place.interactive) ? ', or the job has ended' : ''}.`);
  if (status !== 0) throw new ExitStatus(status);
}
