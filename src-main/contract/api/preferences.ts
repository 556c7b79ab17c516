import { cluster, takes } from './call';
import { preferencesSchema, profileDraftSchema, sweepDraftSchema } from '../preferences';
import type { Preferences, ProfileDraft, SweepDraft } from '../preferences';

export const PREFERENCE_CALLS = {
  getPreferences: takes({}).gives<Preferences>(),
  savePreferences: takes({ preferences: preferencesSchema }).gives<null>(),
  getSweepDraft: takes({ cluster }).gives<SweepDraft | null>(),
  saveSweepDraft: takes({ cluster, draft: sweepDraftSchema }).gives<null>(),
  getProfileDraft: takes({}).gives<ProfileDraft | null>(),
  saveProfileDraft: takes({ draft: profileDraftSchema.nullable() }).gives<null>(),
};
