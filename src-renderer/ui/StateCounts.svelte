<script lang="ts">
  import StateBadge from './StateBadge.svelte';
  import { describeCounts, presentStates, STATE_LOOKS, type Counts } from './states';

  interface Props {
    counts: Counts;
    /** Takes the space that there is, and drops the words if they do not fit in it. */
    fitted?: boolean;
  }
  const { counts, fitted = false }: Props = $props();

  const WIDTH_PER_STATE = 104;
  let width = $state(Infinity);
  const present = $derived(presentStates(counts));
  const hasWords = $derived(!fitted || present.length === 1 || width >= present.length * WIDTH_PER_STATE);
</script>

<span
  class={['counts', { grow: fitted }]}
  role="img"
  aria-label={describeCounts(counts)}
  title={describeCounts(counts)}
  bind:clientWidth={width}
>
  {#each present as { state, count } (state)}
    <StateBadge
      {state}
      text={count.toLocaleString('en') + (hasWords ? ` ${STATE_LOOKS[state].label.toLowerCase()}` : '')}
    />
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
