import { homedir } from 'node:os';
import { sep } from 'node:path';
import { z } from 'zod';
import { profileSettingsSchema, type Profile, type ProfileExport, type ProfileSettings } from '../../contract/clusters';
import { inputError, toProblem, validate } from '../../contract/common';
import { withoutSecretValues } from '../../contract/sweeps';

const VERSION = 1;

/** A path under home means the same on another computer if it starts with `~`. */
function portable(path: string | null): string | null {
  return path?.startsWith(homedir() + sep) ? `~${path.slice(homedir().length).replaceAll(sep, '/')}` : path;
}

/** Profiles as a file to pass on. What looks like a secret in their set-up lines is left out, and named. */
export function exportProfiles(profiles: Profile[]): ProfileExport {
  const leftOut: string[] = [];
  const clusters = profiles.flatMap(({ id: _id, changedAt: _changedAt, ssh, setups, ...settings }) => {
    if (!ssh) return [];
    const cleared = (lines: string, which: string): string => {
      const { text, names } = withoutSecretValues(lines);
      if (names.length > 0) leftOut.push(`Left out of the ${which} of ${settings.name}: ${names.join(', ')}.`);
      return text;
    };
    const named = Object.entries(setups ?? {}).map(
      ([name, lines]) => [name, cleared(lines, `set-up "${name}"`)] as const,
    );
    return {
      ...settings,
      ssh: {
        ...ssh,
        configFile: portable(ssh.configFile),
        identityFile: portable(ssh.identityFile),
        setup: ssh.setup && cleared(ssh.setup, 'set-up line'),
      },
      ...(setups && { setups: Object.fromEntries(named) }),
    };
  });
  return { text: `${JSON.stringify({ version: VERSION, profiles: clusters }, null, 2)}\n`, leftOut };
}

/** The profiles of such a file that are not saved yet. One whose name is taken by another gets a number. */
export function newProfilesIn(text: string, saved: Profile[]): ProfileSettings[] {
  let profiles: ProfileSettings[];
  try {
    const data: unknown = JSON.parse(text);
    const version = z.literal(VERSION, `must be ${VERSION}; a higher one needs a newer Jobdeck`);
    ({ profiles } = validate(z.object({ version, profiles: z.array(profileSettingsSchema, 'must be a list') }), data));
  } catch (error) {
    throw inputError(`This is not a file of Jobdeck profiles: ${toProblem(error).message}`);
  }
  const essence = (profile: ProfileSettings): string =>
    exportProfiles([{ ...profileSettingsSchema.parse(profile), id: '', name: '' }]).text;
  const known = new Set(saved.map(essence));
  const names = new Set(saved.map(({ name }) => name.toLowerCase()));
  return profiles.flatMap((profile) => {
    if (!profile.ssh || known.has(essence(profile))) return [];
    let { name } = profile;
    for (let number = 2; names.has(name.toLowerCase()); number += 1) name = `${profile.name.slice(0, 55)} ${number}`;
    names.add(name.toLowerCase());
    return { ...profile, name };
  });
}
