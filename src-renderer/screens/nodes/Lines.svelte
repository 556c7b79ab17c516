<script lang="ts">
  const { lines, otherwise }: { lines: string[]; otherwise: string } = $props();
</script>

{#each lines as line, index (index)}<p>{line}</p>{:else}<span class="soft">{otherwise}</span>{/each}
