<script lang="ts">
  import ListX from '@lucide/svelte/icons/list-x';
  import { formatMetric, type MetricName, type TelemetryStream } from '$contract/telemetry';
  import { formatDuration } from '$contract/common';
  import { api } from '../../state/core';
  import EmptyState from '../../ui/EmptyState.svelte';
  import PlainTable from '../../ui/PlainTable.svelte';
  import Loaded from '../common/Loaded.svelte';
  import type { DatasetSource } from './dataset-browser.svelte';

  const { source, job }: { source: DatasetSource; job: string } = $props();

  const FIGURES: [heading: string, MetricName, 'mean' | 'max'][] = [
    ['Mean CPU', 'cpuPercent', 'mean'],
    ['Peak CPU', 'cpuPercent', 'max'],
    ['Mean memory', 'rssBytes', 'mean'],
    ['Peak memory', 'rssBytes', 'max'],
    ['Peak virtual size', 'virtualBytes', 'max'],
  ];
  const headings = ['Step', 'Node', 'Task', 'Time', ...FIGURES.map(([heading]) => heading)];
</script>

{#snippet cells({ step, node, task, durationSeconds, metrics }: TelemetryStream)}
  <td>{step === '-1' || step === '-4' ? `extern (${step})` : step}</td>
  <td>{node}</td>
  <td>{task}</td>
  <td>{formatDuration(durationSeconds)}</td>
  {#each FIGURES as [heading, name, figure] (heading)}
    <td>{metrics[name] ? formatMetric(name, metrics[name][figure]) : ''}</td>
  {/each}
{/snippet}

<Loaded title="Reading the summary…" load={() => api.readDatasetSteps({ ...source, job })}>
  {#snippet children(rows)}
    {#if rows.length > 0}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div class="scroll" tabindex="0"><PlainTable label="Summary by step" {headings} {rows} {cells} /></div>
    {:else}
      <EmptyState icon={ListX} title="No steps" text="The CPU files of this job hold no rows." />
    {/if}
  {/snippet}
</Loaded>
