import { SvelteSet } from 'svelte/reactivity';
import { Selection } from '../../ui/selection.svelte';
import type { Sort } from '../../ui/table';

/** In hours. */
export const SPANS = [
  { value: '1', label: 'Hour' },
  { value: '24', label: 'Day' },
  { value: String(7 * 24), label: '7 days' },
  { value: String(30 * 24), label: '30 days' },
  { value: String(90 * 24), label: '90 days' },
  { value: String(365 * 24), label: 'Year' },
];

/** How the user has arranged one cluster's history. It outlasts a look at another screen. */
export class HistoryView {
  hours = $state(String(30 * 24));
  filter = $state('');
  sort = $state<Sort>({ key: 'ended', descending: true });
  readonly selection = new Selection();
  readonly unfolded = new SvelteSet<string>();
}

const views: Record<string, HistoryView> = Object.create(null) as Record<string, HistoryView>;

export const historyViewOf = (cluster: string): HistoryView => (views[cluster] ??= new HistoryView());
