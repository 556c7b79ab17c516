<script lang="ts">
  import Search from '@lucide/svelte/icons/search';

  let { label, value = $bindable() }: { label: string; value: string } = $props();
  let input: HTMLInputElement;

  function focusOnSlash(event: KeyboardEvent): void {
    const isTyping =
      event.target instanceof Element &&
      event.target.closest(
        'input:not([type=checkbox]), textarea, [role=combobox], [contenteditable=true], [role=dialog]',
      );
    if (event.key !== '/' || isTyping) return;
    event.preventDefault();
    input.focus();
  }

  function leaveForTable(event: KeyboardEvent): void {
    if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
    event.preventDefault();
    input.closest('[role=dialog], main')?.querySelector<HTMLElement>('[role=grid]')?.focus();
  }
</script>

<svelte:window onkeydown={focusOnSlash} />

<div class="search">
  <Search size={14} aria-hidden="true" />
  <input
    bind:this={input}
    bind:value
    type="search"
    aria-label={label}
    placeholder={label}
    aria-keyshortcuts="/"
    onkeydown={leaveForTable}
  />
</div>

<style>
  .search {
    position: relative;
    flex: 0 1 240px;
    min-width: 110px;
    color: var(--text-soft);
  }
  .search :global(svg) {
    position: absolute;
    top: 8px;
    left: 9px;
  }
  .search input {
    padding-left: 29px;
    color: var(--text);
  }
</style>
