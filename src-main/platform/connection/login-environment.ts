import { inputError } from '../../contract/common';
import { withoutSecretValues } from '../../contract/sweeps';
import type { ActivityLog } from './activity-log';
import type { ShellChannel } from './shell-channel';
import { quote } from './quote';
import { abridged, newMarker } from './shell';

const LOGIN_SECONDS = 30;
/** The functions that bash exports, such as `module`, do not pass through `sh`. A variable holds at most 128 kB. */
const KEEP_FUNCTIONS = `test -z "\${BASH_VERSION-}" || export JOBDECK_FUNCTIONS="$(declare -fx | head -c 120000)"\n`;

/** Words before a command, which give it those functions back. `-p` keeps bash from reading BASH_ENV. */
export const WITH_FUNCTIONS = `\${JOBDECK_FUNCTIONS+bash -p -O extglob -c 'eval "$JOBDECK_FUNCTIONS"; unset JOBDECK_FUNCTIONS; exec "$@"' bash}`;

/** A script that runs `print`, which is POSIX shell, in the environment of the user's login shell, and readers of its output. */
export function inLoginShell(print: string, setup: string | null, flags = '-l') {
  const [begin, end] = [newMarker(), newMarker()];
  const probe = `unset JOBDECK_PROBE JOBDECK_SETUP PWD OLDPWD SHLVL _; echo ${begin}; ${print}; echo ${end}`;
  // These lines read the same in sh, csh and fish, but for the name of the last status.
  const lines = (status: string, line = 'eval "$JOBDECK_SETUP"', last = ''): string =>
    quote(`${setup ? `${line}\ntest ${status} = 0 || exit 1\n` : ''}${last}exec sh -c "$JOBDECK_PROBE"`);
  // The set-up may hold a token, and other users can read arguments. csh takes no -c beside -l, so it gets standard input.
  const script = `export JOBDECK_PROBE=${quote(probe)} JOBDECK_SETUP=${quote(setup ?? '')}
case \${SHELL:=/bin/sh} in
  *csh) printf '%s\\n' ${lines('$status', setup ?? '')} | "$SHELL" -l ;;
  *fish) "$SHELL" ${flags} -c ${lines('$status')} ;;
  *) "$SHELL" ${flags} -c ${lines('$?', undefined, KEEP_FUNCTIONS)} ;;
esac 2>&1 | LC_ALL=C sed /${end}/q`;
  return {
    script,
    printedIn: (output: string): string | undefined => new RegExp(`${begin}\\n([^]*)${end}`).exec(output)?.[1],
    loginMessagesIn: (output: string): string => output.split(begin)[0] ?? '',
  };
}

/**
 * Runs the user's login shell once and gives its environment as `export` lines, since many sites put the scheduler on
 * PATH only there. A login that hangs or fails gives none and the plain environment is used, unless a set-up
 * line was to run in it.
 */
export async function readLoginEnvironment(
  channel: ShellChannel,
  setup: string | null,
  activity: ActivityLog,
): Promise<string> {
  const { script, printedIn, loginMessagesIn } = inLoginShell('export -p', setup);
  try {
    // Marked as bulk to keep it out of the activity log, since an environment can hold tokens.
    const shown = `"$SHELL" -l -c '${setup ? "(the profile's set-up line); " : ''}export -p'`;
    const command = {
      label: 'Reading the login environment',
      script,
      shown,
      timeoutSeconds: LOGIN_SECONDS,
      bulk: true,
    };
    const { stdout } = await activity.record(command, () => channel.run(command));
    const output = stdout.toString();
    const exports = printedIn(output);
    if (exports !== undefined || !setup) return exports ?? '';
    const said = withoutSecretValues(loginMessagesIn(output)).text;
    const lastLine = said.trim().split('\n').at(-1);
    throw inputError(`The set-up line "${withoutSecretValues(setup).text}" failed${lastLine ? `: ${lastLine}` : '.'}`, {
      field: 'ssh.setup',
      output: abridged(said),
    });
  } catch (error) {
    if (!channel.alive || setup) throw error;
    return '';
  }
}
