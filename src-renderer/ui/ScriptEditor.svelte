<script lang="ts">
  import type { EditorView } from '@codemirror/view';
  import { onMount } from 'svelte';

  interface Props {
    label: string;
    value: string;
    readonly?: boolean;
    startsAtEnd?: boolean;
  }
  let { label, value = $bindable(), readonly = false, startsAtEnd = !readonly }: Props = $props();
  let parent: HTMLElement;
  let view = $state.raw<EditorView>();

  /** Puts text at the cursor. */
  export function insert(text: string): void {
    view?.dispatch(view.state.replaceSelection(text));
    view?.focus();
  }

  onMount(() => {
    let isMounted = true;
    // Loaded late, since the job table does not need it.
    void Promise.all([import('@codemirror/view'), import('./editor-setup')]).then(
      ([{ EditorView }, { editorSetup }]) => {
        const extensions = editorSetup(label, readonly ? undefined : (text) => (value = text));
        if (isMounted)
          view = new EditorView({
            parent,
            doc: value,
            extensions,
            selection: { anchor: startsAtEnd ? value.length : 0 },
          });
      },
    );
    return () => {
      isMounted = false;
      view?.destroy();
    };
  });

  $effect(() => {
    if (view && value !== view.state.doc.toString())
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: value } });
  });
</script>

<div bind:this={parent}></div>

<style>
  div {
    flex: 1;
    min-width: 0;
    min-height: 0;
    overflow: hidden;
  }
</style>
