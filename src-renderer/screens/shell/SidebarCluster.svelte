<script lang="ts">
  import Cpu from '@lucide/svelte/icons/cpu';
  import Folder from '@lucide/svelte/icons/folder';
  import Grid3x3 from '@lucide/svelte/icons/grid-3x3';
  import History from '@lucide/svelte/icons/history';
  import Laptop from '@lucide/svelte/icons/laptop';
  import List from '@lucide/svelte/icons/list';
  import NotebookPen from '@lucide/svelte/icons/notebook-pen';
  import ScrollText from '@lucide/svelte/icons/scroll-text';
  import Send from '@lucide/svelte/icons/send';
  import Server from '@lucide/svelte/icons/server';
  import Zap from '@lucide/svelte/icons/zap';
  import type { Route } from '$contract/preferences';
  import { mayPreempt, type ClusterView } from '../../state/clusters.svelte';
  import { interactive } from '../../state/interactive.svelte';
  import { preferences } from '../../state/preferences.svelte';
  import { sweeps } from '../../state/sweeps.svelte';
  import { transfers } from '../../state/transfers.svelte';
  import { LINK_LOOKS } from '../../ui/link-states';

  const { cluster }: { cluster: ClusterView } = $props();
  const isOpen = $derived(
    preferences.route?.cluster === cluster.id && !['overview', 'telemetry'].includes(preferences.route.screen),
  );
  const Icon = $derived(cluster.ssh ? Server : Laptop);
  const trouble = $derived(cluster.link.state === 'online' ? null : LINK_LOOKS[cluster.link.state]);
  const activeJobs = $derived(cluster.board.jobs.filter((job) => !job.ended).length);
  const screens = $derived([
    { screen: 'jobs', label: 'Jobs', icon: List, count: activeJobs },
    {
      screen: 'sweeps',
      label: 'Sweeps',
      icon: Grid3x3,
      count: sweeps.on(cluster.id).filter(({ active }) => active).length,
    },
    { screen: 'submit', label: 'Submit', icon: Send, count: 0 },
    { screen: 'history', label: 'History', icon: History, count: 0 },
    { screen: 'nodes', label: 'Nodes', icon: Cpu, count: 0 },
    ...(mayPreempt(cluster) ? [{ screen: 'preemption', label: 'Preemption', icon: Zap, count: 0 } as const] : []),
    {
      screen: 'files',
      label: 'Files',
      icon: Folder,
      count: transfers.on(cluster.id).filter(({ state }) => state === 'running').length,
    },
    { screen: 'activity', label: 'Activity', icon: ScrollText, count: 0 },
    {
      screen: 'interactive',
      label: 'Interactive',
      icon: NotebookPen,
      count: interactive.on(cluster.id).filter(({ ended }) => !ended).length,
    },
  ] as const);

  const go = (screen: Route['screen']) => () => preferences.go({ cluster: cluster.id, screen });
</script>

{#snippet badge(count: number)}
  {#if count > 0}<span class="count tabular" title="{count} not finished" aria-hidden="true">
      {count.toLocaleString('en')}
    </span>{/if}
{/snippet}

<li>
  <button
    type="button"
    class="item hoverable cluster"
    aria-label={cluster.title}
    aria-expanded={isOpen}
    onclick={go('jobs')}
  >
    <Icon size={16} aria-hidden="true" />
    <span class="clip grow">{cluster.title}</span>
    {#if trouble}
      <span class="row" role="img" aria-label={trouble.label} title={trouble.label} style:color="var(--{trouble.tone})">
        <trouble.icon size={14} class={cluster.link.state === 'connecting' ? 'spin' : ''} />
      </span>
    {:else if !isOpen}
      {@render badge(activeJobs)}
    {/if}
  </button>
  {#if isOpen}
    <ul>
      {#each screens as { screen, label, icon: ScreenIcon, count } (screen)}
        <li>
          <button
            type="button"
            class="item hoverable"
            aria-current={preferences.route?.screen === screen ? 'page' : undefined}
            onclick={go(screen)}
          >
            <ScreenIcon size={14} aria-hidden="true" />
            <span class="grow">{label}</span>
            {@render badge(count)}
          </button>
        </li>
      {/each}
    </ul>
  {/if}
</li>

<style>
  .item {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 100%;
    height: 30px;
    padding: 0 8px;
    border-radius: var(--radius);
    color: var(--text-soft);
    text-align: left;
  }
  .cluster {
    color: var(--text);
    font-weight: 560;
  }
  .item[aria-current] {
    background: var(--surface-selected);
    color: var(--accent-text);
    font-weight: 560;
  }
  ul {
    margin: 0 0 6px 15px;
    padding-left: 8px;
    border-left: 1px solid var(--border);
  }
  .count {
    font-size: 11.5px;
    font-weight: 560;
  }
</style>
