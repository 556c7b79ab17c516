<script lang="ts">
  import { plural } from '$contract/common';
  import type { ResultTable } from '$contract/sweeps';
  import type { Row } from './chart-choices';
  import { axesOf, isBrushed, type Brushes } from './parallel-axes';
  import ParallelCoordinates from './ParallelCoordinates.svelte';
  import ResultRows from './ResultRows.svelte';

  interface Props {
    table: ResultTable;
    filter: string;
    svg?: SVGSVGElement | null;
    onshow: (row: Row) => void;
  }
  let { table, filter, svg = $bindable(), onshow }: Props = $props();

  let brushes = $state.raw<Brushes>({});
  const axes = $derived(axesOf(table));
  const rows = $derived(table.rows.filter((row) => isBrushed(row, axes, brushes)));
</script>

<ParallelCoordinates
  rows={table.rows}
  {axes}
  isLowestBest={table.objective?.maximize === undefined}
  bind:brushes
  bind:svg
/>
<p class="row fixed small soft" role="status">
  {#if Object.values(brushes).some(Boolean)}
    {rows.length.toLocaleString('en')} of {plural(table.rows.length, 'row')}
    <button type="button" class="link" onclick={() => (brushes = {})}>Show all</button>
  {:else}
    Drag along an axis to filter the table.
  {/if}
</p>
<ResultRows table={{ ...table, rows }} {filter} {onshow} />

<style>
  p {
    height: 26px;
    padding: 0 var(--gutter);
  }
</style>
