import { SvelteMap } from 'svelte/reactivity';
import type { SweepDraft } from '$contract/preferences';
import type { Change, SweepDefinition } from '$contract/sweeps';
import { preferences } from '../../state/preferences.svelte';
import { draftOf } from './draft';

/** A change to a submitted sweep that is being made in the form. The form's own draft waits meanwhile. */
export interface Revising {
  change: Change;
  draft: SweepDraft;
}

/** By cluster. */
export const revising = new SvelteMap<string, Revising>();
let offered: { draft: SweepDraft; origin: string } | null = null;

/** Opens the form with a copy of something. `origin` says of what. */
export function cloneInForm(cluster: string, definition: SweepDefinition, origin: string): void {
  offered = { draft: draftOf(definition), origin };
  revising.delete(cluster);
  preferences.go({ cluster, screen: 'submit' });
}

export function takeOffer(): typeof offered {
  const offer = offered;
  offered = null;
  return offer;
}

export function reviseInForm(cluster: string, definition: SweepDefinition, change: Change): void {
  revising.set(cluster, { change, draft: draftOf(definition) });
  preferences.go({ cluster, screen: 'submit' });
}
