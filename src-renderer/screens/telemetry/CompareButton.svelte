<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import Button from '../../ui/Button.svelte';
  import type { Shown } from './lines';
  import { opened } from './opened.svelte';

  const { shown }: { shown: Shown[] } = $props();
</script>

{#if shown.length > 1}<Button icon={ChartLine} label="Compare usage" onclick={() => opened.show(shown)} />{/if}
