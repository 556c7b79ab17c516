<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import { untrack } from 'svelte';
  import { toProblem, type Problem } from '$contract/common';
  import type { Sweep } from '$contract/sweeps';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api, onEvent } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import SweepPage from './SweepPage.svelte';

  const { cluster, id }: { cluster: ClusterView; id: string } = $props();

  let sweep = $state.raw<Sweep | null>(null);
  let problem = $state.raw<Problem | null>(null);
  const back = (): void => preferences.go({ cluster: cluster.id, screen: 'sweeps' });

  $effect(() => {
    const shown = untrack(() => id);
    const load = (): void =>
      void api.getSweep({ sweep: shown }).then(
        (found) => (sweep = found),
        (error: unknown) => (problem = toProblem(error)),
      );
    load();
    return onEvent('sweep', ({ sweep: summary, runsChanged }) => {
      if (summary.id !== shown) return;
      if (runsChanged || !sweep) load();
      else sweep = { ...sweep, ...summary };
    });
  });
  $effect(() => onEvent('sweep-removed', (event) => event.id === id && back()));
  $effect(() => toasts.scope());
</script>

{#snippet lead()}
  <span class="row back fixed"><Button kind="ghost" icon={ArrowLeft} label="All sweeps" onclick={back} /></span>
{/snippet}

{#if sweep}
  <SweepPage {cluster} {sweep} {lead} />
{:else}
  <ScreenHeader {cluster} title={id} {problem} {lead} />
  {#if !problem}<EmptyState title="Opening the sweep…" />{/if}
{/if}

<style>
  .back {
    margin-left: -8px;
  }
</style>
