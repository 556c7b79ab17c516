<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, help, children }: { title: string; help: string; children: Snippet } = $props();
</script>

<section class="stack" aria-label={title}>
  <header>
    <h2>{title}</h2>
    <p class="soft small">{help}</p>
  </header>
  {@render children()}
</section>

<style>
  section {
    gap: 10px;
    padding: 16px var(--gutter) 18px;
    border-bottom: 1px solid var(--border);
  }
  section:last-child {
    border-bottom: 0;
  }
  h2 {
    font-size: 14px;
  }
  section :global(.chips) {
    flex-wrap: wrap;
    gap: 5px;
    font-size: 12px;
  }
  section :global(.error) {
    color: var(--bad);
    font-size: 12px;
  }
</style>
