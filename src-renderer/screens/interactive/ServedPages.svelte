<script lang="ts">
  import ExternalLink from '@lucide/svelte/icons/external-link';
  import type { ServedPage } from '$contract/interactive';
  import { api } from '../../state/core';
  import { repeat } from '../../state/repeat';
  import Button from '../../ui/Button.svelte';
  import { openPort } from './open-page';

  const { cluster, job, nodes }: { cluster: string; job: string; nodes: string[] } = $props();

  const PAUSES_MS = { first: 3000, last: 60_000 };
  let found = $state.raw<{ job: string; pages: ServedPage[] } | null>(null);
  const watched = $derived(job);

  $effect(() => {
    const asked = watched;
    let pause = PAUSES_MS.first;
    return repeat(async (signal) => {
      // The log's own tab says so if it cannot be read.
      const pages = await api.findServedPages({ subject: { cluster, job: asked }, nodes }).catch(() => null);
      if (pages && !signal.aborted) found = { job: asked, pages };
      return (pause = Math.min(pause * 1.3, PAUSES_MS.last));
    });
  });
</script>

{#each found?.job === job ? found.pages : [] as { port, path } (port)}
  <div class="row fixed" role="group" aria-label="Port {port}">
    <span class="clip grow">Its log names a page on port {port}.</span>
    <Button icon={ExternalLink} onclick={() => openPort(cluster, job, port, path)}>Open in browser</Button>
  </div>
{/each}

<style>
  div {
    --control-height: 26px;
    padding: 4px var(--gutter);
    border-bottom: 1px solid var(--border);
    background: var(--surface-selected);
  }
</style>
