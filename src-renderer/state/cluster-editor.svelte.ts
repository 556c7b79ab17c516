import type { Profile } from '$contract/clusters';
import { api } from './core';
import { BLANK_FORM, formOf, type ProfileForm } from './profile-form';

/** Opens the cluster dialog from anywhere. */
class ClusterEditor {
  open = $state.raw<{ id: string | undefined; initial: ProfileForm } | null>(null);

  /** The form comes back as it was left. */
  async add(): Promise<void> {
    const draft = await api.getProfileDraft({}).catch(() => null);
    this.open = { id: undefined, initial: { ...BLANK_FORM, ...draft } };
  }

  edit(profile: Profile): void {
    this.open = { id: profile.id, initial: formOf(profile) };
  }

  close(): void {
    this.open = null;
  }
}

export const clusterEditor = new ClusterEditor();
