import { abridged, commandFailure, type Command, type Shell } from '../../platform/connection/shell';
import { failure } from '../../contract/common';

/** Parts fields. Nothing is escaped in Slurm's output, and names can hold any printable character. */
export const SEPARATOR = '\x1f';

/** Variables such as SQUEUE_STATES would hide jobs without a word. The other two give epoch times and whole lists. */
export const PREAMBLE = `unset $(env | LC_ALL=C sed -nE 's/^((SQUEUE|SINFO|SACCT|SCANCEL)_[A-Z0-9_]*)=.*/\\1/p') SLURM_TIME_FORMAT
export SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0`;

const HINTS: [words: RegExp, hint: string][] = [
  [/Unable to contact slurm controller|timed out/i, 'The controller is busy or down. Jobs keep running.'],
  [/presently disabled/, 'This job may not be requeued. If it is a run of a sweep, retry it.'],
];
/** Some commands exit 0 after these. Other complaints, such as those about a line of slurm.conf, come with a true answer. */
const UNANSWERED =
  /slurm_load_\w+|timed out|Unable to contact|Zero bytes|Connection (refused|reset)|Protocol|Invalid user|Access.*denied|database|slurmdbd|DBD_|persist|Too wide|too large|fatal:/i;

/**
 * Runs Slurm commands and gives their output, or null if they complain in a way that `expected` matches.
 * An empty answer that says why counts as failure whatever the exit status, since a lost poll must not look like an empty queue.
 */
export async function runSlurmForBytes(shell: Shell, command: Command, expected?: RegExp): Promise<Buffer | null> {
  const outcome = await shell.run({ ...command, script: `${PREAMBLE}\n${command.script}` });
  const complained = outcome.stdout.length === 0 && UNANSWERED.test(outcome.stderr);
  if (outcome.exitCode === 0 && !complained) return outcome.stdout;
  if (expected?.test(outcome.stderr)) return null;
  throw commandFailure(command, outcome, HINTS.find(([words]) => words.test(outcome.stderr))?.[1]);
}

export async function runSlurm(shell: Shell, command: Command, expected?: RegExp): Promise<string | null> {
  return (await runSlurmForBytes(shell, command, expected))?.toString() ?? null;
}

export function unreadableOutput(command: Command, output: string): Error {
  return failure(`${command.label} failed: the reply is not in the format that was asked for.`, {
    command: command.script,
    output: abridged(output),
  });
}

export type Row<Fields> = Record<keyof Fields, string>;

/** Names the values of a record, in a row that cannot be spread. Separators beyond the expected number stay in the free-text field `spill`. */
export function rowReader<Fields extends Record<string, string>>(fields: Fields, spill: keyof Fields & string) {
  const keys = Object.keys(fields);
  const spillAt = keys.indexOf(spill);
  // Getters over the list of values, since filling an object name by name is slow for 50,000 rows.
  class Values {
    constructor(readonly list: string[]) {}
  }
  keys.forEach((key, index) => {
    Object.defineProperty(Values.prototype, key, {
      get(this: Values) {
        return this.list[index];
      },
    });
  });
  return (record: string): Row<Fields> | null => {
    const values = record.split(SEPARATOR);
    if (values.length < keys.length) return null;
    const extra = values.length - keys.length;
    if (extra > 0) values.splice(spillAt, 0, values.splice(spillAt, extra + 1).join(SEPARATOR));
    return new Values(values) as unknown as Row<Fields>;
  };
}
