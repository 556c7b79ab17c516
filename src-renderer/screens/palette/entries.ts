import { commandList, COMMANDS, SCREENS } from '$contract/preferences';
import { clusters, mayPreempt, type ClusterView } from '../../state/clusters.svelte';
import { api } from '../../state/core';
import { preferences } from '../../state/preferences.svelte';
import { sweeps } from '../../state/sweeps.svelte';
import { toasts } from '../../state/toasts.svelte';
import { offeredActions, type Action } from '../../ui/actions';
import { showJob } from '../jobs/job-view.svelte';
import { runCommand, shortcutFor } from './commands.svelte';
import { matching } from './matching';
import { viewsOn } from './views';

const MOST_SHOWN = 40;
const MOST_JOBS = 8;
const MOST_VIEWS = 8;

function entriesOn(cluster: ClusterView): Action[] {
  const { id, title } = cluster;
  const screens = SCREENS.filter((screen) => !['overview', 'telemetry'].includes(screen));
  return [
    ...screens
      .filter((screen) => screen !== 'preemption' || mayPreempt(cluster))
      .map((screen) => ({
        label: `${title}: ${COMMANDS[screen].label}`,
        run: () => preferences.go({ cluster: id, screen }),
      })),
    ...(cluster.ssh && cluster.link.state === 'online'
      ? [{ label: `Sign out of ${title}`, run: () => api.disconnect({ cluster: id }).catch(toasts.report) }]
      : []),
    ...sweeps.on(id).map((sweep) => ({
      label: `Sweep ${sweep.name}`,
      detail: `${sweep.id} on ${title}`,
      run: () => preferences.go({ cluster: id, screen: 'sweeps', sweep: sweep.id }),
    })),
  ];
}

/** The screen's own actions come first. Of two with one name, the one with a shortcut stays. */
export function gatherEntries(): Action[] {
  const commands = commandList
    .filter(([name]) => name !== 'palette' && (name !== 'example' || clusters.canRunLocally))
    .map(([name, { label, key }]) => ({ label, detail: key && shortcutFor(key), run: () => runCommand(name) }));
  const isCommand = ({ label, detail }: Action): boolean =>
    commands.some((command) => command.label.replace('…', '') === label && (!detail || detail === 'Theme'));
  const offeredIn = (part: string): Action[] => offeredActions(part).filter((action) => !isCommand(action));
  return [
    ...offeredIn('main'),
    ...commands,
    ...offeredIn('nav'),
    ...offeredIn('.toasts'),
    ...clusters.all.flatMap(entriesOn),
  ];
}

/** Jobs are too many to list, so they are looked for once something is typed. An id that no table has can be looked up. */
function jobsOn({ id: cluster, title, board }: ClusterView, text: string): Action[] {
  const entry = (id: string, label: string): Action => ({
    label,
    detail: title,
    run: () => showJob(cluster, id).catch(toasts.report),
  });
  const isId = clusters.isJobId(text);
  const found = board.jobs.filter((job) =>
    isId ? job.id.startsWith(text) : (job.runName ?? job.name).toLowerCase().includes(text),
  );
  const exact = found.find((job) => job.id === text);
  return [
    ...[...new Set([...(exact ? [exact] : []), ...found.slice(0, MOST_JOBS)])].map((job) =>
      entry(job.id, `Job ${job.id} ${job.runName ?? job.name}`),
    ),
    ...(isId && !exact ? [entry(text, `Look up job ${text}`)] : []),
  ];
}

export function entriesFor(entries: Action[], query: string): Action[] {
  const text = query.trim().toLowerCase();
  const isOpen = (cluster: ClusterView): number => Number(cluster.id === preferences.lastCluster);
  const searched = text === '' ? [] : clusters.all.toSorted((a, b) => isOpen(b) - isOpen(a));
  const jobs = searched.flatMap((cluster) => jobsOn(cluster, text));
  // A view is listed only by its own name, or else each sweep would come with all of its views.
  const isNamed = ({ label }: Action): boolean => text.split(/\s+/).some((word) => label.toLowerCase().includes(word));
  const views = matching(searched.flatMap(viewsOn).filter(isNamed), text).slice(0, MOST_VIEWS);
  const others = [...matching(entries, text), ...views];
  return (clusters.isJobId(text) ? [...jobs, ...others] : [...others, ...jobs]).slice(0, MOST_SHOWN);
}
