<script lang="ts">
  import { STATES, type State } from '$contract/jobs';
  import StateBadge from '../../ui/StateBadge.svelte';
  import { STATE_LOOKS } from '../../ui/states';
  import { formatCount, formatShare } from './words';

  /** A click on a bar filters by its state. */
  let { states, chosen = $bindable() }: { states: Record<State, number>; chosen: State | '' } = $props();

  const present = $derived(STATES.filter((state) => states[state] > 0).sort((a, b) => states[b] - states[a]));
  const total = $derived(present.reduce((sum, state) => sum + states[state], 0));
</script>

<figure aria-label="Outcome">
  <figcaption><h2>Outcome</h2></figcaption>
  <div>
    {#each present as state (state)}
      <button
        class="hoverable"
        type="button"
        aria-pressed={state === chosen}
        onclick={() => (chosen = state === chosen ? '' : state)}
      >
        <StateBadge {state} />
        <span
          class="bar"
          style:width="{(100 * states[state]) / total}%"
          style:background="var(--fill-{STATE_LOOKS[state].tone})"
        ></span>
        <span>{formatCount(states[state])}</span>
        <span class="soft">{formatShare(states[state], total)}</span>
      </button>
    {/each}
  </div>
</figure>

<style>
  div {
    margin-inline: -6px;
    overflow-y: auto;
  }
  button {
    display: grid;
    grid-template-columns: 108px 1fr 52px 46px;
    align-items: center;
    gap: 4px;
    width: 100%;
    height: 20px;
    padding-inline: 6px;
    border-radius: 4px;
    text-align: right;
    white-space: nowrap;
  }
  [aria-pressed='true'] {
    background: var(--surface-selected);
    box-shadow: inset 0 0 0 1px var(--accent-text);
  }
  .bar {
    min-width: 2px;
    height: 10px;
    border-radius: 0 2px 2px 0;
  }
</style>
