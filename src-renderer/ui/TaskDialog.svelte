<script lang="ts">
  import type { Snippet } from 'svelte';
  import { toProblem, type Problem } from '$contract/common';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';
  import Notice from './Notice.svelte';

  interface Props {
    title: string;
    width?: number;
    action: string;
    kind?: 'primary' | 'danger';
    disabled?: boolean;
    /** The dialog closes once it has succeeded, unless it gives false. A failure shows until the next edit. */
    task: () => Promise<unknown>;
    onclose: () => void;
    /** Shown to the left of the buttons. */
    aside?: Snippet;
    children: Snippet;
  }
  const {
    title,
    width = 480,
    action,
    kind = 'primary',
    disabled = false,
    task,
    onclose,
    aside,
    children,
  }: Props = $props();
  let busy = $state(false);
  let problem = $state.raw<Problem | null>(null);

  async function submit(): Promise<void> {
    if (busy || disabled) return;
    [busy, problem] = [true, null];
    try {
      if ((await task()) !== false) onclose();
    } catch (error) {
      problem = toProblem(error);
    }
    busy = false;
  }
</script>

<Dialog {title} {width} {onclose} onsubmit={submit} oninput={() => (problem = null)}>
  {@render children()}
  {#if problem}<Notice {problem} />{/if}
  {#snippet buttons()}
    {@render aside?.()}
    <span class="grow"></span>
    <Button onclick={onclose} data-initial-focus={kind === 'danger' || undefined}>Close</Button>
    <Button {kind} type="submit" {busy} {disabled}>{action}</Button>
  {/snippet}
</Dialog>
