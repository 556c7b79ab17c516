<script lang="ts">
  import Button from '../../ui/Button.svelte';
  import type { Load } from './load.svelte';

  const { load }: { load: Load } = $props();
</script>

{#each load.progress ? [load.progress] : [] as { step, share }, index (index)}
  <div class="row band tabular">
    <span class="clip">{step}…</span>
    {#if share === null}
      <progress aria-label={step}></progress>
    {:else}
      <progress aria-label={step} value={share}></progress>
      <span class="soft">{Math.floor(share * 100)} %</span>
    {/if}
    <span class="grow"></span>
    <Button onclick={() => load.cancel()}>Cancel</Button>
  </div>
{/each}

<style>
  div {
    --control-height: 24px;
    gap: 12px;
  }
  progress {
    flex: 0 1 280px;
    accent-color: var(--accent);
  }
</style>
