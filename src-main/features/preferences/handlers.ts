import type { Handlers } from '../../contract/api/calls';
import type { PREFERENCE_CALLS } from '../../contract/api/preferences';
import type { PreferenceStore } from './preference-store';

export function preferenceHandlers(preferences: PreferenceStore): Handlers<typeof PREFERENCE_CALLS> {
  return {
    getPreferences: () => preferences.getPreferences(),
    savePreferences: (input) => preferences.savePreferences(input.preferences),
    getSweepDraft: ({ cluster }) => preferences.getSweepDraft(cluster),
    saveSweepDraft: ({ cluster, draft }) => preferences.saveSweepDraft(cluster, draft),
    listChangeDrafts: () => preferences.listChangeDrafts(),
    saveChangeDraft: ({ sweep, draft }) => preferences.saveChangeDraft(sweep, draft),
    getProfileDraft: () => preferences.getProfileDraft(),
    saveProfileDraft: ({ draft }) => preferences.saveProfileDraft(draft),
  };
}
