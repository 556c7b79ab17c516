import { schedulerType } from '../../schedulers/registry';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { LOCAL_CLUSTER, profileSchema, type Profile, type ProfileSettings } from '../../contract/clusters';
import { fieldError, inputError, validate } from '../../contract/common';
import { slug } from '../../platform/storage/slug';
import { VersionedFile } from '../../platform/storage/versioned-file';

export const PROFILES_FILE = 'profiles.json';

export const DEFAULT_LOCAL_PROFILE: Profile = {
  id: LOCAL_CLUSTER,
  name: LOCAL_CLUSTER,
  ssh: null,
  scheduler: 'pool',
  root: null,
  // Reading this computer's own queue burdens nobody.
  pollSeconds: 5,
  slots: null,
};

function withLocal(profiles: Profile[]): Profile[] {
  const local = profiles.find(({ id }) => id === LOCAL_CLUSTER) ?? DEFAULT_LOCAL_PROFILE;
  return [local, ...profiles.filter((profile) => profile !== local)];
}

/** Made from the name, so that a cluster that is removed and added again finds its sweeps. */
function freeId(name: string, profiles: Profile[]): string {
  const base = slug(name, 'cluster');
  let id = base;
  for (let suffix = 2; profiles.some((profile) => profile.id === id); suffix += 1) id = `${base}-${suffix}`;
  return id;
}

function profileFrom(settings: ProfileSettings, id: string | undefined, profiles: Profile[]): Profile {
  if (id === LOCAL_CLUSTER) return { ...settings, id, name: id, ssh: null, scheduler: 'pool' };
  if (settings.scheduler !== null) schedulerType(settings.scheduler);
  if (settings.roster?.workers.length && settings.scheduler !== 'pool')
    throw fieldError('scheduler', 'must be "pool" for a cluster that has workers.');
  if (settings.ssh === null) throw fieldError('ssh.host', 'is required.');
  if (profiles.some((other) => other.id !== id && other.name.toLowerCase() === settings.name.toLowerCase())) {
    throw inputError(`There is already a cluster named "${settings.name}".`, { field: 'name' });
  }
  return { id: id ?? freeId(settings.name, profiles), ...settings };
}

/** Notes when a pool's settings have changed. */
function stamped(profile: Profile, before: Profile | undefined, now: number): Profile {
  const stampOf = (part: 'slots' | 'roster'): number => {
    const last = before?.changedAt?.[part] ?? 0;
    return isDeepStrictEqual(profile[part] ?? null, before?.[part] ?? null) ? last : Math.max(now, last + 1);
  };
  const changedAt = { slots: stampOf('slots'), roster: stampOf('roster') };
  return changedAt.slots + changedAt.roster > 0 ? { ...profile, changedAt } : profile;
}

/** The saved cluster profiles. This computer is always the first. */
export class ProfileStore {
  private readonly file: VersionedFile<{ profiles: Profile[] }>;

  constructor(home: string) {
    this.file = new VersionedFile(join(home, PROFILES_FILE), {
      label: 'The profiles file',
      version: 1,
      schema: z.object({ profiles: z.array(profileSchema) }),
    });
  }

  async list(): Promise<Profile[]> {
    return withLocal((await this.file.read())?.profiles ?? []);
  }

  /** Adds a profile, or replaces the one with `id`. `madeAt` is when its settings were chosen. */
  save(settings: ProfileSettings, id?: string, madeAt = Date.now()): Promise<Profile> {
    return this.put((profiles) => {
      const before = profiles.find((profile) => profile.id === id);
      const { setups = before?.setups, roster = before?.roster } = settings;
      const whole = { ...settings, ...(setups && { setups }), ...(roster && { roster }) };
      return stamped(profileFrom(whole, id, profiles), before, madeAt);
    });
  }

  /** Changes a profile as it is saved now, which another process may just have done too. */
  change(id: string, change: (profile: Profile) => Profile): Promise<Profile> {
    return this.put((profiles) => {
      const profile = profiles.find((other) => other.id === id);
      if (!profile) throw inputError(`There is no cluster "${id}".`);
      return validate(profileSchema, change(profile));
    });
  }

  async remove(id: string): Promise<void> {
    if (id === LOCAL_CLUSTER) throw inputError('The cluster "local" is this computer and cannot be removed.');
    await this.file.update((current) => ({ profiles: (current?.profiles ?? []).filter((other) => other.id !== id) }));
  }

  setAside(): Promise<string> {
    return this.file.setAside();
  }

  private async put(make: (profiles: Profile[]) => Profile): Promise<Profile> {
    let saved = DEFAULT_LOCAL_PROFILE;
    await this.file.update((current) => {
      const profiles = withLocal(current?.profiles ?? []);
      saved = make(profiles);
      const index = profiles.findIndex((profile) => profile.id === saved.id);
      profiles[index < 0 ? profiles.length : index] = saved;
      return { profiles };
    });
    return saved;
  }
}
