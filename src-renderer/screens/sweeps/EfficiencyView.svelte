<script lang="ts">
  import Gauge from '@lucide/svelte/icons/gauge';
  import { describeSuggestion, sharesOf, type SweepEfficiency } from '$contract/details';
  import type { Resources, Sweep } from '$contract/sweeps';
  import { plural } from '$contract/common';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Loaded from '../common/Loaded.svelte';

  interface Props {
    sweep: Sweep;
    onuse: (resources: Resources) => void;
    onshow: (run: number) => void;
  }
  const { sweep, onuse, onshow }: Props = $props();

  const BINS = 20;
  const MEANINGS = {
    CPU: 'of the CPUs were busy',
    Memory: 'of the memory was used at the peak',
    Time: 'of the time limit was used',
  };
  const percent = (share: number): string => `${Math.round(share * 100)} %`;

  function histogram(shares: { share: number }[]): number[] {
    const counts = Array<number>(BINS).fill(0);
    for (const bin of shares.map(({ share }) => Math.min(BINS - 1, Math.floor(share * BINS))))
      counts[bin] = (counts[bin] ?? 0) + 1;
    return counts;
  }
</script>

{#snippet extreme(word: string, { index, share }: { index: number; share: number })}
  <span>
    {word}
    {percent(share)}, <button type="button" class="link" onclick={() => onshow(index)}>run {index}</button>
  </span>
{/snippet}

{#snippet report(found: SweepEfficiency)}
  {const advice = $derived(describeSuggestion(found))}
  <div class="cards">
    {#each sharesOf(found) as { name, shares, least, median, most, isEstimate } (name)}
      {const counts = $derived(histogram(shares))}
      <section class="stack card" aria-label={name}>
        <h3>{name}</h3>
        {#if least && most}
          <p><strong>{isEstimate ? '≈ ' : ''}{percent(median)}</strong> {MEANINGS[name]} in the median run</p>
          <div class="bars" role="img" aria-label="The runs by share, from 0 to 100 %">
            {#each counts as count, bin (bin)}
              <span
                style:height="{count && Math.max(4, (100 * count) / Math.max(...counts))}%"
                title="{plural(count, 'run')} from {percent(bin / BINS)}"
              ></span>
            {/each}
          </div>
          <div class="row soft ends axis"><span>0</span><span>50 %</span><span>100 %</span></div>
          <div class="row soft ends">{@render extreme('Least', least)}{@render extreme('Most', most)}</div>
        {:else}
          <p class="soft">Not known: the runs had no such limit, or their use was not recorded.</p>
        {/if}
      </section>
    {/each}
  </div>
  <p class="row">
    Based on {plural(found.runs.length, 'finished run')}.
    {#if advice}
      Next time, ask for {advice}.
      <Button onclick={() => onuse(found.suggested)}>Put that into the form</Button>
    {:else}
      There is no better request to suggest.
    {/if}
  </p>
{/snippet}

<!-- Accounting is asked on opening and when the sweep ends, not for each run that does. -->
<Loaded
  title="Reading what the runs used…"
  load={() => api.rateSweep({ sweep: sweep.id })}
  version={String(sweep.active)}
>
  {#snippet children(found)}
    {#if found.runs.length > 0}
      <div class="view stack">{@render report(found)}</div>
    {:else}
      <EmptyState
        icon={Gauge}
        title="No run has finished"
        text="This compares what runs used with what they asked for."
      />
    {/if}
  {/snippet}
</Loaded>

<style>
  .view {
    padding: var(--gutter);
    overflow-y: auto;
  }
  .cards {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(230px, 1fr));
    gap: 16px;
  }
  section {
    gap: 8px;
  }
  strong {
    display: block;
    font-size: 24px;
  }
  .bars {
    display: flex;
    align-items: flex-end;
    gap: 2px;
    height: 72px;
    border-bottom: 1px solid var(--border-strong);
  }
  .bars span {
    flex: 1;
    border-radius: 2px 2px 0 0;
    background: var(--fill-running);
  }
  .ends {
    justify-content: space-between;
  }
  .axis {
    margin-top: -6px;
    font-size: 11px;
  }
</style>
