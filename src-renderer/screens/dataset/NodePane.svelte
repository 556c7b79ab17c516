<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import type { Dataset, DatasetNode } from '$contract/telemetry';
  import { plural } from '$contract/common';
  import DetailPane from '../../ui/DetailPane.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import type { DatasetSource } from './dataset-browser.svelte';
  import NodeCharts from './NodeCharts.svelte';
  import { formatUtc } from './words';

  interface Props {
    source: DatasetSource;
    dataset: Dataset;
    node: DatasetNode;
    onread: () => void;
    onjobs: (node: string) => void;
    onclose: () => void;
  }
  const { source, dataset, node, onread, onjobs, onclose }: Props = $props();

  const SPANS = [
    { value: '', label: 'All' },
    { value: '30', label: 'Month' },
    { value: '7', label: 'Week' },
    { value: '1', label: 'Day' },
  ];
  let days = $state('');
  let firstDay = $derived(formatUtc(dataset.firstSubmittedAt, 'day'));
  const from = $derived(Date.parse(firstDay) / 1000);
  const range = $derived(days && from >= 0 ? { from, to: from + Number(days) * 86400 } : undefined);
  // Derived apart, so that a new listing of the nodes does not load the charts again.
  const name = $derived(node.name);
</script>

<DetailPane label="Node {name}" tabs={['Node data']} {onclose}>
  {#snippet heading()}
    <h2>{name}</h2>
    {#if node.jobs > 0}
      <button type="button" class="link" onclick={() => onjobs(name)}>Show its {plural(node.jobs, 'job')}</button>
    {/if}
    <span class="grow"></span>
    {#if days}<label class="row soft">From <input type="date" bind:value={firstDay} /></label>{/if}
    {#if dataset.hasNodeData}<Segmented label="Span" bind:value={days} options={SPANS} />{/if}
  {/snippet}
  {#if dataset.hasNodeData}
    <NodeCharts {source} node={name} {range} {onread} />
  {:else}
    <EmptyState icon={ChartLine} title="No node data" text="Download node-data.csv into this folder to see it." />
  {/if}
</DetailPane>
