<script lang="ts">
  import Grid3x3 from '@lucide/svelte/icons/grid-3x3';
  import Plus from '@lucide/svelte/icons/plus';
  import SearchX from '@lucide/svelte/icons/search-x';
  import type { SweepSummary } from '$contract/sweeps';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { preferences } from '../../state/preferences.svelte';
  import { sweeps } from '../../state/sweeps.svelte';
  import Button from '../../ui/Button.svelte';
  import DataTable from '../../ui/DataTable.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { formatInstant } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { Selection } from '../../ui/selection.svelte';
  import StateBar from '../../ui/StateBar.svelte';
  import StateCounts from '../../ui/StateCounts.svelte';
  import { countsCellText } from '../../ui/states';
  import { matcher, sortRows, type Column, type Sort } from '../../ui/table';
  import Toolbar from '../../ui/Toolbar.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import StartButtons from '../common/StartButtons.svelte';
  import AdoptDialog from './AdoptDialog.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  const sizeOf = ({ counts }: SweepSummary): number => Object.values(counts).reduce((sum, count) => sum + count);
  const columns: Column<SweepSummary>[] = [
    { key: 'name', label: 'Sweep', width: 150, grow: 1.2, value: ({ name }) => name },
    { key: 'runs', label: 'Runs', width: 64, align: 'right', value: sizeOf },
    {
      key: 'progress',
      label: 'Progress',
      width: 110,
      grow: 0.7,
      value: (sweep) => sweep.counts.completed / sizeOf(sweep),
    },
    {
      key: 'states',
      label: 'States',
      width: 230,
      grow: 1.4,
      value: ({ active }) => Number(!active),
      uncutText: ({ counts }) => countsCellText(counts),
    },
    { key: 'created', label: 'Submitted', width: 180, value: ({ createdAt }) => createdAt },
  ];

  let filter = $state('');
  let adopting = $state(false);
  let sort = $state<Sort>({ key: 'created', descending: true });
  const selection = new Selection();
  const all = $derived(sweeps.on(cluster.id));
  const matches = $derived(matcher(filter));
  const rows = $derived(
    sortRows(
      all.filter(({ id, name }) => matches?.(`${id} ${name}`) ?? true),
      columns,
      sort,
    ),
  );
  const open = (sweep: SweepSummary): void =>
    preferences.go({ cluster: cluster.id, screen: 'sweeps', sweep: sweep.id });
</script>

<ScreenHeader {cluster} title="Sweeps">
  <Button kind="ghost" onclick={() => (adopting = true)}>Adopt a sweep</Button>
</ScreenHeader>
{#if adopting}<AdoptDialog cluster={cluster.id} onclose={() => (adopting = false)} />{/if}
{#each sweeps.problems as problem (problem.message)}<Notice banner {problem} />{/each}

{#if all.length === 0}
  <EmptyState
    icon={Grid3x3}
    title="No sweeps yet"
    text="A sweep runs one script over every combination of its parameters, and keeps each run's log and usage."
  >
    <StartButtons {cluster} />
  </EmptyState>
{:else}
  <Toolbar>
    <SearchBox label="Filter sweeps" bind:value={filter} />
    <span class="grow"></span>
    <Button icon={Plus} onclick={() => preferences.go({ cluster: cluster.id, screen: 'submit' })}>New sweep</Button>
  </Toolbar>
  {#if rows.length === 0}
    <EmptyState icon={SearchX} title="No sweep matches">
      <Button onclick={() => (filter = '')}>Show all sweeps</Button>
    </EmptyState>
  {:else}
    <DataTable
      label="Sweeps"
      {rows}
      {columns}
      keyOf={({ id }) => id}
      bind:sort
      {selection}
      multiple={false}
      rowHeight={40}
      onopen={open}
    >
      {#snippet cell(sweep, column)}
        {#if column === 'name'}
          <strong class="clip" title={sweep.id}>{sweep.name}</strong>
        {:else if column === 'runs'}
          {sizeOf(sweep).toLocaleString('en')}
        {:else if column === 'progress'}
          <StateBar counts={sweep.counts} />
        {:else if column === 'states'}
          <StateCounts counts={sweep.counts} fitted />
        {:else}
          <span class="soft clip">{formatInstant(sweep.createdAt)}</span>
        {/if}
      {/snippet}
    </DataTable>
  {/if}
{/if}

<style>
  strong {
    font-weight: 560;
  }
</style>
