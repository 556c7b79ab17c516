<script lang="ts">
  import { clusters } from '../../state/clusters.svelte';
  import { setNotifying } from '../../state/notifications';
  import { preferences } from '../../state/preferences.svelte';
  import ClusterCard from './ClusterCard.svelte';
</script>

<header class="row">
  <h1 class="grow">Overview</h1>
  <label class="row">
    <input
      type="checkbox"
      bind:checked={
        () => preferences.notifies && Notification.permission === 'granted', (isOn) => void setNotifying(isOn)
      }
    />
    Notify me when a job starts or ends
  </label>
</header>
<div>
  {#each clusters.all as cluster (cluster.id)}<ClusterCard {cluster} />{/each}
</div>

<style>
  header {
    flex: none;
    height: 52px;
    padding: 0 var(--gutter);
    border-bottom: 1px solid var(--border);
  }
  div {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(380px, 1fr));
    align-items: start;
    gap: 16px;
    padding: var(--gutter);
    overflow-y: auto;
  }
</style>
