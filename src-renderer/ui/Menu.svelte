<script lang="ts" module>
  export interface MenuItem {
    label: string;
    run: () => unknown;
    /** Items of one group are listed together, under its name if it has one. */
    group?: string;
    disabled?: boolean;
  }
</script>

<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import { DropdownMenu } from 'bits-ui';
  import { offering } from './actions';
  import Button from './Button.svelte';

  const { label, icon, items }: { label: string; icon?: LucideIcon; items: MenuItem[] } = $props();
  let trigger = $state<HTMLElement | null>(null);
  const offer = offering(() => items.filter(({ disabled }) => !disabled).map((item) => ({ ...item, detail: label })));

  /** The focus goes back first, so that a dialog which the item opens returns it to the button. */
  function choose(item: MenuItem): void {
    trigger?.focus();
    item.run();
  }
</script>

<DropdownMenu.Root>
  <span class="row" style:flex="none" {@attach offer}>
    <DropdownMenu.Trigger bind:ref={trigger}>
      {#snippet child({ props })}
        <Button {icon} {...props}>{label}<ChevronDown size={13} aria-hidden="true" /></Button>
      {/snippet}
    </DropdownMenu.Trigger>
  </span>
  <DropdownMenu.Portal>
    <DropdownMenu.Content
      class="popup"
      aria-label={label}
      align="end"
      sideOffset={4}
      trapFocus={false}
      preventScroll={false}
    >
      {#each items as item, index (index)}
        {#if index > 0 && item.group !== items[index - 1]?.group}
          <div class="soft group" role="separator" aria-label={item.group}>{item.group}</div>
        {/if}
        <DropdownMenu.Item class="clip" disabled={item.disabled} onSelect={() => choose(item)}>
          {item.label}
        </DropdownMenu.Item>
      {/each}
    </DropdownMenu.Content>
  </DropdownMenu.Portal>
</DropdownMenu.Root>

<style>
  .group {
    margin-top: 4px;
    padding: 4px 10px 0;
    border-top: 1px solid var(--border);
    font-size: 11px;
  }
</style>
