import type { ClusterView } from '../../state/clusters.svelte';
import { preferences } from '../../state/preferences.svelte';
import { sweeps } from '../../state/sweeps.svelte';
import type { Action } from '../../ui/actions';
import { GROUPS, type Group } from '../jobs/job-rows';
import { showJobs } from '../jobs/job-view.svelte';
import { nodeViewOf, tabsOf } from '../nodes/node-view.svelte';
import { chosenViews, STAGES_VIEW, VIEWS } from '../sweeps/sweep-views';

/** The views within a cluster's screens, for reaching them from any other screen. */
export function viewsOn({ id: cluster, title, detected }: ClusterView): Action[] {
  const ofJobs = (Object.keys(GROUPS) as Group[]).map((group) => ({
    label: GROUPS[group].label,
    detail: `Jobs on ${title}`,
    run: () => showJobs(cluster, group),
  }));
  const ofNodes = tabsOf(detected).map(({ value, label }) => ({
    label,
    detail: `Nodes on ${title}`,
    run: () => {
      nodeViewOf(cluster).tab = value;
      preferences.go({ cluster, screen: 'nodes' });
    },
  }));
  const ofSweeps = sweeps.on(cluster).flatMap(({ id: sweep, after }) =>
    (after?.each ? [STAGES_VIEW, ...VIEWS] : VIEWS).map(({ value, label }) => ({
      label,
      detail: `${sweep} on ${title}`,
      run: () => {
        chosenViews.set(sweep, value);
        preferences.go({ cluster, screen: 'sweeps', sweep });
      },
    })),
  );
  return [...ofJobs, ...ofNodes, ...ofSweeps];
}
