import { cluster, takes } from './call';
import {
  preferencesSchema,
  profileDraftSchema,
  sweepDraftSchema,
  type Preferences,
  type ProfileDraft,
  type SweepDraft,
} from '../preferences/preferences';

export const PREFERENCE_CALLS = {
  getPreferences: takes({}).gives<Preferences>(),
  savePreferences: takes({ preferences: preferencesSchema }).gives<null>(),
  getSweepDraft: takes({ cluster }).gives<SweepDraft | null>(),
  saveSweepDraft: takes({ cluster, draft: sweepDraftSchema }).gives<null>(),
  getProfileDraft: takes({}).gives<ProfileDraft | null>(),
  saveProfileDraft: takes({ draft: profileDraftSchema.nullable() }).gives<null>(),
};
