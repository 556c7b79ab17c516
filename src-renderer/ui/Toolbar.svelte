<script lang="ts">
  import type { Snippet } from 'svelte';

  const { children }: { children: Snippet } = $props();
</script>

<div class="row fixed">{@render children()}</div>

<style>
  div {
    padding: 9px var(--gutter);
    border-bottom: 1px solid var(--border);
  }
</style>
