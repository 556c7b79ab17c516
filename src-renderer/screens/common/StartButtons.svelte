<script lang="ts">
  import Send from '@lucide/svelte/icons/send';
  import { clusters, type ClusterView } from '../../state/clusters.svelte';
  import { example } from '../../state/example.svelte';
  import { preferences } from '../../state/preferences.svelte';
  import Button from '../../ui/Button.svelte';

  const { cluster }: { cluster: ClusterView } = $props();
</script>

<Button kind="primary" icon={Send} onclick={() => preferences.go({ cluster: cluster.id, screen: 'submit' })}>
  Submit a job or a sweep
</Button>
{#if !cluster.ssh && clusters.canRunLocally}
  <Button busy={example.starting} onclick={() => example.run()}>Run an example here</Button>
{/if}
