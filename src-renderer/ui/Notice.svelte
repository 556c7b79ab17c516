<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import type { Snippet } from 'svelte';
  import type { Problem } from '$contract/common';

  interface Props {
    problem: Omit<Problem, 'kind'>;
    tone?: 'bad' | 'waiting';
    /** Runs from edge to edge, under a header. */
    banner?: boolean;
    /** Buttons. */
    children?: Snippet;
  }
  const { problem, tone = 'bad', banner = false, children }: Props = $props();
  const Icon = $derived(tone === 'bad' ? CircleAlert : TriangleAlert);
</script>

<div
  class={['notice', { banner }]}
  role={tone === 'bad' ? 'alert' : 'status'}
  style:--tone="var(--{tone})"
  style:background="var(--{tone}-surface)"
>
  <Icon size={16} aria-hidden="true" />
  <div class="words wrap">
    <p>{problem.message}</p>
    {#if problem.hint}<p class="soft">{problem.hint}</p>{/if}
    {#if problem.command ?? problem.output}
      <details>
        <summary class="link">Command and output</summary>
        <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
        <pre tabindex="0">{[problem.command, problem.output].filter(Boolean).join('\n\n')}</pre>
      </details>
    {/if}
  </div>
  {#if children}<div class="row buttons fixed">{@render children()}</div>{/if}
</div>

<style>
  .notice {
    display: flex;
    flex: none;
    align-items: flex-start;
    gap: 9px;
    padding: 9px 12px;
    border-radius: var(--radius);
    text-align: left;
  }
  .banner {
    padding-inline: var(--gutter);
    border-bottom: 1px solid var(--border);
    border-radius: 0;
  }
  .notice > :global(svg) {
    margin-top: 1px;
    color: var(--tone);
  }
  .words {
    flex: 1;
    min-width: 0;
  }
  p {
    white-space: pre-line;
  }
  .buttons {
    align-self: center;
    margin-block: -4px;
  }
  summary {
    width: fit-content;
    cursor: pointer;
  }
  pre {
    max-height: 160px;
    margin-top: 6px;
    padding: 8px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--surface);
    white-space: pre-wrap;
  }
</style>
