<script lang="ts">
  import type { DatasetJob } from '$contract/telemetry';
  import { toChoice } from '../../ui/choices';
  import Select from '../../ui/Select.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import type { DatasetSource } from './dataset-browser.svelte';
  import NodeCharts from './NodeCharts.svelte';

  const { source, job }: { source: DatasetSource; job: DatasetJob } = $props();

  /** Nodes are sampled every five minutes, so a short job would otherwise have no sample. */
  const MARGIN_SECONDS = 1800;
  let node = $derived(job.nodes[0] ?? '');
  const range = $derived({
    from: (job.startedAt ?? 0) - MARGIN_SECONDS,
    to: (job.endedAt ?? job.startedAt ?? 0) + MARGIN_SECONDS,
  });
</script>

<Toolbar>
  <Select aria-label="Node" style="flex: none; width: 190px" choices={job.nodes.map(toChoice)} bind:value={node} />
  <span class="soft clip">
    The whole node, other jobs included, from half an hour before the job to half an hour after.
  </span>
</Toolbar>
<NodeCharts {source} {node} {range} />
