<script lang="ts">
  import type { Snippet } from 'svelte';

  const { children }: { children: Snippet } = $props();
</script>

<div class="row">{@render children()}</div>

<style>
  div {
    flex: none;
    padding: 9px var(--gutter);
    border-bottom: 1px solid var(--border);
  }
</style>
