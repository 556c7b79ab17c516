import { SvelteMap } from 'svelte/reactivity';

export type View = 'stages' | 'grid' | 'table' | 'results' | 'efficiency' | 'submissions';

/** Those that every sweep has. */
export const VIEWS: { value: View; label: string }[] = [
  { value: 'grid', label: 'Grid' },
  { value: 'table', label: 'Runs' },
  { value: 'results', label: 'Results' },
  { value: 'efficiency', label: 'Efficiency' },
  { value: 'submissions', label: 'Submissions' },
];
export const STAGES_VIEW = { value: 'stages', label: 'Stages' } as const;

/** By sweep: the view that was last chosen. */
export const chosenViews = new SvelteMap<string, View>();
