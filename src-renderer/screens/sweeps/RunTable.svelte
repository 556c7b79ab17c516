<script lang="ts">
  import SearchX from '@lucide/svelte/icons/search-x';
  import type { Run, Sweep } from '$contract/sweeps';
  import { now } from '../../state/clock';
  import type { ClusterView } from '../../state/clusters.svelte';
  import Button from '../../ui/Button.svelte';
  import DataTable from '../../ui/DataTable.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { formatNames, formatSpan } from '../../ui/format';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { Selection } from '../../ui/selection.svelte';
  import StateBadge from '../../ui/StateBadge.svelte';
  import { matcher, sortRows, type Sort } from '../../ui/table';
  import Toolbar from '../../ui/Toolbar.svelte';
  import { reasonOf } from '../jobs/job-rows';
  import JobActions from '../jobs/JobActions.svelte';
  import { PARAMETER, runColumns, searchText } from './run-columns';
  import RunPane from './RunPane.svelte';

  const { cluster, sweep, stale }: { cluster: ClusterView; sweep: Sweep; stale: boolean } = $props();

  let filter = $state('');
  let sort = $state<Sort>({ key: 'index', descending: false });
  const selection = new Selection();
  // The first run is open from the start, so that there is output to watch.
  selection.only('0');

  const runs = $derived(sweep.runs);
  const names = $derived(sweep.parameterNames);
  const columns = $derived(runColumns(names, runs));
  const matches = $derived(matcher(filter));
  const rows = $derived(sortRows(matches ? runs.filter((run) => matches(searchText(run))) : runs, columns, sort));
  const selected = $derived(rows.filter(({ index }) => selection.keys.has(String(index))));
  const jobs = $derived(
    selected.flatMap(({ jobId, state, ended }) => (jobId && state !== 'unsent' ? [{ id: jobId, state, ended }] : [])),
  );
  const opened = $derived(selection.keys.size === 1 ? runs[Number([...selection.keys][0])] : undefined);

  function timeOf({ startedAt, endedAt, ended }: Run): number | null {
    const end = endedAt ?? (ended ? null : stale ? sweep.updatedAt : now());
    return startedAt === null || end === null ? null : end - startedAt;
  }
</script>

<Toolbar>
  <SearchBox label="Filter runs" bind:value={filter} />
  <span class="grow soft clip selected">
    {selected.length > 1 ? `${selected.length.toLocaleString('en')} selected` : ''}
  </span>
  <JobActions {cluster} {jobs} />
</Toolbar>
<div class="split">
  {#if rows.length > 0}
    <DataTable label="Runs" {rows} {columns} keyOf={({ index }) => String(index)} bind:sort {selection}>
      {#snippet cell(run, column)}
        {#if column.startsWith(PARAMETER)}
          {const value = $derived(run.parameters[column.slice(PARAMETER.length)])}
          <span class="clip code" title={value}>{value}</span>
        {:else if column === 'index' || column === 'repeat'}
          {run[column]}
        {:else if column === 'state'}
          <StateBadge state={run.state} />
        {:else if column === 'job'}
          <span class="clip">{run.jobId}</span>
        {:else if column === 'nodes'}
          <span class="clip" title={run.nodes.join(', ')}>{formatNames(run.nodes)}</span>
        {:else if column === 'time'}
          {formatSpan(timeOf(run))}
        {:else}
          <span class="clip soft" title={reasonOf(run)}>{reasonOf(run)}</span>
        {/if}
      {/snippet}
    </DataTable>
  {:else}
    <EmptyState icon={SearchX} title="No run matches">
      <Button onclick={() => (filter = '')}>Show all runs</Button>
    </EmptyState>
  {/if}
  {#each opened ? [opened] : [] as run, place (place)}
    <RunPane sweep={sweep.id} {run} onclose={() => selection.set([])} />
  {/each}
</div>

<style>
  .selected {
    text-align: right;
  }
</style>
