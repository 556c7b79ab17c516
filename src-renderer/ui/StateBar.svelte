<script lang="ts">
  import { presentStates, STATE_LOOKS, type Counts } from './states';

  const { counts }: { counts: Counts } = $props();
</script>

<span class="bar" aria-hidden="true">
  {#each presentStates(counts) as { state, count } (state)}
    <span style:flex-grow={count} style:background="var(--fill-{STATE_LOOKS[state].tone})"></span>
  {/each}
</span>

<style>
  .bar {
    display: flex;
    gap: 2px;
    width: 100%;
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
  }
  .bar > span {
    min-width: 3px;
  }
</style>
