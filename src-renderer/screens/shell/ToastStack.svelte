<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Notice from '../../ui/Notice.svelte';
</script>

<div class="toasts column" aria-live="polite">
  {#each toasts.items as { id, content } (id)}
    <div class="toast">
      {#if typeof content === 'string'}
        <p class="wrap">{content}</p>
      {:else}
        <Notice problem={content}>
          <Button kind="ghost" icon={X} label="Dismiss" onclick={() => toasts.dismiss(id)} />
        </Notice>
      {/if}
    </div>
  {/each}
</div>

<style>
  .toasts {
    position: fixed;
    right: 16px;
    bottom: 16px;
    z-index: 10;
    align-items: flex-end;
    gap: 8px;
    max-width: 460px;
  }
  .toast {
    max-width: 100%;
    border-radius: var(--radius);
    background: var(--surface-raised);
    box-shadow: var(--shadow);
  }
  p {
    padding: 10px 14px;
  }
</style>
