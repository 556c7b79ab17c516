import { cluster, sweep, takes } from './call';
import { changeDraftSchema, preferencesSchema, profileDraftSchema, sweepDraftSchema } from '../preferences';
import type { ChangeDraft, Preferences, ProfileDraft, SweepDraft } from '../preferences';

export const PREFERENCE_CALLS = {
  getPreferences: takes({}).gives<Preferences>(),
  savePreferences: takes({ preferences: preferencesSchema }).gives<null>(),
  getSweepDraft: takes({ cluster }).gives<SweepDraft | null>(),
  saveSweepDraft: takes({ cluster, draft: sweepDraftSchema }).gives<null>(),
  listChangeDrafts: takes({}).gives<ChangeDraft[]>(),
  /** Null discards it. */
  saveChangeDraft: takes({ sweep, draft: changeDraftSchema.nullable() }).gives<null>(),
  getProfileDraft: takes({}).gives<ProfileDraft | null>(),
  saveProfileDraft: takes({ draft: profileDraftSchema.nullable() }).gives<null>(),
};
