<script lang="ts" generics="Value">
  import type { Snippet } from 'svelte';
  import { isLinkProblem, toProblem, type Problem } from '$contract/common';
  import { repeat } from '../../state/repeat';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Notice from '../../ui/Notice.svelte';

  interface Props {
    /** Shown until the first value has come. */
    title: string;
    load: () => Promise<Value>;
    /** A change of it loads the value again, while the old one stays in view. */
    version?: string;
    children: Snippet<[Value]>;
  }
  const { title, load, version = '', children }: Props = $props();
  const RETRY_MS = 2000;
  let result = $state.raw<{ value: Value; version: string } | null>(null);
  let problem = $state.raw<Problem | null>(null);
  const wanted = $derived(version);

  $effect(() => {
    const asked = wanted;
    return repeat(async (signal) => {
      try {
        const value = await load();
        if (!signal.aborted) result = { value, version: asked };
        problem = null;
      } catch (error) {
        problem = toProblem(error);
      }
      return isLinkProblem(problem) ? RETRY_MS : null;
    });
  });
</script>

{#if problem}<Notice banner {problem} />{/if}
{#if result}{@render children(result.value)}{:else if !problem}<EmptyState {title} />{/if}
