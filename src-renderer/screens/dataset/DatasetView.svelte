<script lang="ts">
  const { cluster, folder }: { cluster: string; folder: string } = $props();
</script>

<p>{cluster} {folder}</p>
