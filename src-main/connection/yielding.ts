import { setTimeout as delay } from 'node:timers/promises';
import { failure } from '../contract/problem';
import { quote } from './quote';
import { enclosed, isTimedOut, secondsFor, timeoutFailure, type Command, type Outcome } from './shell';

const HOLD_SECONDS = 0.7;
const PAUSES_MS = { first: 100, last: 1000 };
const PATIENCE_MS = 5000;

/** Prints `done` and the result, or `running` and the folder in `$work`. */
const COLLECT = `if [ -s "$work/status" ]; then
  echo done && cat "$work/out" && cat "$work/err" >&2 && read -r status <"$work/status"
  rm -rf "$work"
  exit "\${status:-1}"
fi
[ ! -d "$work" ] || printf 'running\\n%s' "$work"`;

/**
 * The command in a form that gives its shell back within a second, and goes on in the background if it needs longer.
 * The last free shell runs commands this way, so that a hung one never blocks the rest, even at MaxSessions=1.
 */
export function yielding(command: Command): Command {
  const script = `script=${quote(enclosed(command.script))}
if [ -z "$JOBDECK_SCRATCH" ] || ! work=$(mktemp -d "$JOBDECK_SCRATCH.XXXXXX" 2>/dev/null); then
  echo done && printf %s "$script" | sh
  exit
fi
{
  (
    printf %s "$script" | timeout -k 2 ${secondsFor(command)} sh >"$work/out" 2>"$work/err"
    echo $? >"$work/status"
  ) 2>/dev/null &
} | timeout ${HOLD_SECONDS} cat
${COLLECT}`;
  return { ...command, script };
}

/** The command's own outcome, from that of its yielding form and as many later looks as it takes. */
export async function collect(
  command: Command,
  first: Outcome,
  run: (look: Command) => Promise<Outcome>,
): Promise<Outcome> {
  const startedAt = Date.now() - HOLD_SECONDS * 1000;
  let latest = first;
  for (let pause = PAUSES_MS.first; ; pause = Math.min(pause * 1.5, PAUSES_MS.last)) {
    const headerEnd = latest.stdout.indexOf('\n');
    const [header, rest] = [
      latest.stdout.subarray(0, Math.max(0, headerEnd)).toString(),
      latest.stdout.subarray(headerEnd + 1),
    ];
    if (header === 'done' && !isTimedOut(command, latest.exitCode, startedAt)) return { ...latest, stdout: rest };
    if (header === 'done' || Date.now() > startedAt + secondsFor(command) * 1000 + PATIENCE_MS)
      throw timeoutFailure(command);
    if (header !== 'running') throw failure(`${command.label} failed: its result was lost.`, { output: latest.stderr });
    await delay(pause);
    latest = await run({ label: command.label, script: `work=${quote(rest.toString())}\n${COLLECT}` });
  }
}
