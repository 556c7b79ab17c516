<script lang="ts">
  import Info from '@lucide/svelte/icons/info';
  import type { Snippet } from 'svelte';

  /** `notes` say what is not known. */
  const { label, notes = [], children }: { label: string; notes?: string[]; children: Snippet } = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div role="group" aria-label={label} tabindex="0">
  {@render children()}
  {#each notes as note (note)}<p class="soft"><Info size={15} aria-hidden="true" />{note}</p>{/each}
</div>

<style>
  div {
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  p {
    display: flex;
    gap: 8px;
    margin: 12px var(--gutter);
    line-height: 16px;
  }
</style>
