<script lang="ts">
  import { formatEnergy, formatMetric, METRICS } from '$contract/telemetry';
  import SampleTable from '../../ui/SampleTable.svelte';
  import type { Panel } from './lines';

  const { panels }: { panels: Panel[] } = $props();

  const rows = $derived(
    panels.flatMap(({ name, curves }) =>
      curves.map(({ line, metric }) => [
        METRICS[name].label,
        line.label,
        ...[metric.min, metric.mean, metric.p95, metric.max].map((value) => formatMetric(name, value)),
        name === 'powerWatts' && line.stream.energyJoules !== null ? formatEnergy(line.stream.energyJoules) : '',
      ]),
    ),
  );
</script>

<div class="column">
  <SampleTable
    label="Figures of the range in view"
    columns={['Metric', 'Line', 'Min', 'Mean', '95th percentile', 'Max', 'Energy']}
    {rows}
    wide
  />
</div>

<style>
  div {
    flex: 1;
    min-height: 0;
    padding: 4px var(--gutter);
  }
</style>
