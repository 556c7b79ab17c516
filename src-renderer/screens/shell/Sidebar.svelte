<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import LayoutDashboard from '@lucide/svelte/icons/layout-dashboard';
  import Info from '@lucide/svelte/icons/info';
  import Monitor from '@lucide/svelte/icons/monitor';
  import Moon from '@lucide/svelte/icons/moon';
  import Plus from '@lucide/svelte/icons/plus';
  import Search from '@lucide/svelte/icons/search';
  import Sun from '@lucide/svelte/icons/sun';
  import { COMMANDS } from '$contract/preferences';
  import logo from '../../../assets/icon.svg';
  import { clusterEditor } from '../../state/cluster-editor.svelte';
  import { clusters } from '../../state/clusters.svelte';
  import { preferences } from '../../state/preferences.svelte';
  import Button from '../../ui/Button.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import ProfileExchange from '../clusters/ProfileExchange.svelte';
  import { runCommand, shortcutFor } from '../palette/commands.svelte';
  import SidebarCluster from './SidebarCluster.svelte';

  const ACROSS_CLUSTERS = [
    { screen: 'overview', label: 'Overview', icon: LayoutDashboard },
    { screen: 'telemetry', label: 'Telemetry', icon: ChartLine },
  ] as const;
</script>

<nav class="column fixed" aria-label="Clusters">
  <button type="button" class="row brand fixed" onclick={() => preferences.go(null)}>
    <img src={logo} alt="" width="22" height="22" />Jobdeck
  </button>
  <button
    type="button"
    class="row across hoverable fixed"
    aria-label="Go to anything"
    onclick={() => runCommand('palette')}
  >
    <Search size={16} aria-hidden="true" />Go to<kbd class="soft">{shortcutFor(COMMANDS.palette.key)}</kbd>
  </button>
  {#each ACROSS_CLUSTERS as { screen, label, icon: Icon } (screen)}
    <button
      type="button"
      class="row across hoverable fixed"
      aria-current={preferences.route?.screen === screen ? 'page' : undefined}
      onclick={() => preferences.go({ cluster: preferences.lastCluster, screen })}
    >
      <Icon size={16} aria-hidden="true" />{label}
    </button>
  {/each}
  <div class="row heading">
    <span class="grow soft">Clusters</span>
    <ProfileExchange />
    <Button kind="ghost" icon={Plus} label="New cluster" onclick={() => clusterEditor.add()} />
  </div>
  <ul>
    {#each clusters.all as cluster (cluster.id)}<SidebarCluster {cluster} />{/each}
  </ul>
  <footer class="row">
    <Segmented
      label="Theme"
      bind:value={() => preferences.theme, (theme) => preferences.setTheme(theme)}
      options={[
        { value: 'system', label: 'System theme', icon: Monitor },
        { value: 'light', label: 'Light theme', icon: Sun },
        { value: 'dark', label: 'Dark theme', icon: Moon },
      ]}
    />
    <Button kind="ghost" icon={Info} label="About Jobdeck" onclick={() => runCommand('about')} />
  </footer>
</nav>

<style>
  nav {
    width: clamp(172px, 15vw, 232px);
    padding: 0 8px;
    border-right: 1px solid var(--border);
    background: var(--surface-sunken);
  }
  .brand {
    height: 52px;
    padding: 0 6px;
    font-size: 15px;
    font-weight: 680;
    letter-spacing: -0.01em;
  }
  .across {
    height: 30px;
    padding: 0 8px;
    border-radius: var(--radius);
    font-weight: 560;
  }
  .across[aria-current] {
    background: var(--surface-selected);
    color: var(--accent-text);
  }
  .heading {
    --control-height: 26px;
    gap: 0;
    margin-top: 6px;
    padding-left: 8px;
  }
  .heading > span {
    font-size: 12px;
    font-weight: 560;
  }
  ul {
    flex: 1;
    overflow-y: auto;
  }
  kbd {
    margin-left: auto;
    font: 11px var(--font);
  }
  footer {
    justify-content: space-between;
    padding: 10px 4px;
  }
</style>
