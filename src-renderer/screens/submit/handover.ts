import type { SweepDraft } from '$contract/preferences';
import type { Change, SweepDefinition } from '$contract/sweeps';
import { changeDrafts } from '../../state/change-drafts.svelte';
import { preferences } from '../../state/preferences.svelte';
import { draftOf } from './draft';

let offered: { draft: SweepDraft; origin: string } | null = null;

/** Opens the form with a copy of something. `origin` says of what. */
export function cloneInForm(cluster: string, definition: SweepDefinition, origin: string): void {
  offered = { draft: draftOf(definition), origin };
  changeDrafts.closeOn(cluster);
  preferences.go({ cluster, screen: 'submit' });
}

export function takeOffer(): typeof offered {
  const offer = offered;
  offered = null;
  return offer;
}

/** Opens the form with a change to a submitted sweep. The form's own draft waits meanwhile. */
export function reviseInForm(cluster: string, definition: SweepDefinition, change: Change): void {
  changeDrafts.open(cluster, { change, draft: draftOf(definition), original: JSON.stringify(definition) });
  preferences.go({ cluster, screen: 'submit' });
}
