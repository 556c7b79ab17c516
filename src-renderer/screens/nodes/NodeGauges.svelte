<script lang="ts">
  import type { ClusterNode } from '$contract/nodes';
  import Meter from '../../ui/Meter.svelte';
  import { gaugesOf } from './node-looks';

  const { node, unit }: { node: ClusterNode; unit: string } = $props();
</script>

{#each gaugesOf(node, unit) as { label, share, text }, index (index)}
  <span class="soft clip">{label}</span>
  <Meter used={share} closed={node.available ? 0 : 1 - share} />
  <span>{text}</span>
{/each}
