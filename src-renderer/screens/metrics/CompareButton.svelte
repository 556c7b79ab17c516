<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import { opened, type Shown } from '../../state/opened-telemetry.svelte';
  import Button from '../../ui/Button.svelte';

  const { shown }: { shown: Shown[] } = $props();
</script>

{#if shown.length > 1}<Button icon={ChartLine} label="Compare usage" onclick={() => opened.show(shown)} />{/if}
