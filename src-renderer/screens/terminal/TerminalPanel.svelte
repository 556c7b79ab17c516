<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import Plus from '@lucide/svelte/icons/plus';
  import Search from '@lucide/svelte/icons/search';
  import X from '@lucide/svelte/icons/x';
  import { tick } from 'svelte';
  import { terminals } from '../../state/terminals.svelte';
  import Button from '../../ui/Button.svelte';
  import Grip from '../../ui/Grip.svelte';
  import TerminalView from './TerminalView.svelte';

  let share = $state(0.38);
  let query = $state<string | null>(null);
  let isFound = $state(true);
  let searchBox = $state<HTMLInputElement>();
  const views = $state<
    Record<string, { find(text: string, isBackwards: boolean): boolean; focus(): void } | undefined>
  >({});
  const current = $derived(terminals.current);

  async function startSearch(): Promise<void> {
    query ??= '';
    await tick();
    searchBox?.select();
  }

  function onSearchKey({ key, shiftKey }: KeyboardEvent): void {
    const view = views[current?.id ?? ''];
    // The latest output is the likeliest, so Enter looks upwards.
    if (key === 'Enter') isFound = view?.find(query ?? '', !shiftKey) ?? false;
    if (key !== 'Escape') return;
    [query, isFound] = [null, true];
    view?.focus();
  }
</script>

<section class="column fixed" aria-label="Terminals" style:height={terminals.isShown ? `${share * 100}%` : null}>
  {#if terminals.isShown}<Grip label="Height of the terminals" most={0.9} bind:share />{/if}
  <header class="row fixed tight">
    <div class="row tight tabs">
      {#each terminals.all as { id, title, state: phase } (id)}
        <span class={['tab row tight', { current: id === current?.id }]}>
          <button
            type="button"
            class={['clip', { soft: phase !== 'open' }]}
            {title}
            aria-pressed={id === current?.id}
            onclick={() => terminals.show(id)}
          >
            {title}
          </button>
          <Button kind="ghost" icon={X} label="Close {title}" onclick={() => terminals.close(id)} />
        </span>
      {/each}
    </div>
    <Button
      kind="ghost"
      icon={Plus}
      label="Another terminal here"
      onclick={() => current && terminals.open(current.place)}
    />
    <span class="grow"></span>
    {#if query !== null && terminals.isShown}
      {#if !isFound}<span class="soft fixed small" role="status">No match</span>{/if}
      <input
        type="search"
        aria-label="Search the terminal"
        placeholder="Enter finds the one before"
        bind:this={searchBox}
        bind:value={query}
        onkeydown={onSearchKey}
      />
    {/if}
    <Button
      kind="ghost"
      icon={Search}
      label="Search in the terminal"
      disabled={!terminals.isShown}
      onclick={startSearch}
    />
    <Button
      kind="ghost"
      icon={terminals.isShown ? ChevronDown : ChevronUp}
      label="{terminals.isShown ? 'Hide' : 'Show'} the terminals"
      onclick={() => (terminals.isShown = !terminals.isShown)}
    />
  </header>
  {#each terminals.all as terminal (terminal.id)}
    <TerminalView
      bind:this={views[terminal.id]}
      {terminal}
      isShown={terminals.isShown && terminal.id === current?.id}
      onsearch={startSearch}
    />
  {/each}
</section>

<style>
  section {
    position: relative;
    border-top: 1px solid var(--border-strong);
  }
  header {
    --control-height: 26px;
    height: 34px;
    padding: 0 10px;
    border-bottom: 1px solid var(--border);
  }
  .tabs {
    min-width: 0;
    overflow: auto hidden;
    scrollbar-width: none;
  }
  .tab {
    min-width: 90px;
    max-width: 240px;
    height: 33px;
    padding-left: 10px;
    font-weight: 520;
  }
  .current {
    box-shadow: inset 0 -2px var(--accent-text);
  }
  header input {
    flex: none;
    width: 210px;
  }
</style>
