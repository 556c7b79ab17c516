import { SvelteSet } from 'svelte/reactivity';
import { Selection } from '../../ui/selection.svelte';
import type { Sort } from '../../ui/table';
import type { Group } from './job-rows';

/** How the user has arranged one cluster's job table. It outlasts a look at another screen. */
class JobView {
  filter = $state('');
  group = $state<Group>('all');
  sort = $state<Sort>({ key: 'id', descending: true });
  readonly selection = new Selection();
  readonly unfolded = new SvelteSet<string>();
}

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- read only when the screen opens
const views = new Map<string, JobView>();

export function jobViewOf(cluster: string): JobView {
  const view = views.get(cluster) ?? new JobView();
  views.set(cluster, view);
  return view;
}
