<script lang="ts">
  import SearchX from '@lucide/svelte/icons/search-x';
  import type { Dataset, DatasetNode } from '$contract/telemetry';
  import { plural } from '$contract/common';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import DataTable from '../../ui/DataTable.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Notice from '../../ui/Notice.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { matcher, sortRows, type Column } from '../../ui/table';
  import Toolbar from '../../ui/Toolbar.svelte';
  import LoadingBar from '../metrics/LoadingBar.svelte';
  import { Answer } from './answer.svelte';
  import type { DatasetBrowser, DatasetSource } from './dataset-browser.svelte';
  import NodePane from './NodePane.svelte';
  import { formatFigure } from './words';

  let {
    source,
    dataset,
    browser = $bindable(),
  }: { source: DatasetSource; dataset: Dataset; browser: DatasetBrowser } = $props();

  const figure = (key: keyof DatasetNode, label: string): Column<DatasetNode> => ({
    key,
    label,
    width: 110,
    grow: 1,
    align: 'right',
    value: (node) => node[key],
  });
  const { nodeSelection: selection, nodeSearch: search, nodeSort: sort } = $derived(browser);
  let requests = $state(0);
  const listing = new Answer(
    () => ({ ...source, withData: requests > 0 }),
    (question, token) => api.listDatasetNodes({ ...question, token }),
  );
  const { nodes, isIndexed } = $derived(listing.value ?? { nodes: [], isIndexed: false });
  const columns = $derived<Column<DatasetNode>[]>([
    { key: 'name', label: 'Node', width: 180, grow: 1, value: (node) => node.name },
    ...(dataset.log ? [figure('jobs', 'Jobs'), figure('gpuJobs', 'GPU jobs')] : []),
    ...(isIndexed
      ? [figure('samples', 'Samples'), figure('meanLoad', 'Mean load'), figure('peakLoad', 'Peak load')]
      : []),
  ]);
  const matches = $derived(matcher(search));
  const rows = $derived(sortRows(matches ? nodes.filter(({ name }) => matches(name)) : nodes, columns, sort));
  const opened = $derived(nodes.find(({ name }) => selection.keys.has(name)));
</script>

{#snippet cell(node: DatasetNode, column: string)}
  {const value = $derived(columns.find(({ key }) => key === column)?.value(node))}
  <span class="clip">{typeof value === 'number' ? formatFigure(value) : value}</span>
{/snippet}

<Toolbar>
  <SearchBox label="Filter nodes" bind:value={browser.nodeSearch} />
  <span class="soft grow">{listing.value ? plural(rows.length, 'node') : ''}</span>
  {#if !dataset.hasNodeData}
    <span class="soft">This folder has no node-data.csv.</span>
  {:else if listing.value && !isIndexed}
    <Button busy={listing.isAsking} onclick={() => (requests += 1)}>Index the node data</Button>
  {/if}
</Toolbar>
<LoadingBar load={listing.load} />
{#if listing.problem}<Notice banner problem={listing.problem} />{/if}
<div class="split">
  {#if rows.length > 0}
    <DataTable
      label="Nodes of the dataset"
      {rows}
      {columns}
      keyOf={(node) => node.name}
      {cell}
      bind:sort={browser.nodeSort}
      {selection}
      multiple={false}
      scrollKey={search}
    />
  {:else if listing.value}
    <EmptyState icon={SearchX} title={nodes.length > 0 ? 'No node matches' : 'No nodes are known yet'} />
  {/if}
  {#if opened}
    <NodePane
      {source}
      {dataset}
      node={opened}
      onread={() => (requests += Number(!isIndexed))}
      onjobs={(node) => browser.showJobsOn(node)}
      onclose={() => selection.set([])}
    />
  {/if}
</div>
