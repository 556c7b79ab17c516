<script lang="ts" module>
  export interface MenuItem {
    label: string;
    run: () => unknown;
    /** Items of one group stand together, under its name if it has one. */
    group?: string;
    disabled?: boolean;
  }
</script>

<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import type { Attachment } from 'svelte/attachments';
  import { offering } from './actions';
  import Button from './Button.svelte';

  const { label, icon, items }: { label: string; icon?: LucideIcon; items: MenuItem[] } = $props();
  let isOpen = $state(false);
  let frame: HTMLElement;

  const enabledIn = (menu: HTMLElement): HTMLElement[] => [
    ...menu.querySelectorAll<HTMLElement>('[role=menuitem]:enabled'),
  ];
  const focusFirst: Attachment<HTMLElement> = (menu) => enabledIn(menu)[0]?.focus();

  function close(): void {
    isOpen = false;
    frame.querySelector('button')?.focus();
  }

  function choose(item: MenuItem): void {
    close();
    item.run();
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    const all = enabledIn(event.currentTarget);
    const step = Number(event.key === 'ArrowDown') - Number(event.key === 'ArrowUp');
    if (event.key === 'Escape' || event.key === 'Tab') close();
    else if (step !== 0)
      all.at((all.findIndex((item) => item === document.activeElement) + step) % all.length)?.focus();
    else return;
    event.preventDefault();
  }
</script>

<svelte:window onpointerdown={({ target }) => (isOpen &&= target instanceof Node && frame.contains(target))} />

<div
  class="frame"
  bind:this={frame}
  {@attach offering(() => items.filter(({ disabled }) => !disabled).map((item) => ({ ...item, detail: label })))}
>
  <Button {icon} aria-haspopup="menu" aria-expanded={isOpen} onclick={() => (isOpen = !isOpen)}>
    {label}<ChevronDown size={13} aria-hidden="true" />
  </Button>
  {#if isOpen}
    <div role="menu" aria-label={label} tabindex="-1" {onkeydown} {@attach focusFirst}>
      {#each items as item, place (place)}
        {#if place > 0 && item.group !== items[place - 1]?.group}
          <div class="soft group" role="separator" aria-label={item.group}>{item.group}</div>
        {/if}
        <button
          type="button"
          class="clip"
          role="menuitem"
          tabindex="-1"
          disabled={item.disabled}
          onclick={() => choose(item)}
        >
          {item.label}
        </button>
      {/each}
    </div>
  {/if}
</div>

<style>
  .frame {
    position: relative;
    flex: none;
  }
  [role='menu'] {
    position: absolute;
    top: calc(100% + 4px);
    right: 0;
    z-index: 20;
    width: max-content;
    min-width: 190px;
    max-width: 340px;
    max-height: 70vh;
    padding: 4px;
    overflow-y: auto;
    border-radius: 8px;
    background: var(--surface-raised);
    box-shadow: var(--shadow);
  }
  [role='menuitem'] {
    display: block;
    width: 100%;
    padding: 6px 10px;
    border-radius: 5px;
    text-align: left;
  }
  [role='menuitem']:is(:hover, :focus-visible):enabled {
    background: var(--surface-hover);
  }
  [role='menuitem']:disabled {
    opacity: 0.5;
  }
  .group {
    margin-top: 4px;
    padding: 4px 10px 0;
    border-top: 1px solid var(--border);
    font-size: 11px;
  }
</style>
