<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import Maximize2 from '@lucide/svelte/icons/maximize-2';
  import Minimize2 from '@lucide/svelte/icons/minimize-2';
  import type { Dataset } from '$contract/telemetry';
  import { plural } from '$contract/common';
  import Button from '../../ui/Button.svelte';
  import DetailPane from '../../ui/DetailPane.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import FactList from '../../ui/FactList.svelte';
  import StateBadge from '../../ui/StateBadge.svelte';
  import TelemetryView from '../metrics/TelemetryView.svelte';
  import type { JobRow, DatasetSource } from './dataset-browser.svelte';
  import JobNodes from './JobNodes.svelte';
  import StepTable from './StepTable.svelte';
  import { endingOf, factsOf } from './words';

  interface Props {
    source: DatasetSource;
    dataset: Dataset;
    /** Several are overlaid. */
    jobs: JobRow[];
    /** Whether it covers the table, to give the curves space. */
    isFull: boolean;
    onclose: () => void;
  }
  let { source, dataset, jobs, isFull = $bindable(), onclose }: Props = $props();

  const MOST_OVERLAID = 8;
  const job = $derived(jobs.length === 1 ? jobs[0] : undefined);
  const recorded = $derived([...new Set(jobs.flatMap((job) => (job.hasCpuFiles || job.gpuFiles > 0 ? job.id : [])))]);
  const sources = $derived(
    recorded
      .slice(0, MOST_OVERLAID)
      .map((id) => ({ label: id, source: { cluster: source.cluster, dataset: source.folder, datasetJob: id } })),
  );
  const tabs = $derived.by((): [string, ...string[]] => {
    if (!job) return ['Usage'];
    const nodes = dataset.hasNodeData && job.nodes.length > 0 && job.startedAt !== null ? ['Node data'] : [];
    if (sources.length === 0) return ['Details', ...nodes];
    return ['Usage', ...(job.hasCpuFiles ? ['Steps'] : []), 'Details', ...nodes];
  });
</script>

<DetailPane label={job ? `Job ${job.id}` : 'Selected jobs'} {tabs} {onclose}>
  {#snippet heading()}
    <Button
      kind="ghost"
      icon={isFull ? Minimize2 : Maximize2}
      label={isFull ? 'Show the table' : 'Fill the window'}
      onclick={() => (isFull = !isFull)}
    />
    {#if job}
      <h2>Job {job.id}</h2>
      {#if job.schedulerState !== null}<StateBadge state={job.state} />{/if}
      <span class="soft clip">
        {[job.exitCode !== 0 && endingOf(job), job.label, sources.length === 0 && 'No telemetry in this folder']
          .filter(Boolean)
          .join(' · ')}
      </span>
    {:else}
      <h2>{plural(jobs.length, 'job')}</h2>
      <span class="soft clip">
        {recorded.length} with telemetry{recorded.length > MOST_OVERLAID
          ? `; the first ${MOST_OVERLAID} are overlaid`
          : ''}
      </span>
    {/if}
  {/snippet}
  {#snippet children(tab)}
    {#if job && tab === 'Details'}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div class="scroll" tabindex="0"><FactList title="From the scheduler log" facts={factsOf(job)} /></div>
    {:else if job && tab === 'Steps'}
      {#key job.id}<StepTable {source} job={job.id} />{/key}
    {:else if job && tab === 'Node data'}
      {#key job.key}<JobNodes {source} {job} />{/key}
    {:else if sources.length > 0}
      {#key recorded.join()}<TelemetryView {sources} />{/key}
    {:else}
      <EmptyState icon={ChartLine} title="No telemetry" text="None of these jobs has files in this folder." />
    {/if}
  {/snippet}
</DetailPane>
