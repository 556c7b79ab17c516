<script lang="ts">
  import Maximize2 from '@lucide/svelte/icons/maximize-2';
  import { opened, type Shown } from '../../state/opened-telemetry.svelte';
  import Button from '../../ui/Button.svelte';
  import TelemetryView from '../metrics/TelemetryView.svelte';

  const shown: Shown = $props();
</script>

<TelemetryView sources={[shown]}>
  {#snippet buttons()}
    <Button
      kind="ghost"
      icon={Maximize2}
      label="Open on the whole screen"
      onclick={() => opened.show([{ label: shown.label, source: shown.source }])}
    />
  {/snippet}
</TelemetryView>
