<script lang="ts">
  import type { ClusterView } from '../../state/clusters.svelte';
  import ScreenHeader from '../shell/ScreenHeader.svelte';

  const { cluster }: { cluster: ClusterView } = $props();
</script>

<ScreenHeader {cluster} title="History" />
