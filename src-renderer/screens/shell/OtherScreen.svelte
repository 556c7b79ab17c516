<script lang="ts">
  import type { Route } from '$contract/preferences';
  import type { ClusterView } from '../../state/clusters.svelte';
  import ActivityScreen from '../activity/ActivityScreen.svelte';
  import FilesScreen from '../files/FilesScreen.svelte';
  import HistoryScreen from '../history/HistoryScreen.svelte';
  import InteractiveScreen from '../interactive/InteractiveScreen.svelte';
  import NodesScreen from '../nodes/NodesScreen.svelte';
  import OverviewScreen from '../overview/OverviewScreen.svelte';
  import PreemptionScreen from '../preemption/PreemptionScreen.svelte';
  import SubmitScreen from '../submit/SubmitScreen.svelte';
  import SweepListScreen from '../sweeps/SweepListScreen.svelte';
  import SweepScreen from '../sweeps/SweepScreen.svelte';
  import TelemetryScreen from '../telemetry/TelemetryScreen.svelte';

  const { route, cluster }: { route: Route; cluster: ClusterView } = $props();
</script>

{#if route.screen === 'overview'}
  <OverviewScreen />
{:else if route.screen === 'telemetry'}
  <TelemetryScreen />
{:else}
  {#key `${route.cluster} ${route.sweep ?? ''}`}
    {#if route.screen === 'history'}
      <HistoryScreen {cluster} />
    {:else if route.screen === 'submit'}
      <SubmitScreen {cluster} />
    {:else if route.screen === 'interactive'}
      <InteractiveScreen {cluster} />
    {:else if route.screen === 'nodes'}
      <NodesScreen {cluster} />
    {:else if route.screen === 'preemption'}
      <PreemptionScreen {cluster} />
    {:else if route.screen === 'files'}
      <FilesScreen {cluster} />
    {:else if route.screen === 'activity'}
      <ActivityScreen {cluster} />
    {:else if route.sweep}
      <SweepScreen {cluster} id={route.sweep} />
    {:else}
      <SweepListScreen {cluster} />
    {/if}
  {/key}
{/if}
