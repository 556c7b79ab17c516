<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Attachment } from 'svelte/attachments';

  interface Props {
    title: string;
    width?: number;
    onclose: () => void;
    /** Enter, or a button of type submit. */
    onsubmit: () => void;
    children: Snippet;
    buttons: Snippet;
  }
  const { title, width = 440, onclose, onsubmit, children, buttons }: Props = $props();
  const id = $props.id();

  const modal: Attachment<HTMLDialogElement> = (dialog) => {
    const opener = document.activeElement;
    dialog.showModal();
    dialog.querySelector<HTMLElement>('[data-initial-focus]')?.focus();
    return () => {
      dialog.close();
      if (opener instanceof HTMLElement) opener.focus();
    };
  };

  const instead = (action: () => void) => (event: Event) => {
    event.preventDefault();
    action();
  };
</script>

<dialog {@attach modal} style:width="{width}px" aria-labelledby={id} oncancel={instead(onclose)}>
  <form novalidate onsubmit={instead(onsubmit)}>
    <h2 {id}>{title}</h2>
    <div class="body stack">{@render children()}</div>
    <footer class="row">{@render buttons()}</footer>
  </form>
</dialog>

<style>
  dialog {
    max-width: calc(100vw - 32px);
    max-height: none;
    padding: 0;
    border: 0;
    border-radius: 10px;
    background: var(--surface);
    color: var(--text);
    --control-height: 30px;
    box-shadow: var(--shadow);
  }
  dialog::backdrop {
    background: rgb(8 10 14 / 50%);
  }
  form {
    display: flex;
    flex-direction: column;
    max-height: calc(100vh - 40px);
  }
  h2 {
    padding: 18px var(--gutter) 8px;
    font-size: 15px;
    overflow-wrap: anywhere;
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
