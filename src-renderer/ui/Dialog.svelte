<script lang="ts">
  import type { Snippet } from 'svelte';
  import Modal from './Modal.svelte';

  interface Props {
    title: string;
    width?: number;
    onclose: () => void;
    /** Enter, or a button of type submit. */
    onsubmit: () => void;
    oninput?: () => void;
    children: Snippet;
    buttons: Snippet;
  }
  const { title, width = 440, onclose, onsubmit, oninput, children, buttons }: Props = $props();
  const id = $props.id();

  function submit(event: Event): void {
    event.preventDefault();
    onsubmit();
  }
</script>

<Modal {onclose} style="width: {width}px" aria-labelledby={id} interactOutsideBehavior="ignore">
  <form class="column" novalidate onsubmit={submit} {oninput}>
    <h2 class="wrap" {id}>{title}</h2>
    <div class="body stack">{@render children()}</div>
    <footer class="row">{@render buttons()}</footer>
  </form>
</Modal>

<style>
  form {
    max-height: calc(100vh - 40px);
  }
  h2 {
    padding: 18px var(--gutter) 8px;
    font-size: 15px;
  }
  .body {
    padding: 4px var(--gutter) 18px;
    overflow-y: auto;
  }
  footer {
    justify-content: flex-end;
    padding: 12px var(--gutter);
    border-top: 1px solid var(--border);
    background: var(--surface-sunken);
  }
</style>
