<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import Inbox from '@lucide/svelte/icons/inbox';
  import SearchX from '@lucide/svelte/icons/search-x';
  import { SvelteSet } from 'svelte/reactivity';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import { Selection } from '../../ui/selection.svelte';
  import type { Sort } from '../../ui/table';
  import Toolbar from '../../ui/Toolbar.svelte';
  import Freshness from '../shell/Freshness.svelte';
  import ScreenHeader from '../shell/ScreenHeader.svelte';
  import StartButtons from '../sweeps/StartButtons.svelte';
  import { COLUMNS, foldedRows, GROUPS, jobsOf, visibleRows, type Group } from './job-rows';
  import JobActions from './JobActions.svelte';
  import JobPane from './JobPane.svelte';
  import JobTable from './JobTable.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  let filter = $state('');
  let group = $state<Group>('all');
  let sort = $state<Sort>({ key: 'id', descending: true });
  const selection = new Selection();
  const unfolded = new SvelteSet<string>();

  const jobs = $derived(cluster.board.jobs);
  const status = $derived(cluster.board.status);
  const stale = $derived(status.problem !== null || cluster.link.state !== 'online');
  const folded = $derived(foldedRows(jobs, group, filter));
  const rows = $derived(visibleRows(folded, sort, unfolded));
  const selectedRows = $derived(selection.keys.size > 0 ? rows.filter(({ job }) => selection.keys.has(job.id)) : []);
  const selected = $derived(jobsOf(selectedRows));
  // Looked up among all jobs, so that the pane stays open when its job leaves the filter.
  const opened = $derived(selection.keys.size === 1 ? jobs.find(({ id }) => selection.keys.has(id)) : undefined);
  const groups = $derived(
    (Object.keys(GROUPS) as Group[]).map((value) => ({
      value,
      label: GROUPS[value].label,
      count: jobs.filter(GROUPS[value].has).length,
    })),
  );
  const columns = $derived.by(() => {
    const resources: string[] | undefined = cluster.detected?.capabilities.resources;
    return COLUMNS.filter(({ key }) => !['partition', 'gpus'].includes(key) || (resources?.includes(key) ?? true));
  });

  function clearFilters(): void {
    filter = '';
    group = 'all';
  }
</script>

<ScreenHeader {cluster} title="Jobs" problem={status.problem}>
  <Freshness updatedAt={status.updatedAt} {stale} refresh={() => api.refresh({ cluster: cluster.id })} />
</ScreenHeader>

{#if jobs.length > 0}
  <Toolbar>
    <SearchBox label="Filter jobs" bind:value={filter} />
    <Segmented label="Show" bind:value={group} options={groups} />
    <span class="grow soft selected">
      {selected.length > 1 ? `${selected.length.toLocaleString('en')} selected` : ''}
    </span>
    <JobActions {cluster} jobs={selected} />
  </Toolbar>
  <div class="split">
    {#if rows.length > 0}
      <JobTable {rows} {columns} bind:sort {selection} {unfolded} seenAt={stale ? null : status.updatedAt} />
    {:else}
      <EmptyState icon={SearchX} title="No job matches">
        <Button onclick={clearFilters}>Show all jobs</Button>
      </EmptyState>
    {/if}
    {#each opened ? [opened] : [] as job, place (place)}
      <JobPane cluster={cluster.id} {job} onclose={() => selection.set([])} />
    {/each}
  </div>
{:else if cluster.link.state === 'connecting'}
  <EmptyState title="Connecting to {cluster.title}" text="{cluster.link.step}…">
    <Button onclick={() => api.disconnect({ cluster: cluster.id })}>Stop</Button>
  </EmptyState>
{:else if status.problem}
  <EmptyState
    icon={CloudOff}
    title="Your jobs cannot be listed"
    text="They appear here once {cluster.title} answers. Running jobs are not affected."
  />
{:else if status.updatedAt === null}
  <EmptyState title="Reading the queue…" />
{:else}
  <EmptyState
    icon={Inbox}
    title="No jobs"
    text="Nothing of yours waits or runs on {cluster.title}, or has ended in the last day."
  >
    <StartButtons {cluster} />
  </EmptyState>
{/if}

<style>
  .selected {
    text-align: right;
    white-space: nowrap;
  }
</style>
