<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import SearchX from '@lucide/svelte/icons/search-x';
  import { untrack } from 'svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { repeat } from '../../state/repeat';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import Freshness from '../common/Freshness.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import WorkersView from '../workers/WorkersView.svelte';
  import FitFields from './FitFields.svelte';
  import FreeResources from './FreeResources.svelte';
  import LimitsView from './LimitsView.svelte';
  import MaintenanceNotice from './MaintenanceNotice.svelte';
  import { filterNodes } from './node-filter';
  import { nodeViewOf, tabsOf } from './node-view.svelte';
  import NodeFilters from './NodeFilters.svelte';
  import NodeMap from './NodeMap.svelte';
  import NodePane from './NodePane.svelte';
  import NodeTable from './NodeTable.svelte';
  import PartitionsView from './PartitionsView.svelte';
  import ReservationsView from './ReservationsView.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  const PAUSE_MS = 300_000;
  const POOL_PAUSE_MS = 2000;
  const view = untrack(() => nodeViewOf(cluster.id));
  let pane = $state<ReturnType<typeof NodePane>>();
  const online = $derived(cluster.link.state === 'online');
  const { capabilities, words } = $derived(cluster.detected ?? { capabilities: undefined, words: undefined });
  const hasPolicy = $derived(capabilities?.resources.includes('partition') ?? false);
  const partitionWord = $derived(words?.partition ?? 'Partition');
  const unit = $derived(capabilities?.workers ? 'slot' : 'CPU');
  const units = $derived(`${unit}s`);

  const all = $derived(view.nodes.reading.value ?? []);
  const reservations = $derived(view.reservations.reading.value ?? []);
  const filtered = $derived(filterNodes(all, view.filter, reservations));
  const opened = $derived(all.find(({ name }) => view.selection.keys.has(name)));
  const tab = $derived(view.tab ?? (capabilities?.workers ? 'workers' : 'map'));
  const shown = $derived(tab === 'map' || tab === 'table' ? view.nodes : view[tab]);
  const { updatedAt, problem } = $derived(shown.reading);
  const showsNodes = $derived(shown === view.nodes);
  const tabs = $derived(
    tabsOf(cluster.detected).map((one) =>
      one.value === 'reservations' ? { ...one, count: reservations.length || undefined } : one,
    ),
  );
  const showReservation = (reservation: string): void => view.show({ reservation });

  // Only the nodes and workers are read again unasked, and not where polling is turned off.
  $effect(() => {
    if (!online) return undefined;
    const [remote, pause] = capabilities?.workers ? [shown, POOL_PAUSE_MS] : [view.nodes, PAUSE_MS];
    return repeat(() => remote.load().then(() => (cluster.pollSeconds > 0 ? pause : null)));
  });
  $effect(() => {
    if (online && hasPolicy) void view.reservations.load();
  });
  $effect(() => {
    if (online && hasPolicy && !showsNodes) void shown.load();
  });

  function refresh(): Promise<unknown> {
    const stale = new Set([view.nodes, shown, ...(hasPolicy ? [view.reservations] : [])]);
    return Promise.all([...[...stale].map((remote) => remote.load(true)), pane?.refresh()]);
  }

  /** A short window has no space for the totals above an open node. */
  const tall = new MediaQuery('min-height: 800px');
</script>

<ScreenHeader
  {cluster}
  title="Nodes"
  problem={problem ?? view.nodes.reading.problem ?? view.reservations.reading.problem}
>
  <Freshness {updatedAt} stale={problem !== null || !online} {refresh} />
</ScreenHeader>
{#if all.length > 0}<MaintenanceNotice {reservations} nodeCount={all.length} onshow={showReservation} />{/if}

{#snippet viewTabs()}<Segmented
    label="View"
    options={tabs}
    bind:value={() => tab, (chosen) => (view.tab = chosen)}
  />{/snippet}

{#if tab !== 'workers' || view.workers.reading.value === null}
  <Toolbar>
    {@render viewTabs()}
    <span class="grow"></span>
    {#if showsNodes && all.length > 1}<NodeFilters nodes={all} bind:filter={view.filter} />{/if}
  </Toolbar>
{/if}

{#if shown.reading.value === null}
  {#if problem || cluster.link.state === 'failed' || cluster.link.state === 'needs-sign-in'}
    <EmptyState icon={CloudOff} title="Nothing could be read" />
  {:else}
    <EmptyState title="Asking the scheduler…" />
  {/if}
{:else if tab === 'workers' && view.workers.reading.value}
  <WorkersView
    {cluster}
    status={view.workers.reading.value}
    {updatedAt}
    tabs={viewTabs}
    onchange={(status) => view.workers.take(status)}
  />
{:else if tab === 'partitions' && view.partitions.reading.value}
  <PartitionsView
    {...view.partitions.reading.value}
    word={partitionWord}
    nodes={all}
    onshow={(partition) => view.show({ partition })}
  />
{:else if tab === 'reservations'}
  <ReservationsView {reservations} onshow={showReservation} />
{:else if tab === 'limits' && view.limits.reading.value}
  <LimitsView {...view.limits.reading.value} word={words?.account ?? 'Account'} />
{:else}
  {#if capabilities?.resources.includes('cpus')}
    <Toolbar><FitFields nodes={all} fits={filtered.fits} bind:filter={view.filter} /></Toolbar>
  {/if}
  {#if view.filter.reservation}
    <p class="row band" role="status">
      <span class="clip">These are the nodes of {view.filter.reservation}.</span>
      <button type="button" class="link" onclick={() => (view.filter.reservation = '')}>Show the others too</button>
    </p>
  {/if}
  <div class="split">
    {#if all.length === 0}
      <EmptyState icon={SearchX} title="The scheduler shows you no nodes" />
    {:else if filtered.nodes.length === 0}
      <EmptyState icon={SearchX} title={filtered.fits?.size ? 'No node fits' : 'No node matches'}>
        <Button onclick={() => view.show({})}>Show all nodes</Button>
      </EmptyState>
    {:else}
      {#if !opened || tall.current}<FreeResources nodes={filtered.nodes} {units} />{/if}
      {#if tab === 'map'}<NodeMap {...filtered} {view} {unit} />{:else}<NodeTable
          {...filtered}
          {all}
          {view}
          {units}
        />{/if}
    {/if}
    {#each opened ? [opened] : [] as node, index (index)}
      <NodePane bind:this={pane} {cluster} {node} {reservations} {units} onclose={() => view.selection.set([])} />
    {/each}
  </div>
{/if}
