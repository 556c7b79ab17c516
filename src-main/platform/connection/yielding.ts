import { setTimeout as delay } from 'node:timers/promises';
import { failure } from '../../contract/common';
import { isTimedOut, secondsFor, timeoutFailure, type Command, type Outcome } from './shell';

const PAUSES_MS = { first: 100, last: 1000 };
const PATIENCE_MS = 5000;

/**
 * The outcome of a command that was told to yield its shell, from its first answer and as many later looks as it takes.
 * The last free shell runs commands this way, so that a hung one never blocks the rest, even at MaxSessions=1.
 */
export async function collect(
  command: Command,
  startedAt: number,
  first: Outcome,
  look: (path: string) => Promise<Outcome>,
): Promise<Outcome> {
  let latest = first;
  for (let pause = PAUSES_MS.first; ; pause = Math.min(pause * 1.5, PAUSES_MS.last)) {
    const headerEnd = latest.stdout.indexOf('\n');
    const [header, rest] = [
      latest.stdout.subarray(0, Math.max(0, headerEnd)).toString(),
      latest.stdout.subarray(headerEnd + 1),
    ];
    if (header === 'ended' && !isTimedOut(command, latest.exitCode, startedAt)) return { ...latest, stdout: rest };
    if (header === 'ended' || Date.now() > startedAt + secondsFor(command) * 1000 + PATIENCE_MS)
      throw timeoutFailure(command);
    if (header !== 'running') throw failure(`${command.label} failed: its result was lost.`, { output: latest.stderr });
    await delay(pause);
    latest = await look(rest.toString());
  }
}
