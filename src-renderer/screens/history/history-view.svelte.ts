import { SvelteSet } from 'svelte/reactivity';
import { Selection } from '../../ui/selection.svelte';
import type { Sort } from '../../ui/table';

export const SPANS = [
  { value: '7', label: '7 days' },
  { value: '30', label: '30 days' },
  { value: '90', label: '90 days' },
  { value: '365', label: 'Year' },
];

/** How the user has arranged one cluster's history. It outlasts a look at another screen. */
export class HistoryView {
  days = $state('30');
  filter = $state('');
  sort = $state<Sort>({ key: 'ended', descending: true });
  readonly selection = new Selection();
  readonly unfolded = new SvelteSet<string>();
}

const views: Record<string, HistoryView> = Object.create(null) as Record<string, HistoryView>;

export const historyViewOf = (cluster: string): HistoryView => (views[cluster] ??= new HistoryView());
