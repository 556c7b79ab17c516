<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import NotebookPen from '@lucide/svelte/icons/notebook-pen';
  import { untrack } from 'svelte';
  import { toProblem, type Problem } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { interactive } from '../../state/interactive.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import CopyButton from '../../ui/CopyButton.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Page from '../../ui/Page.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import JobCard from './JobCard.svelte';
  import { openPort } from './open-page';
  import StartDialog from './StartDialog.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  const id = untrack(() => cluster.id);
  let isStarting = $state(false);
  let problem = $state.raw<Problem | null>(null);
  const online = $derived(cluster.link.state === 'online');
  const jobs = $derived(interactive.on(id).toSorted((a, b) => Number(a.ended) - Number(b.ended)));
  const forwards = $derived(interactive.forwards.filter((forward) => forward.cluster === id));

  $effect(() => {
    if (online)
      untrack(() => interactive.read(id, true)).then(
        () => (problem = null),
        (error: unknown) => (problem = toProblem(error)),
      );
  });
</script>

<ScreenHeader {cluster} title="Interactive" {problem}>
  <Button kind="primary" icon={Plus} disabled={!online} onclick={() => (isStarting = true)}>New interactive job</Button>
</ScreenHeader>
{#if jobs.length + forwards.length === 0}
  <EmptyState
    icon={NotebookPen}
    title="No interactive jobs"
    text="Start a shell, JupyterLab or a server of your own inside a job. It goes on while this computer sleeps."
  />
{:else}
  <Page label="Interactive jobs">
    <div class="stack">
      {#each jobs as job (job.id)}<JobCard view={cluster} {job} />{/each}
      {#if forwards.length > 0}<h3>Forwarded ports</h3>{/if}
      {#each forwards as { job, port, localPort } (localPort)}
        <div class="card row" role="group" aria-label="127.0.0.1:{localPort}">
          <span class="code">127.0.0.1:{localPort}</span>
          <CopyButton text="127.0.0.1:{localPort}" label="Copy the address" />
          <span class="soft clip grow">to {port === null ? 'the notebook' : `port ${port}`} of job {job}</span>
          {#if port !== null}<Button onclick={() => openPort(id, job, port)}>Open in browser</Button>{/if}
          <Button onclick={() => api.stopForward({ localPort }).catch(toasts.report)}>Stop forwarding</Button>
        </div>
      {/each}
    </div>
  </Page>
{/if}
{#if isStarting}<StartDialog {cluster} onclose={() => (isStarting = false)} />{/if}

<style>
  .stack {
    padding: 16px var(--gutter);
  }
  .card {
    padding: 8px 12px 8px var(--gutter);
  }
</style>
