<script lang="ts">
  import Search from '@lucide/svelte/icons/search';
  import { tick } from 'svelte';
  import type { Action } from '../../ui/actions';
  import Modal from '../../ui/Modal.svelte';
  import { entriesFor, gatherEntries } from './entries';

  const { onclose }: { onclose: () => void } = $props();

  const id = $props.id();
  const entries = gatherEntries();
  let query = $state('');
  let active = $state(0);
  const shown = $derived(entriesFor(entries, query));

  $effect(() => document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' }));

  /** It closes first, so that an action that opens a dialog finds the focus where it was. */
  async function choose(action: Action | undefined): Promise<void> {
    if (!action) return;
    onclose();
    await tick();
    action.run();
  }

  function onkeydown(event: KeyboardEvent): void {
    const step = Number(event.key === 'ArrowDown') - Number(event.key === 'ArrowUp');
    if (event.key === 'Enter' && !event.isComposing) void choose(shown[active]);
    else if (step !== 0) active = (active + step + shown.length) % (shown.length || 1);
    else return;
    event.preventDefault();
  }
</script>

<Modal {onclose} aria-label="Go to anything" style="width: 580px; margin-top: 12vh">
  <div class="row search">
    <Search size={16} aria-hidden="true" />
    <input
      role="combobox"
      aria-label="Action, cluster, sweep or job"
      aria-expanded={shown.length > 0}
      aria-controls={id}
      aria-activedescendant={shown[active] && `${id}-${active}`}
      placeholder="An action, a cluster, a sweep, or a job's id or name"
      autocomplete="off"
      spellcheck="false"
      bind:value={query}
      oninput={() => (active = 0)}
      {onkeydown}
    />
  </div>
  <ul {id} role="listbox" aria-label="Matches" hidden={shown.length === 0}>
    {#each shown as action, index (index)}
      <!-- svelte-ignore a11y_click_events_have_key_events -->
      <li
        id="{id}-{index}"
        class="row"
        role="option"
        aria-selected={index === active}
        onclick={() => choose(action)}
        onpointermove={() => (active = index)}
      >
        <span class="clip grow">{action.label}</span>
        <span class="soft clip">{action.detail}</span>
      </li>
    {/each}
  </ul>
  {#if shown.length === 0}<p class="soft" role="status">Nothing matches.</p>{/if}
</Modal>

<style>
  .search {
    padding: 6px 14px;
    border-bottom: 1px solid var(--border);
  }
  .search > input[role] {
    height: 36px;
    padding: 0;
    border: 0;
    outline: 0;
    background: none;
    font-size: 14px;
  }
  ul {
    max-height: 50vh;
    padding: 6px;
    overflow-y: auto;
  }
  li {
    padding: 7px 10px;
    border-radius: var(--radius);
    cursor: pointer;
    scroll-margin: 6px;
  }
  li[aria-selected='true'] {
    background: var(--surface-selected);
    color: var(--accent-text);
  }
  li .soft {
    max-width: 50%;
    font-size: 12px;
  }
  p {
    padding: 14px;
  }
</style>
