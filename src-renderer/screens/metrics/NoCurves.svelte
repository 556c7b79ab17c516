<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import CircleDot from '@lucide/svelte/icons/circle-dot';
  import type { Telemetry } from '$contract/telemetry';
  import type { TelemetrySource } from '$contract/api/telemetry';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import FactList from '../../ui/FactList.svelte';

  interface Props {
    source: TelemetrySource;
    telemetry: Telemetry;
    live: boolean;
    onrecording: () => void;
  }
  const { source, telemetry, live, onrecording }: Props = $props();
  let busy = $state(false);
  const notes = $derived(telemetry.notes.join(' '));

  async function record(job: { cluster: string; job: string }): Promise<void> {
    busy = true;
    await api.startRecording(job).then((how) => toasts.say(how), toasts.report);
    busy = false;
    onrecording();
  }
</script>

{#if telemetry.canRecord && 'job' in source}
  <EmptyState
    icon={ChartLine}
    title="This job is not being recorded"
    text={notes || 'A sampler can join it from now until its end, without disturbing it.'}
  >
    <Button kind="primary" icon={CircleDot} {busy} onclick={() => record(source)}>Start recording</Button>
  </EmptyState>
{:else if telemetry.totals.length > 0}
  <FactList title="Totals from accounting" facts={telemetry.totals} />
  <p class="soft">{notes}</p>
{:else}
  <EmptyState icon={ChartLine} title={live ? 'No samples yet' : 'No samples'} text={notes} />
{/if}

<style>
  p {
    padding: 8px var(--gutter);
  }
</style>
