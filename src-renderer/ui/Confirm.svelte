<script lang="ts">
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';

  interface Props {
    title: string;
    confirmLabel: string;
    keepLabel: string;
    onconfirm: () => void;
    onclose: () => void;
    children: Snippet;
  }
  const { title, confirmLabel, keepLabel, onconfirm, onclose, children }: Props = $props();

  function confirm(): void {
    onconfirm();
    onclose();
  }
</script>

<Dialog {title} {onclose} onsubmit={confirm}>
  {@render children()}
  {#snippet buttons()}
    <Button onclick={onclose} data-initial-focus>{keepLabel}</Button>
    <Button kind="danger" type="submit">{confirmLabel}</Button>
  {/snippet}
</Dialog>
