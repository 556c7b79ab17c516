<script lang="ts">
  import { describeSuggestion, efficiencyFacts, type Efficiency } from '$contract/details';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import FactList from '../../ui/FactList.svelte';
  import Loaded from '../common/Loaded.svelte';

  const { cluster, job, onuse }: { cluster: string; job: string; onuse: (suggested: Efficiency['suggested']) => void } =
    $props();
</script>

<Loaded title="Reading what it used…" load={() => api.measureJob({ cluster, job })}>
  {#snippet children(efficiency)}
    {#if efficiency}
      <FactList title="Efficiency" facts={efficiencyFacts(efficiency)} />
      {#if describeSuggestion(efficiency)}
        <p class="row">
          Next time, ask for {describeSuggestion(efficiency)}.
          <Button onclick={() => onuse(efficiency.suggested)}>Put that into the form</Button>
        </p>
      {/if}
    {/if}
  {/snippet}
</Loaded>

<style>
  p {
    padding: 8px var(--gutter) 0;
  }
</style>
