<script lang="ts">
  import { freeResourcesIn, type ClusterNode } from '$contract/nodes';
  import { anyOr } from '../../ui/choices';
  import Segmented from '../../ui/Segmented.svelte';
  import Select from '../../ui/Select.svelte';
  import { requestIn, type Filtered, type NodeFilter } from './node-filter';

  interface Props {
    nodes: ClusterNode[];
    fits: Filtered['fits'];
    filter: NodeFilter;
  }
  let { nodes, fits, filter = $bindable() }: Props = $props();

  const id = $props.id();
  const gpus = $derived(freeResourcesIn(nodes).gpus);
  const models = $derived(gpus.flatMap(({ model }) => model ?? []));
  const hasMemory = $derived(nodes.some(({ memory }) => memory));
  const { invalid } = $derived(requestIn(filter));
  const verdicts = $derived([...(fits?.values() ?? [])]);
</script>

{#snippet amount(field: 'cpus' | 'memory' | 'gpus', label: string, placeholder: string)}
  <label class="row snug">
    <span class="soft">{label}</span>
    <input
      class={field}
      autocomplete="off"
      aria-invalid={invalid.includes(field)}
      aria-describedby={invalid.includes(field) ? id : undefined}
      {placeholder}
      bind:value={filter[field]}
    />
  </label>
{/snippet}

<div class="row fields" role="group" aria-label="Fits this request">
  <strong>Fits, per node</strong>
  {@render amount('cpus', 'CPUs', 'any')}
  {#if hasMemory}{@render amount('memory', 'Memory', 'e.g. 64G')}{/if}
  {#if gpus.length > 0}{@render amount('gpus', 'GPUs', 'any')}{/if}
  {#if models.length > 0}
    <Select
      aria-label="GPU model"
      style="width: 130px"
      choices={anyOr('Any model', models)}
      bind:value={filter.gpuModel}
    />
  {/if}
  {#if fits}
    <Segmented
      label="When it fits"
      bind:value={() => (filter.onlyNow ? 'now' : 'ever'), (value) => (filter.onlyNow = value === 'now')}
      options={[
        { value: 'now', label: 'Now', count: verdicts.filter((fit) => fit === 'now').length },
        { value: 'ever', label: 'Now or when empty', count: verdicts.filter((fit) => fit !== 'no').length },
      ]}
    />
  {/if}
  {#if invalid.length > 0}
    <span {id} class="bad">
      {invalid.includes('memory') ? 'Write memory as 500M or 64G.' : 'Write a whole number.'}
    </span>
  {/if}
</div>

<style>
  .fields {
    flex: 1;
    flex-wrap: wrap;
    gap: 6px 12px;
  }
  strong {
    font-weight: 560;
  }
  label input {
    width: 54px;
  }
  label .memory {
    width: 80px;
  }
</style>
