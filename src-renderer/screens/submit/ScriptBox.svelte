<script lang="ts">
  import ScriptEditor from '../../ui/ScriptEditor.svelte';

  let { value = $bindable(), error }: { value: string; error: string | null | undefined } = $props();

  let editor: { insert(text: string): void };
  export const insert = (text: string): void => editor.insert(text);
</script>

<div class={['editor', { invalid: error }]}>
  <ScriptEditor bind:this={editor} label="Script" bind:value />
</div>
{#if error}<p class="error">{error}</p>{/if}

<style>
  .editor {
    display: flex;
    overflow: hidden;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--surface-raised);
  }
  .editor :global(.cm-editor) {
    max-height: 46vh;
  }
  .editor :global(:is(.cm-content, .cm-gutter)) {
    min-height: 112px;
  }
  .editor:focus-within {
    outline: 2px solid var(--accent-text);
    outline-offset: -1px;
  }
  .invalid {
    border-color: var(--bad);
  }
</style>
