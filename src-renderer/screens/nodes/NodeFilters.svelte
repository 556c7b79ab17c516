<script lang="ts">
  import type { ClusterNode } from '$contract/nodes';
  import { anyOr } from '../../ui/choices';
  import SearchBox from '../../ui/SearchBox.svelte';
  import Select from '../../ui/Select.svelte';
  import { tellingProperties, valuesOf, type NodeFilter } from './node-filter';

  let { nodes, filter = $bindable() }: { nodes: ClusterNode[]; filter: NodeFilter } = $props();

  const MOST_VALUES = 300;
  const partitions = $derived(valuesOf(nodes, 'partitions'));
  const properties = $derived(
    tellingProperties(nodes)
      .map((name) => ({ name, values: valuesOf(nodes, name) }))
      .filter(({ name, values }) => name !== 'partitions' && values.length <= MOST_VALUES),
  );
  const kind = $derived(properties.every(({ name }) => name === 'features') ? 'Feature' : 'Property');
  const features = $derived(
    properties.flatMap(({ name, values }) =>
      values.map((value) => ({ value: `${name}=${value}`, label: kind === 'Feature' ? value : `${name}: ${value}` })),
    ),
  );
  const style = 'flex: none; width: 124px';
</script>

<SearchBox label="Filter nodes" bind:value={filter.text} />
{#if partitions.length > 1}
  <Select aria-label="Partition" {style} choices={anyOr('Any partition', partitions)} bind:value={filter.partition} />
{/if}
{#if properties.length > 0}
  <Select
    aria-label={kind}
    {style}
    choices={anyOr(`Any ${kind.toLowerCase()}`, features)}
    bind:value={filter.feature}
  />
{/if}
