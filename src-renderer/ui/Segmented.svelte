<script lang="ts" generics="Value extends string">
  import type { LucideIcon } from '@lucide/svelte';
  import { offeringItself } from './actions';

  interface Props {
    label: string;
    value: Value;
    /** An option with an icon shows only that. */
    options: { value: Value; label: string; count?: number; icon?: LucideIcon }[];
  }
  let { label, value = $bindable(), options }: Props = $props();
</script>

<div class="segmented fixed" role="group" aria-label={label}>
  {#each options as option (option.value)}
    <button
      type="button"
      aria-pressed={option.value === value}
      aria-label={option.icon && option.label}
      title={option.icon && option.label}
      onclick={() => (value = option.value)}
      {@attach offeringItself(label)}
    >
      {#if option.icon}<option.icon size={14} aria-hidden="true" />{:else}{option.label}{/if}
      {#if option.count !== undefined}<span class="count tabular">{option.count.toLocaleString('en')}</span>{/if}
    </button>
  {/each}
</div>

<style>
  .segmented {
    display: inline-flex;
    height: var(--control-height);
    padding: 2px;
    border-radius: 7px;
    background: var(--surface-hover);
  }
  button {
    display: flex;
    align-items: center;
    gap: 5px;
    padding: 0 9px;
    border-radius: 5px;
    color: var(--text-soft);
    font-weight: 520;
  }
  button[aria-pressed='true'] {
    background: var(--surface);
    color: var(--text);
    box-shadow: 0 0 0 1px var(--border-strong);
  }
  .count {
    color: var(--text-soft);
    font-size: 11.5px;
  }
</style>
