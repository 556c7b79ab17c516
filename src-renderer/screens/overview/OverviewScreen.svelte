<script lang="ts">
  import { clusters } from '../../state/clusters.svelte';
  import { setNotifying } from '../../state/notifications';
  import { preferences } from '../../state/preferences.svelte';
  import ClusterCard from './ClusterCard.svelte';
</script>

<header class="row title-bar">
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
  div {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(380px, 1fr));
    align-items: start;
    gap: 16px;
    padding: var(--gutter);
    overflow-y: auto;
  }
</style>
