<script lang="ts">
  import { innerHeight, innerWidth } from 'svelte/reactivity/window';
  import type { ClusterNode, Fit } from '$contract/nodes';
  import { CONDITION_LOOKS, FIT_WORDS } from './node-looks';
  import NodeGauges from './NodeGauges.svelte';

  /** `x` and `y` are where the pointer is. */
  const { node, fit, unit, x, y }: { node: ClusterNode; fit?: Fit; unit: string; x: number; y: number } = $props();

  const beside = (at: number, limit = Infinity): string =>
    at > limit - 300 ? `calc(${at - 12}px - 100%)` : `${at + 14}px`;
</script>

<div class="small" role="tooltip" style:translate="{beside(x, innerWidth.current)} {beside(y, innerHeight.current)}">
  <p class="row">
    <strong class="clip grow">{node.name}</strong>
    <span style:color="var(--{CONDITION_LOOKS[node.condition].tone})">{node.state}</span>
  </p>
  {#if node.reason}<p>{node.reason}</p>{/if}
  <NodeGauges {node} {unit} />
  {#if node.properties.partitions}<p class="soft">{node.properties.partitions.join(', ')}</p>{/if}
  {#if fit}<p><strong>{FIT_WORDS[fit]}</strong></p>{/if}
</div>

<style>
  div {
    position: fixed;
    top: 0;
    left: 0;
    z-index: 5;
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto auto;
    align-items: center;
    gap: 3px 10px;
    width: 260px;
    padding: 9px 12px;
    border-radius: 8px;
    background: var(--surface-raised);
    box-shadow: var(--shadow);
    pointer-events: none;
    will-change: translate;
  }
  p {
    grid-column: 1 / -1;
    overflow-wrap: anywhere;
  }
</style>
