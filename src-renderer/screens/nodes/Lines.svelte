<script lang="ts">
  const { lines, otherwise }: { lines: string[]; otherwise: string } = $props();
</script>

{#each lines as line, place (place)}<p>{line}</p>{:else}<span class="soft">{otherwise}</span>{/each}
