<script lang="ts">
  import { LOCAL_CLUSTER } from '$contract/clusters';
  import type { Problem } from '$contract/common';
  import ClusterDialog from './screens/clusters/ClusterDialog.svelte';
  import PromptDialog from './screens/clusters/PromptDialog.svelte';
  import PickerDialog from './screens/files/PickerDialog.svelte';
  import SecondSignIn from './screens/interactive/SecondSignIn.svelte';
  import JobsScreen from './screens/jobs/JobsScreen.svelte';
  import { onShortcut, overlay, runCommand } from './screens/palette/commands.svelte';
  import Palette from './screens/palette/Palette.svelte';
  import AboutDialog from './screens/shell/AboutDialog.svelte';
  import { laterScreens } from './screens/shell/later-screens.svelte';
  import Sidebar from './screens/shell/Sidebar.svelte';
  import ToastStack from './screens/shell/ToastStack.svelte';
  import Welcome from './screens/shell/Welcome.svelte';
  import { clusterEditor } from './state/cluster-editor.svelte';
  import { clusters } from './state/clusters.svelte';
  import { api, onEvent } from './state/core';
  import { picker } from './state/file-picker.svelte';
  import { preferences } from './state/preferences.svelte';
  import { terminals } from './state/terminals.svelte';
  import { toasts } from './state/toasts.svelte';
  import { traySummary } from './state/tray-summary';
  import Button from './ui/Button.svelte';
  import Notice from './ui/Notice.svelte';

  let coreLoss = $state.raw<Problem | null>(null);
  const route = $derived(preferences.route);
  const isAcrossClusters = $derived(route?.screen === 'overview' || route?.screen === 'telemetry');
  // Their route only remembers a cluster, which may be gone by now.
  const cluster = $derived(clusters.find(isAcrossClusters ? LOCAL_CLUSTER : route?.cluster));

  window.jobdeck?.onCommand(runCommand);
  $effect(() => onEvent('core-lost', ({ problem }) => (coreLoss = problem)));
  $effect(() => {
    window.jobdeck?.showInTray(
      clusters.all.map(({ title, board, link }) => traySummary(title, board.jobs, link.state === 'online')),
    );
  });
  $effect.pre(() => {
    document.documentElement.dataset.theme = preferences.isDark ? 'dark' : 'light';
  });

  function setProfilesAside(): void {
    api.setProfilesAside({}).then((path) => toasts.say(`The file is now ${path}`), toasts.report);
  }
</script>

<svelte:window onkeydown={onShortcut} />

<div class="app">
  <Sidebar />
  <main class="column">
    {#if coreLoss}<Notice banner problem={coreLoss} />{/if}
    {#if clusters.problem}
      <Notice banner problem={clusters.problem}><Button onclick={setProfilesAside}>Move it aside</Button></Notice>
    {/if}
    <div class="screen column">
      {#if !route || !cluster}
        <Welcome />
      {:else if route.screen === 'jobs'}
        {#key route.cluster}<JobsScreen {cluster} />{/key}
      {:else if laterScreens.component}
        <laterScreens.component {route} {cluster} />
      {/if}
    </div>
    {#if terminals.all.length > 0}
      {#await import('./screens/terminal/TerminalPanel.svelte') then { default: TerminalPanel }}<TerminalPanel
        />{/await}
    {/if}
  </main>
</div>

{#if clusterEditor.open}<ClusterDialog {...clusterEditor.open} onclose={() => clusterEditor.close()} />{/if}
{#each picker.open ? [picker.open] : [] as request (request)}<PickerDialog {...request} />{/each}
{#if overlay.open === 'palette'}<Palette onclose={() => (overlay.open = null)} />{/if}
{#if overlay.open === 'about'}<AboutDialog onclose={() => (overlay.open = null)} />{/if}
<SecondSignIn />
<PromptDialog />
<ToastStack />

<style>
  .app {
    display: flex;
    height: 100%;
  }
  main {
    flex: 1;
    min-width: 0;
  }
  .screen {
    flex: 1;
    min-height: 0;
    overflow: hidden;
  }
</style>
