<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import LoaderCircle from '@lucide/svelte/icons/loader-circle';
  import type { Snippet } from 'svelte';

  interface Props {
    /** Without one, something is loading. */
    icon?: LucideIcon;
    title: string;
    text?: string;
    /** The way forward. */
    children?: Snippet;
  }
  const { icon: Icon, title, text, children }: Props = $props();
</script>

<div class="empty column" role="status">
  <span class="icon fixed">
    {#if Icon}<Icon size={20} aria-hidden="true" />{:else}<LoaderCircle
        size={20}
        class="spin"
        aria-hidden="true"
      />{/if}
  </span>
  <p class="title">{title}</p>
  {#if text}<p class="soft text wrap">{text}</p>{/if}
  {#if children}<div class="row actions">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    flex: 1;
    align-items: center;
    justify-content: center;
    gap: 4px;
    min-height: 0;
    padding: 16px;
    overflow: hidden;
    text-align: center;
  }
  .icon {
    display: grid;
    place-items: center;
    width: 42px;
    height: 42px;
    margin-bottom: 6px;
    border-radius: 50%;
    background: var(--surface-hover);
    color: var(--text-soft);
  }
  .title {
    font-size: 14px;
    font-weight: 620;
  }
  .text {
    max-width: 420px;
  }
  .actions {
    margin-top: 10px;
  }
</style>
