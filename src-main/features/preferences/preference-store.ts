import { join } from 'node:path';
import { z } from 'zod';
import { changeDraftSchema, preferencesSchema, profileDraftSchema, sweepDraftSchema } from '../../contract/preferences';
import type { ChangeDraft, Preferences, ProfileDraft, SweepDraft } from '../../contract/preferences';
import { VersionedFile } from '../../platform/storage/versioned-file';

const draftsSchema = z.object({
  /** By cluster id. */
  sweeps: z.record(z.string(), sweepDraftSchema),
  /** At most one for each sweep. */
  changes: z.array(changeDraftSchema).default([]),
  profile: profileDraftSchema.nullable(),
});
type Drafts = z.output<typeof draftsSchema>;
const NO_DRAFTS: Drafts = { sweeps: {}, changes: [], profile: null };

/** What the window remembers between starts: its preferences, and the forms as they were left. */
export class PreferenceStore {
  private readonly preferences: VersionedFile<Preferences>;
  private readonly drafts: VersionedFile<Drafts>;

  constructor(home: string) {
    this.preferences = new VersionedFile(join(home, 'preferences.json'), {
      label: 'The preferences file',
      version: 1,
      schema: preferencesSchema,
    });
    this.drafts = new VersionedFile(join(home, 'drafts.json'), {
      label: 'The drafts file',
      version: 1,
      schema: draftsSchema,
    });
  }

  async getPreferences(): Promise<Preferences> {
    return (await this.preferences.read()) ?? preferencesSchema.parse({});
  }

  async savePreferences(preferences: Preferences): Promise<void> {
    await this.preferences.update(() => preferences);
  }

  async getSweepDraft(cluster: string): Promise<SweepDraft | null> {
    return new Map(Object.entries((await this.readDrafts()).sweeps)).get(cluster) ?? null;
  }

  async saveSweepDraft(cluster: string, draft: SweepDraft): Promise<void> {
    await this.drafts.update((drafts) => ({
      ...NO_DRAFTS,
      ...drafts,
      sweeps: { ...drafts?.sweeps, [cluster]: draft },
    }));
  }

  async listChangeDrafts(): Promise<ChangeDraft[]> {
    return (await this.readDrafts()).changes;
  }

  async saveChangeDraft(sweep: string, draft: ChangeDraft | null): Promise<void> {
    await this.drafts.update((drafts) => {
      const others = drafts?.changes.filter(({ change }) => change.sweep !== sweep) ?? [];
      return { ...NO_DRAFTS, ...drafts, changes: draft ? [...others, draft] : others };
    });
  }

  async getProfileDraft(): Promise<ProfileDraft | null> {
    return (await this.readDrafts()).profile;
  }

  async saveProfileDraft(profile: ProfileDraft | null): Promise<void> {
    await this.drafts.update((drafts) => ({ ...NO_DRAFTS, ...drafts, profile }));
  }

  async settled(): Promise<void> {
    await Promise.all([this.preferences.settled(), this.drafts.settled()]);
  }

  private async readDrafts(): Promise<Drafts> {
    await this.drafts.settled();
    return (await this.drafts.read()) ?? NO_DRAFTS;
  }
}
