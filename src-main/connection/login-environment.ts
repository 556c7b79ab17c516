import { inputError } from '../contract/problem';
import type { ActivityLog } from './activity-log';
import type { Lane } from './lane';
import { quote } from './quote';
import { abridged, newMarker } from './shell';

const LOGIN_SECONDS = 30;

/**
 * Runs the user's login shell once and gives its environment as `export` lines, since many sites put the scheduler on
 * PATH only there. A login that hangs or fails gives none and the plain environment is used, unless a set-up
 * line was to run in it.
 */
export async function readLoginEnvironment(lane: Lane, setup: string | null, activity: ActivityLog): Promise<string> {
  const [begin, end] = [newMarker(), newMarker()];
  const probe = `unset JOBDECK_PROBE PWD OLDPWD SHLVL _; echo ${begin}; export -p; echo ${end}`;
  // The exec line reads the same in sh, csh and fish. csh takes no -c beside -l, so it gets it on standard input.
  const line = quote(`${setup ?? ''}\nexec sh -c "$JOBDECK_PROBE"`);
  const script = `export JOBDECK_PROBE=${quote(probe)}
case \${SHELL:=/bin/sh} in
  *csh) printf '%s\\n' ${line} | "$SHELL" -l ;;
  *) "$SHELL" -l -c ${line} ;;
esac 2>&1 | LC_ALL=C sed /${end}/q`;
  try {
    // Marked as bulk to keep it out of the activity log, since an environment can hold tokens.
    const command = { label: 'Reading the login environment', script, timeoutSeconds: LOGIN_SECONDS, bulk: true };
    const { stdout } = await activity.record(command, () => lane.run(command));
    const output = stdout.toString();
    const exports = new RegExp(`${begin}\\n([^]*)${end}`).exec(output)?.[1];
    if (exports !== undefined || !setup) return exports ?? '';
    throw inputError(`The set-up line "${setup}" ended the login shell.`, {
      field: 'ssh.setup',
      output: abridged(output.split(begin)[0] ?? ''),
    });
  } catch (error) {
    if (!lane.alive || setup) throw error;
    return '';
  }
}
