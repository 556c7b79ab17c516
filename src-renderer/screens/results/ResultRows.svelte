<script lang="ts">
  import { numberIn, type ResultCell, type ResultTable, type RunState } from '$contract/sweeps';
  import { formatBytes, formatDuration } from '$contract/common';
  import DataTable from '../../ui/DataTable.svelte';
  import { Selection } from '../../ui/selection.svelte';
  import StateBadge from '../../ui/StateBadge.svelte';
  import { matcher, sortRows, widthFor, type Column, type Sort } from '../../ui/table';

  const { table, filter, onshow }: { table: ResultTable; filter: string; onshow: (row: ResultCell[]) => void } =
    $props();

  interface Row {
    key: string;
    cells: ResultCell[];
  }
  const ROWS_MEASURED = 300;
  const FACT_LABELS = {
    state: 'State',
    runSeconds: 'Run time',
    peakMemoryBytes: 'Peak memory',
    revision: 'Revision',
    commit: 'Commit',
    image: 'Image',
    sweep: 'Sweep',
    cluster: 'Cluster',
    nodes: 'Nodes',
  };
  const isMeasure = (fact: string | undefined): boolean => fact === 'runSeconds' || fact === 'peakMemoryBytes';
  const shortCommit = (cell: ResultCell): string => String(cell ?? '').replace(/(?<=^\w{8})\w+/, '');
  let sort = $state<Sort>({ key: '0', descending: false });
  const selection = new Selection();

  const columns = $derived(
    table.columns.map(({ name, numeric, fact }, index): Column<Row> => {
      const label = fact ? FACT_LABELS[fact] : name;
      const texts = table.rows.slice(0, ROWS_MEASURED).map((cells) => String(cells[index] ?? ''));
      return {
        key: String(index),
        label,
        width:
          fact === 'state' || fact === 'commit' || fact === 'image'
            ? 132
            : widthFor(`${label}  `, isMeasure(fact) ? [] : texts),
        grow: 0.5,
        align: numeric ? 'right' : undefined,
        value: ({ cells }) => (numeric ? numberIn(cells[index]) : (cells[index] ?? null)),
      };
    }),
  );
  const matches = $derived(matcher(filter));
  const rows = $derived.by(() => {
    const describe = (cells: ResultCell[]): string =>
      table.columns.map(({ name }, index) => `${name}=${cells[index] ?? ''}`).join(' ');
    const all = table.rows.map((cells, index) => ({ key: String(index), cells }));
    return sortRows(matches ? all.filter(({ cells }) => matches(describe(cells))) : all, columns, sort);
  });
</script>

<DataTable
  label="Results"
  {rows}
  {columns}
  keyOf={({ key }) => key}
  bind:sort
  {selection}
  multiple={false}
  onopen={({ cells }) => onshow(cells)}
>
  {#snippet cell({ cells }, key)}
    {const value = $derived(cells[Number(key)] ?? null)}
    {const fact = $derived(table.columns[Number(key)]?.fact)}
    {#if fact === 'state'}
      <StateBadge state={value as RunState} />
    {:else if fact === 'commit'}
      <span class="clip code" title={String(value ?? '')}>{shortCommit(value)}</span>
    {:else if isMeasure(fact) && value !== null}
      {fact === 'runSeconds' ? formatDuration(Number(value)) : formatBytes(Number(value))}
    {:else}
      <span class="clip code" title={String(value ?? '')}>{value}</span>
    {/if}
  {/snippet}
</DataTable>
