<script lang="ts">
  import { untrack } from 'svelte';
  import { foldArrays, isFailure, latestAttempts } from '$contract/jobs';
  import { freeResourcesIn, type ClusterNode } from '$contract/nodes';
  import type { Route } from '$contract/preferences';
  import { now } from '../../state/clock';
  import { clusters, type ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { repeat } from '../../state/repeat';
  import { sweeps } from '../../state/sweeps.svelte';
  import Button from '../../ui/Button.svelte';
  import { formatAge } from '../../ui/format';
  import { LINK_LOOKS } from '../../ui/link-states';
  import StateBadge from '../../ui/StateBadge.svelte';
  import StateBar from '../../ui/StateBar.svelte';
  import { describeCounts } from '../../ui/states';
  import { GROUPS } from '../jobs/job-rows';
  import { showJobs } from '../jobs/job-view.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  const MOST_LISTED = 4;
  const NODES_PAUSE_MS = 300_000;
  const id = untrack(() => cluster.id);
  let nodes = $state.raw<ClusterNode[]>([]);
  const online = $derived(cluster.link.state === 'online');
  const jobs = $derived(cluster.board.jobs);
  const { updatedAt, problem } = $derived(cluster.board.status);
  const failed = $derived(latestAttempts(jobs).filter(({ state }) => isFailure(state)));
  const lastFailed = $derived(
    foldArrays(failed)
      .sort((a, b) => (b.job.endedAt ?? 0) - (a.job.endedAt ?? 0))
      .slice(0, MOST_LISTED),
  );
  const moving = $derived(sweeps.on(id).filter(({ active, holdup }) => active || holdup));
  const { gpus } = $derived(freeResourcesIn(nodes));
  const go = (screen: Route['screen'], sweep?: string): void => preferences.go({ cluster: id, screen, sweep });

  $effect(() => {
    if (!online) return undefined;
    return repeat(async () => {
      nodes = await api.listNodes({ cluster: id }).catch(() => nodes);
      return cluster.pollSeconds > 0 ? NODES_PAUSE_MS : null;
    });
  });
</script>

{#snippet figure(count: number, label: string, onclick: () => void)}
  <button type="button" {onclick}>
    <strong>{count.toLocaleString('en')}</strong> <span class="soft">{label}</span>
  </button>
{/snippet}

<section class="stack card" aria-label={cluster.title}>
  <div class="row">
    <h2 class="clip grow">{cluster.title}</h2>
    {#if cluster.link.state !== 'online'}<span class="soft">{LINK_LOOKS[cluster.link.state].label}</span>{/if}
    {#if (!online || problem) && updatedAt !== null}<span class="soft">
        Last seen {formatAge(now() - updatedAt)}
      </span>{/if}
    {#if !online && cluster.link.state !== 'connecting'}<Button onclick={() => clusters.signIn(id)}>
        Sign in
      </Button>{/if}
  </div>
  {#if updatedAt !== null}
    <div class="figures">
      {@render figure(jobs.filter(GROUPS.running.has).length, 'running', () => showJobs(id, 'running'))}
      {@render figure(jobs.filter(GROUPS.waiting.has).length, 'waiting', () => showJobs(id, 'waiting'))}
      {@render figure(failed.length, 'failed in 24 h', () =>
        showJobs(id, 'ended', 'state:failed,timeout,memory,preempted'),
      )}
    </div>
  {/if}
  {#each moving.slice(0, MOST_LISTED) as sweep (sweep.id)}
    <button type="button" class="line" title={describeCounts(sweep.counts)} onclick={() => go('sweeps', sweep.id)}>
      <span class="clip">{sweep.name}</span><StateBar counts={sweep.counts} />
    </button>
  {/each}
  {#each lastFailed as { job, tasks } (job.id)}
    <button
      type="button"
      class="line"
      onclick={() => showJobs(id, 'ended', `name:${job.name.split(/[\s,]/)[0] ?? ''}`, (tasks[0] ?? job).id)}
    >
      <span class="clip">{job.name}{job.tasks > 1 ? ` ×${job.tasks}` : ''}</span>
      <span class="row">
        <StateBadge state={job.state} /><span class="soft clip">{job.endedAt && formatAge(now() - job.endedAt)}</span>
      </span>
    </button>
  {/each}
  {#if gpus.length > 0}
    <button type="button" class="link" onclick={() => go('nodes')}>
      Free GPUs: {gpus.map(({ model, free, total }) => `${free} of ${total} ${model ?? ''}`).join(' · ')}
    </button>
  {/if}
</section>

<style>
  section {
    gap: 8px;
  }
  h2 {
    font-size: 14px;
  }
  button {
    text-align: left;
  }
  .figures {
    display: grid;
    grid-template-columns: repeat(3, 1fr);
  }
  strong {
    display: block;
    font-size: 24px;
  }
  .line {
    display: grid;
    grid-template-columns: minmax(0, 1fr) minmax(0, 1fr);
    align-items: center;
    gap: 12px;
  }
  .line:hover,
  .figures button:hover {
    color: var(--accent-text);
  }
</style>
