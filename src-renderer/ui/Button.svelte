<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import LoaderCircle from '@lucide/svelte/icons/loader-circle';
  import type { HTMLButtonAttributes } from 'svelte/elements';
  import { offeringItself } from './actions';

  interface Props extends HTMLButtonAttributes {
    kind?: 'plain' | 'primary' | 'danger' | 'ghost';
    icon?: LucideIcon;
    /** Names a button that has only an icon. */
    label?: string;
    busy?: boolean;
  }
  const { kind = 'plain', icon: Icon, label, busy = false, disabled, children, ...rest }: Props = $props();
</script>

<button
  type="button"
  class={[kind, { square: !children }]}
  aria-label={label}
  title={label}
  disabled={busy || disabled}
  {...rest}
  {@attach offeringItself()}
>
  {#if busy}
    <LoaderCircle size={15} class="spin" aria-hidden="true" />
  {:else if Icon}
    <Icon size={15} aria-hidden="true" />
  {/if}
  {@render children?.()}
</button>

<style>
  button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 6px;
    height: var(--control-height);
    padding: 0 11px;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--surface-raised);
    font-weight: 520;
    white-space: nowrap;
  }
  button:hover:enabled {
    background: var(--surface-hover);
  }
  button:disabled {
    opacity: 0.5;
  }
  .square {
    width: var(--control-height);
    padding: 0;
  }
  .ghost {
    border-color: transparent;
    background: none;
    color: var(--text-soft);
  }
  .primary,
  .danger {
    --fill: var(--accent);
    border-color: transparent;
    background: var(--fill);
    color: var(--on-accent);
    outline-offset: 2px;
  }
  .danger {
    --fill: #c4302b;
  }
  button:is(.primary, .danger):hover:enabled {
    background: var(--fill);
    filter: brightness(1.08);
  }
</style>
