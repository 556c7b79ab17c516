<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import Columns3 from '@lucide/svelte/icons/columns-3';
  import History from '@lucide/svelte/icons/history';
  import Inbox from '@lucide/svelte/icons/inbox';
  import SearchX from '@lucide/svelte/icons/search-x';
  import { untrack } from 'svelte';
  import { plural } from '$contract/units';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import Freshness from '../shell/Freshness.svelte';
  import ScreenHeader from '../shell/ScreenHeader.svelte';
  import StartButtons from '../sweeps/StartButtons.svelte';
  import ColumnDialog from './ColumnDialog.svelte';
  import { columnsFor, foldedRows, GROUPS, jobsOf, visibleRows, type Group } from './job-rows';
  import { jobViewOf } from './job-view.svelte';
  import JobActions from './JobActions.svelte';
  import JobPane from './JobPane.svelte';
  import JobTable from './JobTable.svelte';
  import LookUpDialog from './LookUpDialog.svelte';
  import { withProperties } from './with-properties.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  const view = untrack(() => jobViewOf(cluster.id));
  const { selection, unfolded } = view;

  let dialog = $state<'columns' | 'look-up' | null>(null);
  const properties = $derived(preferences.columnsOf(cluster.id));
  const shownJobs = withProperties(
    untrack(() => cluster.id),
    () => view.found?.jobs ?? cluster.board.jobs,
    () => properties,
  );
  const jobs = $derived(shownJobs());
  const status = $derived(view.found ? { updatedAt: view.found.at, problem: null } : cluster.board.status);
  const columns = $derived(columnsFor(jobs, cluster.detected, properties, view.found !== null));
  const refresh = (): Promise<unknown> =>
    view.found ? view.lookUp().catch(toasts.report) : api.refresh({ cluster: cluster.id });
  const stale = $derived(status.problem !== null || cluster.link.state !== 'online');
  const folded = $derived(foldedRows(jobs, view.group, view.filter));
  const rows = $derived(visibleRows(folded, view.sort, unfolded, columns));
  const selectedRows = $derived(selection.keys.size > 0 ? rows.filter(({ key }) => selection.keys.has(key)) : []);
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

  function clearFilters(): void {
    view.filter = '';
    view.group = 'all';
  }
</script>

<ScreenHeader {cluster} title="Jobs" problem={status.problem}>
  <Freshness updatedAt={status.updatedAt} {stale} {refresh} />
  <Button kind="ghost" icon={History} onclick={() => (dialog = 'look-up')}>Look up</Button>
  <Button kind="ghost" icon={Columns3} onclick={() => (dialog = 'columns')}>Columns</Button>
</ScreenHeader>
{#if view.found}
  <p class="row band" role="status">
    <span class="clip">The look-up found {plural(jobs.length, 'job')}. {view.found.warnings.join(' ')}</span>
    <button type="button" class="link" onclick={() => (view.found = null)}>Back to your jobs</button>
  </p>
{/if}
{#if dialog === 'columns'}<ColumnDialog cluster={cluster.id} onclose={() => (dialog = null)} />{/if}
{#if dialog === 'look-up'}<LookUpDialog {view} onclose={() => (dialog = null)} />{/if}

{#if jobs.length > 0}
  <Toolbar>
    <SearchBox label="Filter jobs" bind:value={view.filter} />
    <Segmented label="Show" bind:value={view.group} options={groups} />
    <span class="grow soft clip selected">
      {selected.length > 1 ? `${selected.length.toLocaleString('en')} selected` : ''}
    </span>
    <JobActions {cluster} jobs={selected} ondone={() => view.found && refresh()} />
  </Toolbar>
  <div class="split">
    {#if rows.length > 0}
      <JobTable
        {rows}
        {columns}
        bind:sort={view.sort}
        {selection}
        {unfolded}
        seenAt={stale ? null : status.updatedAt}
      />
    {:else}
      <EmptyState icon={SearchX} title="No job matches">
        <Button onclick={clearFilters}>Show all jobs</Button>
      </EmptyState>
    {/if}
    {#each opened ? [opened] : [] as job, place (place)}
      <JobPane cluster={cluster.id} {job} onclose={() => selection.set([])} />
    {/each}
  </div>
{:else if view.found}
  <EmptyState icon={Inbox} title="No jobs" />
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
  }
</style>
