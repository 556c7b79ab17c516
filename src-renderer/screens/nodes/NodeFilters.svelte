<script lang="ts">
  import type { ClusterNode } from '$contract/nodes';
  import SearchBox from '../../ui/SearchBox.svelte';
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
</script>

<SearchBox label="Filter nodes" bind:value={filter.text} />
{#if partitions.length > 1}
  <select aria-label="Partition" bind:value={filter.partition}>
    <option value="">Any partition</option>
    {#each partitions as name (name)}<option>{name}</option>{/each}
  </select>
{/if}
{#if properties.length > 0}
  <select aria-label={kind} bind:value={filter.feature}>
    <option value="">Any {kind.toLowerCase()}</option>
    {#each properties as { name, values } (name)}
      {#each values as value (value)}
        <option value="{name}={value}">{kind === 'Feature' ? value : `${name}: ${value}`}</option>
      {/each}
    {/each}
  </select>
{/if}

<style>
  select {
    flex: none;
    width: 124px;
  }
</style>
