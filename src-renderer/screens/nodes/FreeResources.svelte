<script lang="ts">
  import { freeResourcesIn, type ClusterNode, type Supply } from '$contract/nodes';
  import { formatBytes } from '$contract/common';
  import Meter from '../../ui/Meter.svelte';

  const { nodes, units }: { nodes: ClusterNode[]; units: string } = $props();

  const totals = $derived(freeResourcesIn(nodes));
  const count = (amount: number): string => amount.toLocaleString('en');
</script>

{#snippet figure(label: string, { free, closed, total }: Supply, spell = count)}
  <li>
    <p class="soft clip" title={label}>{label}</p>
    <p class="clip"><strong>{spell(free)}</strong> <span class="soft">of {spell(total)}</span></p>
    <Meter used={(total - free - closed) / (total || 1)} closed={closed / (total || 1)} />
  </li>
{/snippet}

<ul class="tabular fixed small" aria-label="Free in these nodes">
  {@render figure('Nodes taking jobs', totals.nodes)}
  {@render figure(`Free ${units}`, totals.cpus)}
  {#if totals.memory.total > 0}{@render figure('Free memory', totals.memory, formatBytes)}{/if}
  {#each totals.gpus as gpu (gpu.model)}{@render figure(`Free ${gpu.model ?? 'GPUs'}`, gpu)}{/each}
</ul>

<style>
  ul {
    --meter-width: 100%;
    display: flex;
    flex-wrap: wrap;
    gap: 8px 20px;
    padding: 10px var(--gutter) 13px;
    border-bottom: 1px solid var(--border);
  }
  li {
    flex: 1 0 136px;
    min-width: 0;
    max-width: 240px;
  }
  strong {
    font-size: 17px;
    line-height: 1.6;
  }
</style>
