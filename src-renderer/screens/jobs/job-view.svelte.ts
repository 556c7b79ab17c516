import { SvelteSet } from 'svelte/reactivity';
import type { Job, Whose } from '$contract/jobs';
import { epochSeconds } from '$contract/common';
import { clusters } from '../../state/clusters.svelte';
import { api } from '../../state/core';
import { preferences } from '../../state/preferences.svelte';
import { Selection } from '../../ui/selection.svelte';
import type { Sort } from '../../ui/table';
import { groupKeyOf, groupOf, type Group } from './job-rows';
import { OthersJobs } from './others-jobs.svelte';

/** A look-up as it was typed. */
const NO_TERMS = { users: '', allUsers: false, since: '', ids: '', arrayIds: '' };
export const wordsIn = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

/** How the user has arranged one cluster's job table. It outlasts a look at another screen. */
export class JobView {
  filter = $state('');
  group = $state<Group>('all');
  sort = $state<Sort>({ key: 'id', descending: true });
  readonly selection = new Selection();
  readonly unfolded = new SvelteSet<string>();
  terms = NO_TERMS;
  /** While it is set, the table shows these in place of the user's own jobs. */
  found = $state.raw<{ jobs: Job[]; warnings: string[]; at: number } | null>(null);

  private others: OthersJobs | null = null;

  constructor(private readonly cluster: string) {}

  jobsOf(users: Whose): OthersJobs {
    if (this.others?.users !== users) this.others = new OthersJobs(this.cluster, users);
    return this.others;
  }

  async lookUp(terms = this.terms): Promise<void> {
    const found = await api.queryJobs({
      cluster: this.cluster,
      users: wordsIn(terms.users),
      allUsers: terms.allUsers,
      ids: wordsIn(terms.ids),
      arrayIds: wordsIn(terms.arrayIds),
      sinceSeconds: Number(terms.since) || undefined,
    });
    [this.terms, this.found] = [terms, { ...found, at: epochSeconds() }];
  }
}

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- read only when the screen opens
const views = new Map<string, JobView>();

export function jobViewOf(cluster: string): JobView {
  const view = views.get(cluster) ?? new JobView(cluster);
  views.set(cluster, view);
  return view;
}

/** Opens the table of the user's own jobs, arranged like this. */
export function showJobs(cluster: string, group: Group, filter = '', selected?: string): void {
  const view = Object.assign(jobViewOf(cluster), { group, filter, found: null });
  if (selected !== undefined) view.selection.only(selected);
  const listed = clusters.find(cluster)?.board.find(selected ?? null);
  if (listed && groupOf(listed) !== null) view.unfolded.add(groupKeyOf(listed));
  preferences.setTable(cluster, { users: null });
  preferences.go({ cluster, screen: 'jobs' });
}

/** Opens one job, which is looked up if the table does not have it. */
export async function showJob(cluster: string, id: string): Promise<void> {
  showJobs(cluster, 'all', '', id);
  if (!clusters.find(cluster)?.board.find(id)) await jobViewOf(cluster).lookUp({ ...NO_TERMS, ids: id });
}
