<script lang="ts">
  import StateBadge from './StateBadge.svelte';
  import { describeCounts, presentStates, STATE_LOOKS, type Counts } from './states';

  interface Props {
    counts: Counts;
    /** With more states than this, only their shapes and numbers are drawn. */
    wordsUpTo?: number;
  }
  const { counts, wordsUpTo = Infinity }: Props = $props();
  const present = $derived(presentStates(counts));
</script>

<span class="counts" role="img" aria-label={describeCounts(counts)} title={describeCounts(counts)}>
  {#each present as { state, count } (state)}
    {const word = $derived(present.length > wordsUpTo ? '' : ` ${STATE_LOOKS[state].label.toLowerCase()}`)}
    <StateBadge {state} text={count.toLocaleString('en') + word} />
  {/each}
</span>

<style>
  .counts {
    display: flex;
    gap: 10px;
    min-width: 0;
    overflow: hidden;
    font-variant-numeric: tabular-nums;
  }
</style>
